"""Templates that escape everything, and the one way in which each kind of number is written."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mailtailor.reports.spamminess import spamminess

MISSING = "\N{EN DASH}"


def number(value: float | None, decimals: int = 0) -> str:
    return MISSING if value is None else f"{value:,.{decimals}f}"


def percent(share: float | None, decimals: int = 1) -> str:
    return MISSING if share is None else f"{share:.{decimals}%}"


def signed(value: float, decimals: int = 0) -> str:
    written = f"{value:+,.{decimals}f}" if value else "0"
    return written.replace("-", "\N{MINUS SIGN}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def templates_of(*packages: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in packages]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "percent": percent, "counted": counted}
    environment.filters |= {"signed": signed, "spamminess": spamminess}
    return environment


_TEMPLATES = templates_of("mailtailor.reports")


def render(template: str, **values: object) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(values))
