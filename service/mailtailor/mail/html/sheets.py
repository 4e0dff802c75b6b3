"""What a message's style sheets add to an element's own style.

A rule for one tag, class or id applies as written. Any other rule may or may not apply, in this
place or on this screen, so it can make text show but never hide it.
"""

import re
from itertools import islice

from mailtailor.mail.html.css import rules

MAX_RULES = 2000
MAX_STYLE_CHARACTERS = 1000  # that the sheets add to one element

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


class StyleSheets:
    def __init__(self) -> None:
        self.by_selector: dict[str, list[tuple[int, str]]] = {}
        self._count = 0
        self._styles: dict[tuple[str, str | None, str | None], str] = {}

    def add(self, sheet: str) -> None:
        self._styles.clear()
        for selectors, declarations, is_conditional in islice(rules(sheet), MAX_RULES):
            if not (found := _BEARS_ON_SHOWING.findall(declarations)[:20]):
                continue
            for selector in selectors.split(",")[: MAX_RULES - self._count]:
                self._count += 1
                self._add_rule(selector.strip()[-100:], found, is_conditional)

    def style_of(self, tag: str, classes: str | None, id_: str | None, own: str | None) -> str:
        """Declarations from the weakest to the strongest, which are the element's own."""
        if (style := self._styles.get(key := (tag, classes, id_))) is None:
            style = self._styles[key] = self._cascade(tag, classes or "", id_ or "")
        return style + own if own else style

    def _cascade(self, tag: str, classes: str, id_: str) -> str:
        get = self.by_selector.get
        by_class = sorted(rule for name in classes.split()[:10] for rule in get("." + name, ()))
        found = [*get("*", ()), *get(tag, ()), *by_class, *get("#" + id_, ())]
        style = "".join([declarations for _, declarations in found])
        return style if len(style) <= MAX_STYLE_CHARACTERS else ";".join(_SHOWING.values()) + ";"

    def _add_rule(self, selector: str, found: list[tuple[str, str]], is_conditional: bool) -> None:
        if not is_conditional and _SIMPLE.fullmatch(selector):
            style = "".join([f"{name}:{value[:100]};" for name, value in found])
        elif subject := _SUBJECT.search(_QUALIFIER.sub("", _CLASS_ATTRIBUTE.sub(r".\1", selector))):
            selector = subject[0] if subject[0][0] in ".#" else subject[0].lower()
            style = "".join([_showing(name.lower(), value) for name, value in found])
        else:
            return
        if style:
            kept = self.by_selector.setdefault(selector, [])
            kept[:] = [rule for rule in kept if rule[1] != style][-9:]
            kept.append((self._count, style))


def _showing(name: str, value: str) -> str:
    if name not in _SHOWING or _HIDING.match(value):
        return ""
    return _SHOWING[name] + ("!important;" if "!" in value else ";")
