"""One user as a file of JSON lines: the user, their models, rules and messages, and an end mark."""

import struct
import zlib
from collections.abc import Iterator
from itertools import count
from typing import IO, Annotated, Literal
from zipfile import BadZipFile

import numpy as np
from pydantic import (
    AfterValidator,
    AliasChoices,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from mailtailor.accounts import names
from mailtailor.accounts.users import current_user, find_user, give_names
from mailtailor.errors import Conflict, Invalid
from mailtailor.features.document import Document
from mailtailor.features.packing import unpack
from mailtailor.labels import digests, sources
from mailtailor.labels.sender_rules import parse_sender
from mailtailor.logs import audit
from mailtailor.mail.label import Label, Reason, Rule, Seen, Source
from mailtailor.scoring.model import LinearModel
from mailtailor.scoring.senders import MOST_RULES
from mailtailor.service import Service
from mailtailor.settings import HamLoss
from mailtailor.store import documents, locks, messages, models, senders, users
from mailtailor.store.database import Transaction, now
from mailtailor.store.models import Recipe, TrainingReport
from mailtailor.store.senders import SenderRule
from mailtailor.store.users import User
from mailtailor.training import versions
from mailtailor.training.methods.registry import METHODS

LONGEST_LINE = 16 * 2**20

Text = Annotated[str, Field(max_length=254, pattern=r"^[^\x00]*$")]
Number = Annotated[int, Field(ge=1, lt=2**30)]


def _whole(packed: bytes) -> bytes:
    if len(packed) % digests.SIZE:
        raise ValueError("a digest is cut short")
    return packed


Digests = Annotated[bytes, AfterValidator(_whole)]


class _Line(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False)


class UserLine(_Line):
    kind: Literal["user"] = "user"
    format: Literal[1, 2] = 2
    name: Text
    aliases: list[Text]
    space: Text
    in_pool: bool
    max_ham_lost: HamLoss | None


class ModelLine(_Line):
    kind: Literal["model"] = "model"
    version: Number
    live: bool
    recipe: Recipe
    report: TrainingReport
    created_at: AwareDatetime
    arrays: bytes
    base_arrays: bytes


class SenderLine(_Line):
    kind: Literal["sender"] = "sender"
    sender: Text
    rule: Rule
    created_at: AwareDatetime


class MessageLine(_Line):
    """Format 1 has none of the fields after `words`."""

    kind: Literal["message"] = "message"
    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    sender: Text
    subject: Text
    date: AwareDatetime | None
    folder: Text | None
    label: Label | None
    override: Label | None = Field(
        validation_alias=AliasChoices("ruling", "override"), serialization_alias="ruling"
    )
    added_at: AwareDatetime
    feature_version: Number
    words: bytes
    reason: Reason = "model"
    label_source: Source | None = None
    labelled_at: AwareDatetime | None = None
    seen: Annotated[int, Field(ge=0, le=(~Seen(0)).value)] = 0
    forged: bool = False
    cites: Digests = b""
    sent_id: Digests = b""
    recipients: Digests = b""


class EndLine(_Line):
    kind: Literal["end"] = "end"
    messages: int
    senders: int = 0


Line = UserLine | ModelLine | SenderLine | MessageLine | EndLine
_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="kind")])


def export_user(service: Service, user: User, file: IO[bytes]) -> None:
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
        users.change(tx, user.id, in_pool=head.in_pool, max_ham_lost=head.max_ham_lost)
        user = _store(service, tx, user, lines)
    audit("user.imported", user=user.name, messages=user.message_count)
    return user


def _lines_of(tx: Transaction, user: User) -> Iterator[Line]:
    options = {"space": user.space, "in_pool": user.in_pool, "max_ham_lost": user.max_ham_lost}
    yield UserLine.model_validate({"name": user.name, "aliases": users.aliases(tx, user)} | options)
    for record in reversed(models.of_user(tx, user.id)):
        yield ModelLine(
            version=record.version,
            live=record.id == user.model_id,
            recipe=record.recipe,
            report=record.report,
            created_at=record.created_at,
            arrays=models.arrays(tx, record.id),
            base_arrays=models.arrays(tx, record.base_id or record.id),
        )
    rules = senders.listed(tx, user.id)
    yield from (SenderLine(**vars(rule)) for rule in rules)
    yield from map(MessageLine.model_validate, messages.whole_rows(tx, user.id))
    yield EndLine(messages=user.message_count, senders=len(rules))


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
    labels = 0
    for line in lines:
        if isinstance(line, ModelLine):
            user = _store_model(tx, user, line)
        elif isinstance(line, SenderLine) and len(rules) < MOST_RULES:
            sender = parse_sender(line.sender)
            rules[sender] = SenderRule(sender, line.rule, line.created_at)
        elif isinstance(line, MessageLine) and line.id not in ids:
            ids.add(line.id)
            labels += line.label is not None
            rows.append(_message_row(line))
        elif isinstance(line, EndLine) and (line.messages, line.senders) == (len(ids), len(rules)):
            break
        else:
            raise Invalid("The export has been altered: lines are missing or repeated.")
        if len(ids) > service.settings.max_messages_per_user:
            raise Invalid("The export has more messages than MAILTAILOR_MAX_MESSAGES_PER_USER.")
        if len(rows) == messages.BATCH:
            messages.add(tx, user.id, rows)
            rows = []
    messages.add(tx, user.id, rows)
    senders.add(tx, user.id, rules.values())
    users.note_new_senders(tx, user.id)  # this site's rules may differ
    if user.model_id:
        return users.change(tx, user.id, message_count=len(ids), label_count=labels)
    return users.note_change(tx, user.id, messages=len(ids), labels=labels)


def _store_model(tx: Transaction, user: User, line: ModelLine) -> User:
    try:
        for arrays in (line.arrays, line.base_arrays):
            LinearModel.from_bytes(arrays).check()
        METHODS[line.recipe.method].params(**line.recipe.params)
        TypeAdapter(list[versions.Stage]).validate_python(line.report.stages)
        if line.version <= user.last_version:
            raise ValueError
    except (ValueError, LookupError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise Invalid(f"Model {line.version} is damaged or of a newer mailtailor.") from error
    base_id = models.add(tx, line.base_arrays, Recipe("svm"), TrainingReport(line.report.corpora))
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
    return users.change(tx, user.id, last_version=line.version, **live)


def _message_row(line: MessageLine) -> documents.Row:
    try:
        bag = unpack(line.words)
        if np.any(np.diff(bag.features) <= 0):
            raise ValueError
    except (ValueError, struct.error) as error:
        raise Invalid(f"The words of message {line.id} are damaged.") from error
    document = Document(line.id, bag, line.feature_version)
    row = messages.row_of(document) | line.model_dump(exclude={"kind", "words"})
    if line.label and not line.label_source:
        source, seen = sources.of_unsourced(line.label, line.folder)
        row |= {"label_source": source, "seen": seen.value, "reason": "label"}
    return row
