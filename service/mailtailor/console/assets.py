"""Style sheets, scripts and the icon. Their address changes with them, so browsers keep them."""

import hashlib
from importlib.resources import files

from fastapi import APIRouter, HTTPException, Response

MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
FILES = {
    file.name: file.read_bytes()
    for package in ("mailtailor.reports", "mailtailor.console")
    for file in (files(package) / "static").iterdir()
}
STAMP = hashlib.sha256(b"".join(FILES[name] for name in sorted(FILES))).hexdigest()[:12]

router = APIRouter()


def address_of(name: str) -> str:
    return f"/static/{STAMP}/{name}"


@router.get("/static/{stamp}/{name}")
async def read_asset(stamp: str, name: str) -> Response:
    if name not in FILES:
        raise HTTPException(404)
    # During an upgrade, a page may come from a server of another version.
    keeping = "max-age=31536000, immutable" if stamp == STAMP else "no-store"
    kind = MEDIA_TYPES[name.rpartition(".")[2]]
    return Response(FILES[name], headers={"Cache-Control": keeping}, media_type=kind)
