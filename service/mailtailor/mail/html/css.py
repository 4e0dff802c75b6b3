"""The little of CSS's syntax that it takes to tell whether text shows.

tinycss2 reads colours. Its tokenizer is too slow for the hundreds of styles in one newsletter.
"""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

from tinycss2.color4 import parse_color

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_DECLARATION = re.compile(r"""(?:[^;"'(]++|"[^"]*+"?|'[^']*+'?|\([^)]*+\)?)++""")
_ESCAPE = re.compile(r"\\(?:0{0,4}([2-7][0-9a-f])(?![0-9a-f])\s?|0{4}([2-7][0-9a-f])|([g-z-]))")
_LENGTH = re.compile(r"([-+]?(?:\d{1,9}(?:\.\d*+)?|\.\d++))([a-z%]*+)")
_HEX = re.compile(r"#[0-9a-f]{6}")
_BRACE = re.compile(r"([{}])")
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": 16}
_PIXELS |= {"vw": 8, "vh": 8}
_OF_FONT_SIZE = {"em": 1, "%": 0.01, "ex": 0.5, "ch": 0.5}
_LONGEST_VALUE = 200


class Color(NamedTuple):
    """Each from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1


class Rule(NamedTuple):
    selectors: str
    declarations: str
    is_conditional: bool  # inside @media or the like


def declarations(style: str, wanted: Container[str]) -> dict[str, str]:
    """The value that wins for each wanted property, in lower case and with the strongest last."""
    style = style.lower()
    if "/*" in style:
        style = _COMMENT.sub(" ", style)
    if "\\" in style:
        style = _ESCAPE.sub(lambda found: found[3] or chr(int(found[1] or found[2], 16)), style)
    is_plain = "(" not in style and "'" not in style and '"' not in style
    found = style.split(";") if is_plain else _DECLARATION.findall(style)
    if "!" in style:
        found.sort(key=lambda declaration: "!" in declaration.partition(":")[2])
    values: dict[str, str] = {}
    for declaration in found:
        name, _, written = declaration.partition(":")
        if (name := name.strip()) in wanted and (value := written.partition("!")[0].strip()):
            values.pop(name, None)
            values[name] = value[:_LONGEST_VALUE]
    return values


def rules(sheet: str) -> Iterator[Rule]:
    tokens = _BRACE.split(_COMMENT.sub(" ", sheet).replace("<!--", " ").replace("-->", " "))
    preludes: list[str] = []
    for text, brace in zip(tokens[::2], tokens[1::2], strict=False):
        if brace == "{":
            preludes.append(text.rpartition(";")[2].strip())
        elif preludes and not (selectors := preludes.pop()).startswith("@"):
            yield Rule(selectors, text, is_conditional=bool(preludes))


def pixels(value: str, font_size: float = 16) -> float | None:
    """None if it is no length."""
    if length := _LENGTH.fullmatch(value):
        number, unit = float(length[1]), length[2]
        if unit in _OF_FONT_SIZE:
            return number * _OF_FONT_SIZE[unit] * font_size
        if unit in _PIXELS:
            return number * _PIXELS[unit]
    return None


@lru_cache(maxsize=1024)
def color(value: str) -> Color | None:
    """None if it is no colour, or not one of sRGB."""
    if _HEX.fullmatch(value):  # nearly all of them
        red, green, blue = bytes.fromhex(value[1:])
        return Color(red / 255, green / 255, blue / 255)
    try:
        parsed = parse_color(value)
        if parsed is None or isinstance(parsed, str):  # currentcolor
            return None
        channels = (*parsed.to("srgb").coordinates, parsed.alpha)
    except (NotImplementedError, ArithmeticError, ValueError):
        return None
    return Color(*(min(max(channel or 0, 0), 1) for channel in channels))
