"""Pages, and the addresses that lead to them."""

from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from mailtailor import __version__
from mailtailor.console import assets, wording
from mailtailor.reports import spamminess
from mailtailor.reports.rendering import templates_of
from mailtailor.web.bodies import MOST_FILES

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # with no-referrer, browsers would hide a form's Origin too
    "Cross-Origin-Opener-Policy": "same-origin",
}


def link(*steps: object, **query: object) -> str:
    """An address within the console. Empty parameters are left out."""
    path = "/" + "/".join(quote(str(step), safe="@") for step in steps)
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


_TEMPLATES = templates_of("mailtailor.console")
_TEMPLATES.globals |= {"link": link, "asset": assets.address_of, "version": __version__}
_TEMPLATES.globals |= {"SCALE": spamminess.SCALE, "MOST_FILES": MOST_FILES}
_TEMPLATES.filters |= {"age": wording.age, "stage": wording.stage, "size": wording.size}
_TEMPLATES.filters |= {"reason": wording.reason, "decided_by": wording.decided_by}
_TEMPLATES.filters |= {"why": wording.why}


def page(request: Request, template: str, status: int = 200, **values: object) -> Response:
    usual = {
        "key": getattr(request.state, "key", None),
        "notice": wording.NOTICES.get(request.query_params.get("done", "")),
        "error": None,
        "profile": None,
        "training": None,
    }
    return HTMLResponse(_TEMPLATES.get_template(template).render(usual | values), status, HEADERS)


def done(request: Request, notice: str) -> Response:
    """For a form whose page stays. The page shows the notice, and brings itself up to date."""
    return page(request, "done.html", notice=notice)


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303, HEADERS)
