"""A report as one HTML file that loads nothing."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files

from markupsafe import Markup

from mailtailor import __version__
from mailtailor.reports.rendering import render


def document(title: str, *parts: str, lead: str = "") -> str:
    """The whole file, to be saved as UTF-8. `lead` is a sentence under the title."""
    style, script = _asset("base.css"), _asset("threshold.js")
    policy = f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}"
    values = {"style": style, "script": script, "policy": policy, "version": __version__}
    return str(render("document.html", title=title, lead=lead, parts=parts, **values))


def section(title: str, *parts: str, note: str = "") -> Markup:
    """A card that holds tables and charts."""
    return render("section.html", title=title, parts=parts, note=note)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Markup:
    """The first column names each row. The others hold figures, already written as text."""
    return render("table.html", headers=headers, rows=rows)


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "static" / name).read_text(encoding="utf-8"))


def _source(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
