"""Translates a flattened template and fills its placeholders."""

import html
import re
import zlib

from .catalogues import PLACEHOLDER, STRING, Catalogue, key, unescape

_PHRASE = re.compile(
    rf"\{{% trans(?:late)? (?P<short>{STRING}).*?%\}}"
    r"|\{% (?:block)?trans(?:late)?\b.*?%\}(?P<long>.*?)"
    r"(?:\{% plural.*?)?\{% end(?:block)?trans(?:late)? %\}",
    re.S,
)
# Names of people and products are dropped: a stock filler would be learnt as a sign of good mail.
_FILLERS = {
    r"url|link|href|homepage|logo|unsubscribe": "https://www.example/{n}",
    r"(e?mail|addr)\W*$": "user{n}@mail.example",
    r"price|total|amount|cost": "{small}.00",
    r"quantity|count\b|days|minutes|hours": "{small}",
    r"code|otp|otc|token|number|\bid\b|zip": "{n}",
}
# Stand-ins for an editor to replace, and the marks around a dropped name.
_LEFTOVERS = r"""\*\|[\w:]+\|\*|\[(company header|footer text)\]|(?<=\s)(""|''|“”|\(\))|\[\]"""


def visible(text: str) -> str:
    text = re.sub(r"<(head|style)\b.*?</\1>|<!--.*?-->|<[^<>]*>", " ", text, flags=re.S | re.I)
    return html.unescape(text)


def translate(text: str, catalogue: Catalogue, *, english: bool) -> str:
    """The text in the catalogue's language, or nothing if too much would stay in English."""
    done, missing = 0, 0

    def phrase(match: re.Match[str]) -> str:
        nonlocal done, missing
        original = unescape(match["short"][1:-1]) if match["short"] else match["long"]
        translation = catalogue.get(key(original), original)
        if english or key(translation) != key(original):
            done += _letters(original)
            return PLACEHOLDER.sub(lambda m: f"{{{{ {m[m.lastindex or 0]} }}}}", translation)
        missing += _letters(original)
        return ""

    translated = _PHRASE.sub(phrase, text).replace("%%", "%")
    fixed = _letters(_PHRASE.sub("", text))
    return translated if english or done > 4 * (missing + fixed) else ""


def fill(text: str) -> str:
    seed = zlib.crc32(text.encode())

    def value(match: re.Match[str]) -> str:
        name = match[1].split("|")[0].lower()
        n = zlib.crc32(name.encode(), seed) % 900_000 + 100_000
        filler = next((f for pattern, f in _FILLERS.items() if re.search(pattern, name)), "")
        return filler.format(n=n, small=n % 58 + 2)

    text = re.sub(r"\{% \w*url\b.*?%\}", "{{ url }}", text)
    text = re.sub(r"\{%.*?%\}|<!--.*?-->", "", text, flags=re.S)
    text = re.sub(r"\{\{(.*?)\}\}+", value, text, flags=re.S)
    text = re.sub(r"\{(\w+)(?::\w+)?\}", value, text)
    text = re.sub(_LEFTOVERS, "", text)
    text = re.sub(r"(?:\w*:/+|https://www\.example/\d+)(?=https://www\.example)", "", text)
    text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", re.sub(r" (?=[,.]\s)", "", text)).strip()


def _letters(text: str) -> int:
    return sum(map(str.isalpha, visible(re.sub(r"(?s)\{%.*?%\}|\{\{.*?\}\}", "", text))))
