"""Adding mail to a mailbox or a corpus. Each batch is committed, and a repeat adds nothing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field

from mailtailor.errors import Invalid, NotFound, Problem
from mailtailor.filtering import filing, names, people
from mailtailor.filtering.labelling import Labelling
from mailtailor.filtering.service import Service
from mailtailor.filtering.uploads import Upload
from mailtailor.logs import audit
from mailtailor.mail.document import Document, Unreadable
from mailtailor.stamping import is_stamped_as_spam
from mailtailor.store import corpora, locks

MOST_SKIPS_LISTED = 10_000
NO_LABEL = Unreadable("it has no label, and a corpus needs spam or ham as the label")

Contents = list[Document | Unreadable]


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

    def skip(self, reason: str, index: int) -> None:
        self.skipped_count += 1
        if len(self.skipped) < MOST_SKIPS_LISTED:
            self.skipped.append(Skip(index, reason))


def add_to_mailbox(service: Service, name: str, upload: Upload, labelling: Labelling) -> Receipt:
    name = names.new_user_name(name)
    with service.db.reading() as tx:
        user = people.find(tx, name)
    space = upload.space_for(name, user.space if user else None)

    def save(batch: list[Document]) -> filing.Filed:
        nonlocal user
        if user is None:  # only now, so that an upload without mail creates nobody
            user = people.find_or_create(service, name, space)
            upload.space_for(name, user.space)
        return filing.into_mailbox(service, user, batch, labelling)

    return _ingest(_contents(service, upload, labelling), save)


def add_to_corpus(service: Service, name: str, upload: Upload, labelling: Labelling) -> Receipt:
    names.plain_name(name, "corpus")
    with service.db.reading() as tx:
        corpus = corpora.named(tx, name)
    space = upload.space_for(name, corpus.space if corpus else None)

    def labelled(content: Document | Unreadable) -> Document | Unreadable:
        if isinstance(content, Unreadable):
            return content
        content.label = labelling.label_of(content)
        return content if content.label else NO_LABEL

    def save(batch: list[Document]) -> filing.Filed:
        nonlocal corpus
        with service.db.writing() as tx:
            locks.take(tx, "corpora")
            found = corpora.named(tx, name)
            if corpus and not found:
                raise NotFound(f"The corpus {name!r} has just been deleted.")
            corpus = found or corpora.add(tx, name, space)
            upload.space_for(name, corpus.space)
            return filing.into_corpus(tx, corpus, batch)

    batches = _contents(service, upload, labelling)
    receipt = _ingest((list(map(labelled, batch)) for batch in batches), save)
    audit("corpus.filled", corpus=name, added=receipt.added, relabelled=receipt.relabelled)
    return receipt


def _contents(service: Service, upload: Upload, labelling: Labelling) -> Iterator[Contents]:
    for batch in upload.batches(service.settings):
        for content, raw in batch:
            if isinstance(content, Document) and labelling.folder_of(content):
                content.called_spam = is_stamped_as_spam(raw)
        yield [entry.content for entry in batch]


def _ingest(batches: Iterable[Contents], save: Callable[[list[Document]], filing.Filed]) -> Receipt:
    receipt, seen = Receipt(), 0
    try:
        for contents in batches:
            for index, content in enumerate(contents, seen):
                if isinstance(content, Unreadable):
                    receipt.skip(content.reason, index)
            seen += len(contents)
            if documents := [content for content in contents if isinstance(content, Document)]:
                filed = save(documents)
                receipt.added += filed.added
                receipt.duplicates += len(documents) - filed.added
                receipt.relabelled += filed.relabelled
        if seen == receipt.skipped_count:
            cause = receipt.skipped[0].reason if seen else "the upload is empty"
            raise Invalid(f"No message could be added: {cause}.")
    except Problem as problem:
        if seen:
            problem.facts |= asdict(receipt)  # what was stored before the failure stays
        raise
    return receipt
