"""What an import has added, known already and skipped."""

from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from mailtailor.cli.output import note, print_json, print_table, say
from mailtailor.mail.containers import Skipped

MOST_SKIPS_LISTED = 10_000
REASONS_SHOWN = 20
PLACES_SHOWN = 10  # for each reason


class Origin(NamedTuple):
    name: str  # of the user or corpus
    folder: str | None
    label: str | None  # that the folder or --label gave these messages


@dataclass
class Counts:
    added: int = 0
    duplicates: int = 0
    relabelled: int = 0

    def add(self, other: "Counts") -> None:
        self.added += other.added
        self.duplicates += other.duplicates
        self.relabelled += other.relabelled


@dataclass
class ImportReport:
    total: Counts = field(default_factory=Counts)
    folders: dict[Origin, Counts] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    skipped_count: int = 0
    faults: int = 0  # skips that were not on purpose

    @property
    def stored(self) -> int:
        return self.total.added + self.total.duplicates

    def count(self, origin: Origin, counts: Counts) -> None:
        if counts.added or counts.duplicates:
            self.folders.setdefault(origin, Counts()).add(counts)
            self.total.add(counts)

    def skip(self, skipped: Skipped) -> None:
        self.skipped_count += 1
        self.faults += not skipped.on_purpose
        # Thousands of chats must not crowd out the news that a file broke off.
        if (self.skipped_count if skipped.on_purpose else self.faults) <= MOST_SKIPS_LISTED:
            self.skipped.append(skipped)

    def skip_unlisted(self, count: int) -> None:
        self.skipped_count += count
        self.faults += count

    def print_as_json(self) -> None:
        print_json(
            asdict(self.total)
            | {
                "skipped": [{"source": s.source, "reason": s.reason} for s in self.skipped],
                "skipped_count": self.skipped_count,
                "folders": [origin._asdict() | asdict(n) for origin, n in self.folders.items()],
            }
        )

    def print_as_text(self) -> None:
        if len(self.folders) > 1 or any(origin.label for origin in self.folders):
            rows = [(*origin, n.added, n.duplicates) for origin, n in self.folders.items()]
            print_table(("Into", "Folder", "Label", "Added", "Known"), rows)
        self._print_skips()
        total = self.total
        relabelled = f" ({total.relabelled:,} relabelled)" if total.relabelled else ""
        say(
            f"Added {total.added:,}, already known {total.duplicates:,}{relabelled}, "
            f"skipped {self.skipped_count:,}."
        )

    def _print_skips(self) -> None:
        """A line for each fault, up to a screenful. What was skipped on purpose is summed up."""
        by_reason: dict[str, list[Skipped]] = {}
        for skipped in self.skipped:
            by_reason.setdefault(skipped.reason, []).append(skipped)
        for reason, skips in list(by_reason.items())[:REASONS_SHOWN]:
            shown = skips[: 1 if skips[0].on_purpose else PLACES_SHOWN]
            for skipped in shown:
                note(f"Skipped {skipped.source}: {reason}")
            if more := len(skips) - len(shown):
                note(f"Skipped {more:,} more for the same reason; --json lists them.")
        if len(by_reason) > REASONS_SHOWN:
            note(f"There are {len(by_reason) - REASONS_SHOWN:,} more reasons; --json lists them.")
