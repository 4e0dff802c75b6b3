"""The kinds of line in an export."""

from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
)

from mailtailor.labels import digests
from mailtailor.mail.controls import without_controls
from mailtailor.mail.label import Label, Reason, Rule, Seen, Source, Verdict
from mailtailor.paging import PlausibleDate
from mailtailor.settings import HamLoss
from mailtailor.store.models import Recipe, TrainingReport

Text = Annotated[
    str, Field(max_length=254, pattern=r"^[^\x00]*$"), AfterValidator(without_controls)
]
Score = Annotated[float, Field(ge=0, le=1)]
Number = Annotated[int, Field(ge=1, lt=2**30)]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
SeenFlags = Annotated[int, Field(ge=0, le=(~Seen(0)).value)]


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
    watch_only: bool | None = None


class ModelLine(_Line):
    kind: Literal["model"] = "model"
    version: Number
    live: bool
    recipe: Recipe
    report: TrainingReport
    created_at: PlausibleDate
    arrays: bytes
    base_arrays: bytes


class SenderLine(_Line):
    kind: Literal["sender"] = "sender"
    sender: Text
    rule: Rule
    created_at: PlausibleDate


class MessageLine(_Line):
    """Format 1 has none of the fields after `words`."""

    kind: Literal["message"] = "message"
    id: Id
    sender: Text
    subject: Text
    date: PlausibleDate | None
    folder: Text | None
    label: Label | None
    override: Label | None = Field(
        validation_alias=AliasChoices("ruling", "override"), serialization_alias="ruling"
    )
    added_at: PlausibleDate
    feature_version: Number
    words: bytes
    reason: Reason = "model"
    label_source: Source | None = None
    labelled_at: PlausibleDate | None = None
    seen: SeenFlags = 0
    forged: bool = False
    cites: Digests = b""
    sent_id: Digests = b""
    recipients: Digests = b""
    sender_name: Text = ""


class ExpiredLine(_Line):
    kind: Literal["expired"] = "expired"
    id: Id
    seen: SeenFlags
    expired_at: PlausibleDate


class DeliveryLine(_Line):
    kind: Literal["delivery"] = "delivery"
    id: Id
    delivered_at: PlausibleDate
    verdict: Verdict
    flagged: bool
    watch_only: bool
    score: Score
    spam_threshold: Score
    reason: Reason
    model_version: Annotated[int, Field(ge=0, lt=2**30)]
    sender: Text
    subject: Text
    message_id: Text
    sender_name: Text = ""


class EndLine(_Line):
    kind: Literal["end"] = "end"
    messages: int
    senders: int = 0
    expired: int = 0
    deliveries: int = 0


Line = UserLine | ModelLine | SenderLine | MessageLine | ExpiredLine | DeliveryLine | EndLine
