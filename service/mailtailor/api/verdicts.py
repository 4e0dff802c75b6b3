"""The verdicts on an upload as JSON, which is written where the mail is read: it may be large."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response

from mailtailor.deliveries import delivering
from mailtailor.scoring.classify import Scored, Unscored, classify
from mailtailor.service import Service
from mailtailor.uploads import Share, Upload
from mailtailor.web.threads import bulk_cores, in_bulk, in_scoring_thread

RECORDING_SECONDS = 5


@dataclass
class Classified:
    items: list[Scored | Unscored]


async def classified(
    request: Request, name: str, upload: Upload, explain: bool, dmarc_failed: bool
) -> Response:
    """Each core that bulk work may use takes a share of the messages."""
    if upload.is_quick():
        work = partial(_classify, request.app.state.service, name, upload, explain, dmarc_failed)
        return _response([await in_scoring_thread(request, work)])
    count = upload.most_shares(bulk_cores(request))
    shares = [replace(upload, share=Share(number, count)) for number in range(count)]
    tasks = [
        asyncio.create_task(in_bulk(request, _classify, name, share, explain, dmarc_failed))
        for share in shares
    ]
    try:
        return _response(await asyncio.gather(*tasks))
    finally:
        for task in tasks:
            task.cancel()


async def delivered(
    request: Request,
    name: str,
    upload: Upload,
    dmarc_failed: bool,
    folder: str | None,
    flagging: bool,
) -> Response:
    arguments = name, upload, dmarc_failed, folder, flagging
    if upload.is_quick():
        work = partial(_deliver, request.app.state.service, *arguments, 0)
        return _response([await in_scoring_thread(request, work)])
    # No later request can ask a bulk process to catch up, so it does that before it answers.
    return _response([await in_bulk(request, _deliver, *arguments, RECORDING_SECONDS)])


def _classify(
    service: Service, name: str, upload: Upload, explain: bool, dmarc_failed: bool
) -> bytes:
    items = classify(service, name, upload, explain=explain, dmarc_failed=dmarc_failed)
    return _lines(items[upload.share.number :: upload.share.of])


def _deliver(
    service: Service,
    name: str,
    upload: Upload,
    dmarc_failed: bool,
    folder: str | None,
    flagging: bool,
    recording_seconds: float,
) -> bytes:
    items = delivering.deliver(
        service, name, upload, dmarc_failed=dmarc_failed, folder=folder, flagging=flagging
    )
    if recording_seconds:
        service.backlog.flush().wait(recording_seconds)
    return _lines(items)


def _lines(items: list[Scored | Unscored]) -> bytes:
    return b"\n".join(map(to_json, items))


def _response(shares: list[bytes]) -> Response:
    in_order = chain.from_iterable(zip_longest(*(lines.split(b"\n") for lines in shares)))
    items = b",".join(filter(None, in_order))
    return Response(b'{"items":[%s]}' % items, media_type="application/json")
