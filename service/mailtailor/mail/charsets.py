"""Bytes to text, by the charset that is declared or else as UTF-8. Nothing is guessed."""

import codecs
import encodings.aliases
import pkgutil
import re
from functools import cache, lru_cache

import webencodings

_NAME = re.compile(r"[\w.:-]+", re.ASCII)
_PUNCTUATION = re.compile(r"^x-|[^a-z0-9]")
# Python has codecs that are no charsets, such as zlib and punycode.
_CHARSET_CODEC = re.compile(
    r"ascii|big5|cp\d|euc_|gb|hp_|hz|iso|johab|koi8|kz|latin|mac_|ptcp|shift_jis|tis_|utf_"
)
# Senders mean the larger charset that grew out of the one they name.
_MEANT = {
    "gbk": "gb18030",
    "iso2022_jp": "iso2022_jp_ext",
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
}
_NOT_ASCII_IN_7_BITS = ("hz", "iso2022", "utf-7", "utf-16", "utf-32")
_DECLARATION = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(?:meta|\?xml)[\s/][^<>]{0,500}?(?:charset|encoding)\s*+=[\s\"']*+"
    rb"([\w.:-]{1,40}))",
    re.IGNORECASE | re.DOTALL,
)


def decode(data: bytes, codec: str | None) -> str:
    """`codec` is from `codec_named`. A byte-order mark overrules it, as it does in a browser."""
    if data.isascii() and not (codec and codec.startswith(_NOT_ASCII_IN_7_BITS)):
        return data.decode("ascii")
    encoding = webencodings.Encoding(codec, codecs.lookup(codec)) if codec else webencodings.UTF8
    try:
        text: str = webencodings.decode(data, encoding, errors="replace")[0]
    except RuntimeError:  # Python's ISO-2022-JP-2, on an escape that it only half knows
        return decode(data, None)
    return text.encode(errors="replace").decode() if codec == "utf-7" else text  # lone surrogates


@lru_cache(maxsize=256)
def codec_named(label: bytes) -> str | None:
    """Python's codec. None for an unknown name and for ASCII, which say nothing of other bytes."""
    name = _NAME.search(label.decode("latin-1"))
    return _codecs().get(_key(name[0])) if name else None


def codec_of_html(markup: bytes) -> str | None:
    """The codec that a `meta` element or an XML declaration names."""
    if markup.isascii() and b"\x1b" not in markup:
        return None
    for declaration in _DECLARATION.finditer(markup):
        if declaration[1] and (codec := codec_named(declaration[1])):
            return None if codec.startswith(("utf-16", "utf-32")) else codec  # it was just legible
    return None


def _key(name: str) -> str:
    return _PUNCTUATION.sub("", name.lower())


@cache
def _codecs() -> dict[str, str]:
    """A table, because `codecs.lookup` remembers every name that it is asked for."""
    modules = {module.name: module.name for module in pkgutil.iter_modules(encodings.__path__)}
    table = {
        _key(name): codecs.lookup(module).name
        for name, module in (encodings.aliases.aliases | modules).items()
        if _CHARSET_CODEC.match(module)
    }
    table |= dict.fromkeys(("cp50220", "cp50221", "cp50222"), "iso2022_jp")
    for name in [name for name in table if name.startswith("cp")]:
        for vendor in ("windows", "win", "ms", "dos", "ibm"):
            table.setdefault(vendor + name.removeprefix("cp"), table[name])
    silent = [name for name, codec in table.items() if codec == "ascii"]
    for label, name in webencodings.LABELS.items():
        if name not in ("replacement", "x-user-defined"):
            table[_key(label)] = codecs.lookup(webencodings.lookup(label).codec_info.name).name
    table["hzgb2312"], table["unicode11utf7"] = "hz", "utf-7"
    return {name: _MEANT.get(codec, codec) for name, codec in table.items() if name not in silent}
