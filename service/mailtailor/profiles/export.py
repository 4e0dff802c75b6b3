"""One user as a file of JSON lines: the user, their models, rules and mail, and an end mark."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from hashlib import sha256
from itertools import count
from typing import IO, Annotated
from zipfile import BadZipFile

import numpy as np
from pydantic import (
    Field,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import to_json

from mailtailor.accounts import names
from mailtailor.accounts.users import OPTIONS, current_user, find_user, give_names
from mailtailor.errors import Conflict, Invalid
from mailtailor.features.document import Document
from mailtailor.features.packing import pack, unpack
from mailtailor.ingest import quota
from mailtailor.labels import sources
from mailtailor.labels.sender_rules import parse_sender
from mailtailor.logs import audit
from mailtailor.mail.controls import without_controls
from mailtailor.profiles.lines import (
    DeliveryLine,
    EndLine,
    ExpiredLine,
    Line,
    MessageLine,
    ModelLine,
    SenderLine,
    UserLine,
)
from mailtailor.scoring import model_format, rescoring
from mailtailor.scoring.senders import MOST_RULES
from mailtailor.service import Service
from mailtailor.store import deliveries, documents, expired, locks, messages, models, senders, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.models import TrainingReport
from mailtailor.store.senders import SenderRule
from mailtailor.store.users import User
from mailtailor.training import versions
from mailtailor.training.methods.registry import METHODS
from mailtailor.training.queue import BASE_RECIPE

LONGEST_LINE = 16 * 2**20

_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="kind")])
_STAGES = TypeAdapter(list[versions.Stage])


def export_user(service: Service, user: User, file: IO[bytes]) -> None:
    rescoring.apply_labels(service, user)
    with service.db.reading() as tx:
        for line in _lines_of(tx, current_user(tx, user)):
            file.write(line.model_dump_json(by_alias=True).encode() + b"\n")
    audit("user.exported", user=user.name)


def import_user(service: Service, name: str, file: IO[bytes]) -> User:
    """All of the file or none of it, as a user who doesn't exist yet."""
    name, lines = names.new_user_name(name), _read(file)
    head = next(lines)
    if not isinstance(head, UserLine):
        raise Invalid("The file doesn't start with a user. It must come from an export.")
    with service.db.writing() as tx:
        locks.take(tx, "names")
        if find_user(tx, name):
            raise Conflict(f"The user {name!r} exists. Delete them first, or choose another name.")
        user = users.add(tx, name, names.plain_name(head.space, "space"))
        # A copy under another name would clash with the original over the aliases.
        give_names(tx, user, name, head.aliases if name == head.name else [])
        users.change(tx, user.id, **head.model_dump(include=set(OPTIONS)))
        user = _store(service, tx, user, lines)
    audit("user.imported", user=user.name, messages=user.message_count)
    return user


def _lines_of(tx: Transaction, user: User) -> Iterator[Line]:
    options = {name: getattr(user, name) for name in ("space", *OPTIONS)}
    yield UserLine.model_validate({"name": user.name, "aliases": users.aliases(tx, user)} | options)
    last_base = None
    for record in reversed(models.of_user(tx, user.id)):
        base_id = record.base_id or record.id
        yield ModelLine(
            version=record.version,
            live=record.id == user.model_id,
            recipe=record.recipe,
            report=record.report,
            created_at=record.created_at,
            arrays=models.arrays(tx, record.id),
            base_arrays=b"" if base_id == last_base else models.arrays(tx, base_id),
        )
        last_base = base_id
    rules = senders.listed(tx, user.id)
    yield from (SenderLine(**vars(rule)) for rule in rules)
    yield from map(MessageLine.model_validate, messages.whole_rows(tx, user.id))
    end = EndLine(messages=user.message_count, senders=len(rules))
    for gone in expired.of_user(tx, user.id):
        end.expired += 1
        yield ExpiredLine(**gone._asdict())
    for delivery in deliveries.of_user(tx, user.id):
        end.deliveries += 1
        yield DeliveryLine(**vars(delivery))
    yield end


def _read(file: IO[bytes]) -> Iterator[Line]:
    for number in count(1):
        if not (text := file.readline(LONGEST_LINE)):
            raise Invalid("The export is empty or cut short: its last line is missing.")
        try:
            yield _LINE.validate_json(text)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise Invalid(f"Line {number} is not of an export: {place} {fault['msg']}.") from error


