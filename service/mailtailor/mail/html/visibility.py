"""Whether an element's text can be seen, from its own style and its parent's.

What cannot be worked out, such as the colour of a background picture, counts as showing.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from mailtailor.mail.html.css import Color, color, declarations, pixels

ILLEGIBLE_PIXELS = 3  # a font or a clipping box below this
OFF_SCREEN_PIXELS = -500
FAINTEST_CONTRAST = 0.06  # in every channel: #f0f0f0 on white is hidden, #eeeeee is not

_MEDIUM = 16.0
_WORD = re.compile(r"[^\s(/]++(?:\([^)]*+\))?")
_BARE_HEX = re.compile(r"[0-9a-f]{6}")
_NO_AREA = re.compile(
    r"rect\((?:[\s,]*+[01](?:px)?){4}\s*\)|inset\((?:50|100)%\)|circle\(0(?:px|%)?\)"
    r"|.*\bscale[xy]?\(\s*0\s*[,)].*"
)
_CLIPS = {"clip", "clip-path", "transform"}
_OVERFLOWS = {"overflow", "overflow-x", "overflow-y"}
_SIZES = {"height", "max-height", "width", "max-width"}
_OFFSETS = {"text-indent", "margin-left", "margin-top"}
_PLACES = _OFFSETS | {"left", "top"}
_MAY_REMOVE = _CLIPS | _OVERFLOWS | _PLACES
_PROPERTIES = _MAY_REMOVE | _SIZES | {"display", "content-visibility", "opacity", "position"}
_PROPERTIES |= {"visibility", "font", "font-size", "color", "-webkit-text-fill-color"}
_PROPERTIES |= {"background", "background-color", "background-image"}
_NO_COLOR = ("none", "inherit", "initial", "unset", "transparent")


@dataclass(frozen=True, slots=True, eq=False)  # known by identity, which is quick to hash
class Look:
    is_hidden: bool  # its own text, for any reason
    is_gone: bool  # with all that is inside it, whatever that says of itself
    is_invisible: bool  # pictures too
    font_size: float
    color: Color | None
    background: Color | None

    @property
    def takes_room(self) -> bool:
        return self.font_size >= ILLEGIBLE_PIXELS


_shared_look = lru_cache(maxsize=4096)(Look)

PLAIN = _shared_look(False, False, False, _MEDIUM, Color(0, 0, 0), Color(1, 1, 1))
GONE = Look(True, True, True, 0, None, None)


def restyle(parent: Look, style: str) -> tuple[Look, bool | None]:
    """The look of a child with this style, and whether it is a block, if the style says."""
    values = declarations(style, _PROPERTIES)
    if _is_gone(values):
        return GONE, False
    is_invisible, font_size = parent.is_invisible, parent.font_size
    ink, background = parent.color, parent.background
    for name, value in values.items():
        if name == "visibility" and value != "inherit":
            is_invisible = value in ("hidden", "collapse")
        elif name in ("font-size", "font"):
            font_size = _font_size(value, parent.font_size)
        elif name in ("color", "-webkit-text-fill-color"):
            ink = parent.color if value in ("inherit", "currentcolor") else _color(value)
        elif name in ("background", "background-color"):
            background = _background(value, parent.background)
    if _has_unknown_backdrop(values):
        background = None
    is_hidden = is_invisible or font_size < ILLEGIBLE_PIXELS or _blends_in(ink, background)
    display = values.get("display")
    is_block = None if display is None else display not in ("inline", "contents")
    return _shared_look(is_hidden, False, is_invisible, font_size, ink, background), is_block


def _is_gone(values: dict[str, str]) -> bool:
    if values.get("display") == "none" or values.get("content-visibility") == "hidden":
        return True
    opacity = values.get("opacity")
    if opacity and (share := pixels(opacity, 1)) is not None and share <= FAINTEST_CONTRAST:
        return True
    if _MAY_REMOVE.isdisjoint(values):
        return False
    if any(_NO_AREA.fullmatch(values[name]) for name in _CLIPS.intersection(values)):
        return True
    is_clipped = any(values[name] in ("hidden", "clip") for name in _OVERFLOWS.intersection(values))
    if is_clipped and _any_below(values, _SIZES, ILLEGIBLE_PIXELS):
        return True
    is_placed = values.get("position") in ("absolute", "fixed", "relative")
    return _any_below(values, _PLACES if is_placed else _OFFSETS, OFF_SCREEN_PIXELS)


def _any_below(values: dict[str, str], names: set[str], least: float) -> bool:
    for name in names.intersection(values):
        # A percentage is of the parent's box, taken to be as large as a screen.
        length = pixels(values[name], 600 if values[name].endswith("%") else _MEDIUM)
        if length is not None and length < least:
            return True
    return False


def _font_size(value: str, inherited: float) -> float:
    """From `font-size`, or from `font`, where a weight such as 400 may come before it."""
    if value in ("inherit", "smaller", "larger"):
        return inherited
    for word in _WORD.findall(value.partition("/")[0]):
        size = pixels(word, inherited)
        if size is not None and size >= 0 and not (word.isdigit() and size >= 100):
            return min(size, 1000)
    return _MEDIUM


def _color(value: str) -> Color | None:
    return color("#" + value if _BARE_HEX.fullmatch(value) else value)


def _background(value: str, behind: Color | None) -> Color | None:
    if value in _NO_COLOR:
        return behind
    paint = next(filter(None, map(_color, _WORD.findall(value)[:8])), None)
    if paint is None or paint.alpha == 1:
        return paint
    if behind is None:
        return None
    mixed = zip(paint[:3], behind[:3], strict=True)
    return Color(*(paint.alpha * over + (1 - paint.alpha) * under for over, under in mixed))


def _has_unknown_backdrop(values: dict[str, str]) -> bool:
    painted = values.get("background", "") + values.get("background-image", "")
    return "url(" in painted or "gradient(" in painted


def _blends_in(ink: Color | None, background: Color | None) -> bool:
    if ink is None:
        return False
    if background is None:
        return ink.alpha <= FAINTEST_CONTRAST
    difference = max(
        abs(ink.red - background.red),
        abs(ink.green - background.green),
        abs(ink.blue - background.blue),
    )
    return ink.alpha * difference <= FAINTEST_CONTRAST
