"""What a message's style sheets add to an element's own style.

A rule for one tag, class or id applies as written. Any other rule may or may not apply, in this
place or on this screen, so it can make text show but never hide it.
"""

import re
from functools import lru_cache
from itertools import islice

from mailtailor.mail.html.css import rules

MAX_RULES = 2000
MAX_STYLE_CHARACTERS = 1000  # that the sheets add to one element
LONGEST_CACHED_SHEET = 20_000

_SIMPLE = re.compile(r"[a-z][a-z0-9]*+|[.#][\w-]++|\*")
_SUBJECT = re.compile(r"[.#]?[\w-]++(?!.*[\s>+~.#])|\*\Z")
_QUALIFIER = re.compile(r"\[[^\]]*+\]|:[\w:-]*+(?:\([^)]*+\))?")
_CLASS_ATTRIBUTE = re.compile(r"""\[class[~*]?=["']?([\w-]++)["']?\]""")
_BEARS_ON_SHOWING = re.compile(
    r"(?<![\w-])(background(?:-color|-image)?|color|font(?:-size)?|display|visibility|opacity"
    r"|(?:max-)?(?:height|width)|overflow|position|left|top|text-indent)\s*+:([^;\"'(]*+"
    r"(?:\([^;()]*+\)[^;\"'(]*+)?)",
    re.IGNORECASE,
)
_SHOWING = {
    "background": "background-image:url()",
    "background-color": "background-image:url()",
    "background-image": "background-image:url()",
    "color": "color:unknown",
    "display": "display:block",
    "font-size": "font-size:medium",
    "max-height": "max-height:none",
    "opacity": "opacity:1",
    "visibility": "visibility:visible",
}
_HIDING = re.compile(r"\s*(?:none|hidden|transparent|0(?![.\d]))")


_Element = tuple[str, str | None, str | None]  # a tag, its classes and its id


class StyleSheets(dict[_Element, str]):
    """For an element, the declarations from the weakest to the strongest."""

    def __init__(self) -> None:
        self.by_selector: dict[str, list[tuple[int, str]]] = {}
        self._count = 0

    def __missing__(self, element: _Element) -> str:
        tag, classes, id_ = element
        style = self[element] = self._cascade(tag, classes or "", id_ or "")
        return style

    def add(self, sheet: str) -> None:
        self.clear()
        read = _cached_styles if len(sheet) < LONGEST_CACHED_SHEET else _styles
        for selector, style in read(sheet, MAX_RULES - self._count):
            self._count += 1
            if style:
                kept = self.by_selector.setdefault(selector, [])
                if kept:
                    kept[:] = [rule for rule in kept if rule[1] != style][-9:]
                kept.append((self._count, style))

    def _cascade(self, tag: str, classes: str, id_: str) -> str:
        get = self.by_selector.get
        by_class = sorted(rule for name in classes.split()[:10] for rule in get("." + name, ()))
        found = [*get("*", ()), *get(tag, ()), *by_class, *get("#" + id_, ())]
        style = "".join([declarations for _, declarations in found])
        return style if len(style) <= MAX_STYLE_CHARACTERS else ";".join(_SHOWING.values()) + ";"


def _styles(sheet: str, most: int) -> list[tuple[str, str]]:
    """The simple selector and the style of each rule that bears on what shows."""
    styles: list[tuple[str, str]] = []
    for selectors, declarations, is_conditional in islice(rules(sheet), MAX_RULES):
        if found := _BEARS_ON_SHOWING.findall(declarations)[:20]:
            for selector in selectors.split(",")[: most - len(styles)]:
                styles.append(_simplified(selector.strip()[-100:], found, is_conditional))
    return styles


_cached_styles = lru_cache(maxsize=128)(_styles)  # all of a sender's mail has the same sheet


def _simplified(
    selector: str, found: list[tuple[str, str]], is_conditional: bool
) -> tuple[str, str]:
    if not is_conditional and _SIMPLE.fullmatch(selector):
        return selector, "".join([f"{name}:{value[:100]};" for name, value in found])
    if "[" in selector or ":" in selector:
        selector = _QUALIFIER.sub("", _CLASS_ATTRIBUTE.sub(r".\1", selector))
    if not (subject := _SUBJECT.search(selector)):
        return "", ""
    selector = subject[0] if subject[0][0] in ".#" else subject[0].lower()
    return selector, "".join([_showing(name.lower(), value) for name, value in found])


def _showing(name: str, value: str) -> str:
    if name not in _SHOWING or _HIDING.match(value):
        return ""
    return _SHOWING[name] + ("!important;" if "!" in value else ";")