def _store(service: Service, tx: Transaction, user: User, lines: Iterator[Line]) -> User:
    rows: list[documents.Row] = []
    ids: set[str] = set()
    rules: dict[str, SenderRule] = {}
    gone: dict[str, expired.Expired] = {}
    records: list[deliveries.Record] = []
    labels = delivered = size = 0
    base_arrays = b""
    for line in lines:
        if isinstance(line, ModelLine):
            base_arrays = line.base_arrays = line.base_arrays or base_arrays
            user = _store_model(tx, user, line)
        elif isinstance(line, SenderLine) and len(rules) < MOST_RULES:
            sender = parse_sender(line.sender)
            rules[sender] = SenderRule(sender, line.rule, line.created_at)
        elif isinstance(line, MessageLine) and line.id not in ids:
            ids.add(line.id)
            labels += line.label is not None
            size += len(line.words)
            quota.require_room(service.settings, user, len(ids), size)
            rows.append(_message_row(line))
        elif isinstance(line, ExpiredLine):
            gone[line.id] = expired.Expired(line.id, line.seen, line.expired_at)
        elif isinstance(line, DeliveryLine):
            delivered += 1
            records.append(deliveries.Record(**line.model_dump(exclude={"kind"})))
        elif line == EndLine(
            messages=len(ids), senders=len(rules), expired=len(gone), deliveries=delivered
        ) and ids.isdisjoint(gone):
            break
        else:
            raise Invalid("The export has been altered: lines are missing or repeated.")
        if len(rows) == messages.BATCH:
            messages.add(tx, user.id, rows)
            rows = []
        if len(records) == messages.BATCH:
            deliveries.add(tx, user.id, records)
            records = []
    messages.add(tx, user.id, rows)
    deliveries.add(tx, user.id, records)
    expired.add(tx, user.id, list(gone.values()))
    senders.add(tx, user.id, rules.values())
    users.note_new_senders(tx, user.id)  # this site's rules may differ
    if user.model_id:
        return users.change(tx, user.id, message_count=len(ids), label_count=labels)
    return users.note_change(tx, user, messages=len(ids), labels=labels)


def _store_model(tx: Transaction, user: User, line: ModelLine) -> User:
    try:
        base = model_format.base_from_bytes(line.base_arrays)
        model = model_format.from_bytes(line.arrays, lambda: base)
        model_format.check(base)
        model_format.check(model)
        METHODS[line.recipe.method].params(**line.recipe.params)
        _STAGES.validate_json(to_json(line.report.stages), strict=True)
        _require_plain([asdict(line.recipe), asdict(line.report)])
        if line.version <= user.last_version:
            raise ValueError
    except (ValueError, LookupError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise Invalid(f"Model {line.version} is damaged or of a newer mailtailor.") from error
    signature, report = sha256(line.base_arrays).hexdigest(), TrainingReport(line.report.corpora)
    base_id = models.base_with(tx, signature) or models.add(
        tx, line.base_arrays, BASE_RECIPE, report, signature=signature
    )
    model_id = models.add(
        tx,
        line.arrays,
        line.recipe,
        line.report,
        user_id=user.id,
        version=line.version,
        base_id=base_id,
        created_at=line.created_at,
    )
    live = {"model_id": model_id, "trained_at": now()} if line.live else {}
    if line.live and model_format.is_outdated(model):
        live |= users.OVERDUE
    return users.change(tx, user.id, last_version=line.version, **live)


def _require_plain(value: object) -> None:
    """Of JSON that is stored as it comes, and later shown and computed with."""
    if isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _require_plain(part)
    elif isinstance(value, str) and value != without_controls(value):
        raise ValueError("a control character")
    elif isinstance(value, int | float) and not abs(value) < 2**63:
        raise ValueError("a number out of range")


def _message_row(line: MessageLine) -> documents.Row:
    try:
        bag = unpack(line.words)
        if np.any(np.diff(bag.features) <= 0) or not bag.counts.all() or pack(bag) != line.words:
            raise ValueError
    except (ValueError, struct.error) as error:
        raise Invalid(f"The words of message {line.id} are damaged.") from error
    document = Document(line.id, bag, line.feature_version)
    row = messages.row_of(document) | line.model_dump(exclude={"kind", "words"})
    if line.label and not line.label_source:
        source, seen = sources.of_unsourced(line.label, line.folder)
        row |= {"label_source": source, "seen": seen.value, "reason": "label"}
    return row
