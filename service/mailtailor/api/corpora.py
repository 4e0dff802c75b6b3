"""Labelled public mail."""

from fastapi import APIRouter, Request

from mailtailor.api.parameters import (
    ADMINS_ONLY,
    MAIL_CONTENT,
    Cursor,
    HowLabelled,
    Limit,
    Space,
    TheService,
    body_of,
)
from mailtailor.ingest import corpora, uploading
from mailtailor.paging import Page
from mailtailor.store.corpora import CorpusMessage
from mailtailor.web.bodies import received
from mailtailor.web.threads import to_store

router = APIRouter(prefix="/v1/corpora", tags=["corpora"], dependencies=ADMINS_ONLY)


@router.get("")
def list_corpora(service: TheService) -> Page[corpora.CorpusSummary]:
    return Page(corpora.list_corpora(service))


@router.get("/{name}")
def read_corpus(service: TheService, name: str) -> corpora.CorpusSummary:
    return corpora.read_corpus(service, name)


@router.delete("/{name}", status_code=204)
def delete_corpus(service: TheService, name: str) -> None:
    """Models that were trained with it serve until they are next trained."""
    corpora.delete_corpus(service, name)


@router.post("/{name}/messages", openapi_extra=body_of(MAIL_CONTENT))
async def add_corpus_mail(
    request: Request, service: TheService, name: str, rules: HowLabelled, space: Space = None
) -> uploading.Receipt:
    """Add labelled mail, creating the corpus. Sending it again adds nothing."""
    async with received(request, service.settings, space) as upload:
        return await to_store(request, upload, uploading.add_to_corpus, name, upload, rules)


@router.get("/{name}/messages")
def list_corpus_messages(
    service: TheService, name: str, limit: Limit = 100, cursor: Cursor = None
) -> Page[CorpusMessage]:
    return corpora.list_messages(service, name, limit, cursor)


@router.get("/{name}/messages/{id}")
def read_corpus_message(service: TheService, name: str, id: str) -> CorpusMessage:
    return corpora.read_message(service, name, id)


@router.delete("/{name}/messages/{id}", status_code=204)
def delete_corpus_message(service: TheService, name: str, id: str) -> None:
    corpora.delete_message(service, name, id)
