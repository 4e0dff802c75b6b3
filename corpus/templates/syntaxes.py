"""Rewrites each template language as the few Django tags that flattening understands."""

import re
from collections.abc import Callable

from .catalogues import STRING

Rule = tuple[str, str | Callable[[re.Match[str]], str]]

_RULES: dict[str, list[Rule]] = {
    "django": [
        (r"\{#.*?#\}|\{% *comment.*?endcomment *%\}", ""),
        (r"\{%[-+]?\s*(.*?)\s*-?%\}", r"{% \1 %}"),
        (r"\{% set \w+ %\}.*?\{% endset %\}", ""),
        (rf"\{{\{{-?\s*_\w*\(\s*({STRING}).*?\}}\}}", r"{% trans \1 %}"),
    ],
    "handlebars": [
        (r"\{\{!--.*?--\}\}|\{\{![^}]*\}\}", ""),
        (r"\{\{\{(.*?)\}\}\}", r"{{\1}}"),
        (rf"\{{\{{t ({STRING}).*?\}}\}}", r"{% trans \1 %}"),
        (r"\{\{#(?:if|unless)\b(.*?)\}\}", r"{% if \1 %}"),
        (r"\{\{else\b.*?\}\}", "{% else %}"),
        (r"\{\{/(?:if|unless)\}\}", "{% endif %}"),
        (r"\{\{> *(\w+).*?\}\}", r'{% include "partials/\1.hbs" %}'),
        (r"\{\{[#/].*?\}\}", ""),
        # MJML is compiled to HTML before it is sent.
        (r"<mj-head>.*?</mj-head>", ""),
        (r"(</?)mj-button", r"\1a"),
        (r"(</?)mj-table", r"\1table"),
        (r"(</?)mjml", r"\1html"),
        (r"(</?)mj-[\w-]+", r"\1div"),
    ],
    "ejs": [
        (r"<title>.*?</title>", ""),  # Every one says "hello world".
        (r"<%[=-]\s*include\('([^']+)'.*?%>", r'{% include "\1.ejs" %}'),
        (r"<%[=-][^%]*?i18n\.(\w+)[^%]*%>", r'{% trans "\1" %}'),
        (r"<%[=-](.*?)%>", lambda m: "{{ " + re.sub("[{}]", "", m[1]) + " }}"),
        (r"<%\s*\}\s*else[^%]*\{\s*%>", "{% else %}"),
        (r"<%\s*\}[^%]*\{\s*%>", "{% endif %}{% if %}"),
        (r"<%([^%]*)\{\s*%>", lambda m: "{% if " + re.sub("[{}]", "", m[1]) + " %}"),
        (r"<%\s*\}[\s);]*%>", "{% endif %}"),
        (r"<%.*?%>", ""),
    ],
    "javascript": [(r"\A.*?=> `(.*)`;\s*\Z", lambda m: _literal(m[1]))],
    "python": [(r'\A.*?"""(.*?)""".*', r"\1"), (r"\$\{(\w+)\}", r"{{ \1 }}")],
    "mlmmj": [
        (r"\$list\+?\$([\w-]*)@\$domain\$", r"list\1@lists.example"),
        (r"\$(\w+)[^$\n]*\$", r"{{ \1 }}"),
        # One message to a file: the commonest action and reason, where there is a choice.
        (r"%if\w+ [^%]*\b(?:sub|request|normal|post|subonlypost)\b[^%]*%", "\0if\1"),
        (r"%if[^%]*%", "\0if not\1"),
        (r"%(else|endif)%", "\0\\1\1"),
        (r"%text (\w+)%", '\0include "\\1"\1'),
        (r"%[^%\n]*%|\\(?=\s)", ""),
        ("\0(.*?)\1", r"{% \1 %}"),
    ],
}


def convert(syntax: str, text: str) -> str:
    for pattern, replacement in _RULES[syntax]:
        text = re.sub(pattern, replacement, text, flags=re.S)
    return text


def _literal(text: str) -> str:
    """A JavaScript template literal: each ${...} gives its first phrase, literal or name."""
    while (start := text.rfind("${")) >= 0:  # From the right, so the innermost goes first.
        end, depth = start + 2, 1
        while depth:
            depth += {"{": 1, "}": -1}.get(text[end], 0)
            end += 1
        code = text[start + 2 : end - 1]
        if inner := re.search(r"\?\s*`(.*?)`\s*:", code, re.S):
            value = inner[1]
        elif phrase := re.search(rf"\bt\(\s*({STRING})", code):
            value = '{% trans "' + re.sub(r'(?<!\\)"', r'\\"', phrase[1][1:-1]) + '" %}'
        else:
            value = "{{ " + re.sub(r"\W", " ", code) + " }}"
        text = text[:start] + value + text[end:]
    return text
