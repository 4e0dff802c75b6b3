"""What a request does: score a message, or learn from it."""

from dataclasses import asdict

from mailtailor.accounts import names
from mailtailor.accounts.users import find_user
from mailtailor.deliveries.delivering import MOST_RECIPIENTS, deliver_to_all, mildest_of
from mailtailor.errors import Invalid, NotFound
from mailtailor.features.document import Document
from mailtailor.ingest import uploading
from mailtailor.labels.rules import LabelRules
from mailtailor.mail.label import Label
from mailtailor.scoring import corrections
from mailtailor.scoring.classify import judge_message
from mailtailor.service import Service
from mailtailor.spamd import envelope, replies
from mailtailor.spamd.requests import Refusal, Request, Status
from mailtailor.stamping import UNREADABLE, Rating
from mailtailor.uploads import Upload

LABELS: dict[str, Label] = {"spam": "spam", "ham": "ham"}
# Mail servers ask under these names for anyone's mail, so their labels would rule everyone's.
STAND_INS = frozenset(
    {"nobody", "root", "default", "global", envelope.USER}
    | {"debian-spamd", "spamd", "spamassassin", "spamfilter", "spamass-milter", "sa-milt"}
    | {"debian-exim", "exim", "postfix", "mail", "vmail", "amavis", "vscan"}
)


def score(service: Service, request: Request, *, deliver: bool = False) -> bytes:
    message = request.message(service.settings.max_message_size)
    return replies.rated(request, message, _rate(service, request.user, message, deliver))


def tell(service: Service, request: Request) -> bytes:
    """`remote` asks for a report to outside services. None is made, and none is claimed."""
    learn, forget = ("local" in request.fields.get(name, "").lower() for name in ("set", "remove"))
    label = LABELS.get(request.fields.get("message-class", "").lower())
    if not request.user:
        raise Refusal(Status.EX_PROTOCOL, "TELL needs a User.")
    if learn and (forget or not label):
        raise Refusal(Status.EX_PROTOCOL, "Set needs Message-class spam or ham, and no Remove.")
    if names.fold(request.user) in STAND_INS:
        raise Refusal(Status.EX_NOUSER, "TELL needs the user whose mail this is.")
    upload = Upload.of_message(request.message(service.settings.max_message_size))
    if learn:
        receipt = uploading.add_to_mailbox(service, request.user, upload, LabelRules(label))
        if receipt.added or receipt.relabelled:
            return replies.accepted("DidSet: local")
    elif forget and _forget(service, request.user, upload):
        return replies.accepted("DidRemove: local")
    return replies.accepted()


def _rate(service: Service, name: str, message: bytes, deliver: bool) -> Rating:
    listed = envelope.recipients(message) if names.fold(name) == envelope.USER else []
    if len(listed) > MOST_RECIPIENTS:  # the mildest verdict could be among the rest
        return UNREADABLE
    try:
        if deliver and (listed or names.fold(name) not in STAND_INS):
            result = deliver_to_all(service, listed or [name], message, shared=True).mildest
        else:
            everyone = judge_message(service, listed or [name], message)
            result = mildest_of(judged.scored for judged in everyone)
    except Invalid:  # an error would make Exim defer this message until it bounces
        return UNREADABLE
    return Rating.of_item(asdict(result))


def _forget(service: Service, name: str, upload: Upload) -> bool:
    with service.db.reading() as tx:
        user = find_user(tx, name)
    ((entry,),) = upload.batches(service.settings)
    if user is None or not isinstance(entry.content, Document):
        return False
    try:
        return corrections.set_label(service, user, entry.content.id, None)
    except NotFound:
        return False
