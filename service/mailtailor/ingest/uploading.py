"""Adding mail to a mailbox or a corpus. Each batch is committed, and a repeat adds nothing."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field

from mailtailor.accounts import names
from mailtailor.accounts.users import find_or_create_user, find_user
from mailtailor.errors import NotFound, NothingReadable, Problem
from mailtailor.ingest import storing
from mailtailor.labels.incoming import Incoming
from mailtailor.labels.rules import LabelRules
from mailtailor.logs import audit
from mailtailor.mail.label import Seen
from mailtailor.mail.unreadable import Unreadable
from mailtailor.service import Service
from mailtailor.store import corpora, locks
from mailtailor.uploads import Entry, Upload

MOST_SKIPS_LISTED = 10_000
NO_LABEL = Unreadable("it has no label, and a corpus needs spam or ham as the label")

Contents = list[Incoming | Unreadable]


@dataclass(frozen=True)
class Skip:
    index: int
    reason: str


@dataclass
class Receipt:
    """What became of an upload. `index` counts its messages from 0."""

    added: int = 0
    duplicates: int = 0
    relabelled: int = 0
    skipped: list[Skip] = field(default_factory=list)
    skipped_count: int = 0
    label_withheld: storing.Withheld = field(default_factory=storing.Withheld)

    def skip(self, reason: str, index: int) -> None:
        self.skipped_count += 1
        if len(self.skipped) < MOST_SKIPS_LISTED:
            self.skipped.append(Skip(index, reason))


def add_to_mailbox(service: Service, name: str, upload: Upload, rules: LabelRules) -> Receipt:
    name = names.new_user_name(name)
    with service.db.reading() as tx:
        user = find_user(tx, name)
    space = upload.space_for(name, user.space if user else None)

    def save(batch: list[Incoming]) -> storing.Stored:
        nonlocal user
        if user is None:  # only now, so that an upload without mail creates nobody
            user = find_or_create_user(service, name, space)
            upload.space_for(name, user.space)
        return storing.into_mailbox(service, user, batch, rules)

    batches = upload.batches(service.settings)
    return _ingest(([_content(service, entry, rules) for entry in b] for b in batches), save)


def add_to_corpus(service: Service, name: str, upload: Upload, rules: LabelRules) -> Receipt:
    names.plain_name(name, "corpus")
    with service.db.reading() as tx:
        corpus = corpora.named(tx, name)
    space = upload.space_for(name, corpus.space if corpus else None)

    def labelled(content: Incoming | Unreadable, source: str) -> Incoming | Unreadable:
        if isinstance(content, Unreadable):
            return content
        document = content.document
        is_our_filing = Seen.OUR_MARK in rules.seen(content)
        document.label = rules.stated(document) if is_our_filing else rules.label_of(document)
        return content if document.label else NO_LABEL.at(source)

    def save(batch: list[Incoming]) -> storing.Stored:
        nonlocal corpus
        with service.db.writing() as tx:
            locks.take(tx, "corpora")
            found = corpora.named(tx, name)
            if corpus and not found:
                raise NotFound(f"The corpus {name!r} has just been deleted.")
            corpus = found or corpora.add(tx, name, space)
            upload.space_for(name, corpus.space)
            return storing.into_corpus(tx, corpus, [mail.document for mail in batch])

    batches = (
        [labelled(_content(service, entry, rules), entry.source) for entry in batch]
        for batch in upload.batches(service.settings)
    )
    receipt = _ingest(batches, save)
    audit("corpus.filled", corpus=name, added=receipt.added, relabelled=receipt.relabelled)
    return receipt


def _content(service: Service, entry: Entry, rules: LabelRules) -> Incoming | Unreadable:
    if isinstance(entry.content, Unreadable):
        return entry.content
    return Incoming(entry.content, entry.raw, service.settings.authserv_ids, rules.dmarc_failed)


def _ingest(
    batches: Iterable[Contents], save: Callable[[list[Incoming]], storing.Stored]
) -> Receipt:
    receipt, seen = Receipt(), 0
    try:
        for contents in batches:
            for index, content in enumerate(contents, seen):
                if isinstance(content, Unreadable):
                    receipt.skip(content.reason, index)
            seen += len(contents)
            if documents := [content for content in contents if isinstance(content, Incoming)]:
                stored = save(documents)
                receipt.added += stored.added
                receipt.duplicates += len(documents) - stored.added
                receipt.relabelled += stored.relabelled
                receipt.label_withheld += stored.withheld
        if seen == receipt.skipped_count:
            cause = receipt.skipped[0].reason if seen else "the upload is empty"
            raise NothingReadable(f"No message could be added: {cause}.")
    except Problem as problem:
        if seen:
            problem.facts |= asdict(receipt)  # what was stored before the failure stays
        raise
    return receipt
