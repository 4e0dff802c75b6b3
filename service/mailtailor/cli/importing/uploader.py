"""Sending mail to one user or corpus, in batches that each hold one folder's messages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Literal

from mailtailor.cli.client import Client, Refused, path
from mailtailor.cli.importing.report import Counts, ImportReport, Origin
from mailtailor.errors import NothingReadable
from mailtailor.mail.containers import ContainerLimits, RawMessage, Skipped, write_mbox
from mailtailor.mail.folders import FolderLabels

BATCH_MESSAGES = 1000
BATCH_BYTES = 8 * 2**20

StatedLabel = Literal["spam", "ham", "none"]


@dataclass(frozen=True)
class Plan:
    """How to import, as the options say."""

    label: StatedLabel | None
    folders: FolderLabels
    space: str | None
    limits: ContainerLimits


class Uploader:
    def __init__(
        self,
        client: Client,
        name: str,
        plan: Plan,
        report: ImportReport,
        *,
        is_corpus: bool = False,
    ) -> None:
        self.name = name
        self.plan = plan
        self.report = report
        route = path("corpora", name, "messages") if is_corpus else path("users", name, "mailbox")
        self.address = client.url.rstrip("/") + route
        self._client = client
        self._route = route
        self.is_corpus = is_corpus
        # Several batches fill at once, since a Takeout file mixes its folders.
        self._batches: dict[tuple[str | None, FolderLabels], list[RawMessage]] = {}
        self._messages = self._bytes = 0

    def add(self, item: RawMessage | Skipped, labels: FolderLabels | None = None) -> None:
        if isinstance(item, Skipped):
            self.report.skip(item)
            return
        self._batches.setdefault((item.folder, labels or self.plan.folders), []).append(item)
        self._messages += 1
        self._bytes += len(item.data)
        if self._messages >= BATCH_MESSAGES or self._bytes >= BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        """Once this returns, the server has stored or refused all that was added."""
        batches, self._batches = self._batches, {}
        self._messages = self._bytes = 0
        for (folder, labels), messages in batches.items():
            self._send(messages, folder, labels)

    def create_user(self) -> None:
        """An upload without mail creates nobody."""
        self._client.call("PUT", path("users", self.name), json={})

    def send_rows(self, blocks: Iterable[bytes], source: str) -> None:
        """An svmlight file goes in one request, so that the server can name lines."""
        receipt = self._post(blocks, "text/x-svmlight", {})
        for skip in receipt["skipped"]:
            self.report.skip(Skipped(skip["reason"], source))
        self.report.skip_unlisted(receipt["skipped_count"] - len(receipt["skipped"]))
        self._count(receipt, None, None)

    def _send(
        self, messages: Sequence[RawMessage], folder: str | None, labels: FolderLabels
    ) -> None:
        query = {
            "folder": folder,
            "folder_labels": labels.enabled,
            "spam_folder": labels.spam,
            "ham_folder": labels.ham,
            "sent_folder": labels.sent,
        }
        try:
            # As a file: httpx would copy bytes, and keep them until the next garbage collection.
            with BytesIO(write_mbox(message.data for message in messages)) as mbox:
                receipt = self._post(mbox, "application/mbox", query)
        except Refused as refusal:
            if refusal.status != 413:
                raise
            # The server, or a proxy in front of it, takes less at a time.
            if half := len(messages) // 2:
                self._send(messages[:half], folder, labels)
                self._send(messages[half:], folder, labels)
            else:
                self.report.skip(Skipped(str(refusal), messages[0].source))
            return
        for skip in receipt["skipped"]:
            reason = skip["reason"].removeprefix(f"message {skip['index'] + 1}: ")
            self.report.skip(Skipped(reason, messages[skip["index"]].source))
        self._count(receipt, folder, labels.label(folder))

    def _post(self, body: Iterable[bytes], media_type: str, query: dict[str, Any]) -> Any:
        query |= {"label": self.plan.label, "space": self.plan.space}
        headers = {"Content-Type": media_type}
        try:
            return self._client.call(
                "POST", self._route, params=query, content=body, headers=headers
            )
        except Refused as refusal:
            # A batch of nothing but unreadable messages is no reason to stop.
            if (
                refusal.problem.get("type") == NothingReadable.type()
                and "skipped" in refusal.problem
            ):
                return refusal.problem
            raise

    def _count(self, receipt: dict[str, Any], folder: str | None, meaning: str | None) -> None:
        label = None if self.plan.label == "none" else self.plan.label or meaning
        withheld = Counts(**receipt["label_withheld"])
        added, known = (
            receipt["added"] - withheld.added,
            receipt["duplicates"] - withheld.duplicates,
        )
        labelled = Counts(added, known, min(receipt["relabelled"], known))
        withheld.relabelled = receipt["relabelled"] - labelled.relabelled
        self.report.count(Origin(self.name, folder, label), labelled)
        self.report.count(Origin(self.name, folder, None), withheld)
