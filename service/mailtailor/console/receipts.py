"""An upload's counts. They travel in the address, and so outlast a reload."""

from typing import Annotated, NamedTuple, Self

from fastapi import Depends, Query

from mailtailor.ingest.uploading import Receipt


class Counts(NamedTuple):
    added: int
    known: int
    relabelled: int
    skipped: int

    @classmethod
    def of(cls, receipt: Receipt) -> Self:
        return cls(receipt.added, receipt.duplicates, receipt.relabelled, receipt.skipped_count)

    def for_address(self) -> str:
        return "-".join(map(str, self))


async def _counts(
    receipt: Annotated[str | None, Query(pattern=r"^[0-9]{1,12}(-[0-9]{1,12}){3}$")] = None,
) -> Counts | None:
    return Counts(*map(int, receipt.split("-"))) if receipt else None


TheCounts = Annotated[Counts | None, Depends(_counts)]
