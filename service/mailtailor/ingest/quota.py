"""How much one user may keep: in messages, and in bytes of their features."""

from collections.abc import Mapping
from itertools import accumulate, islice

from mailtailor.errors import Invalid
from mailtailor.settings import Settings
from mailtailor.store.documents import Row
from mailtailor.store.users import User


def require_room(settings: Settings, user: User, more_messages: int, more_bytes: int) -> None:
    """What adds nothing always passes, so a full mailbox can still be labelled."""
    most = settings.max_messages_per_user
    if more_messages and user.message_count + more_messages > most:
        raise Invalid(
            f"{user.name!r} may keep {most:,} messages. "
            "Delete some, or raise MAILTAILOR_MAX_MESSAGES_PER_USER."
        )
    most = settings.max_size_per_user
    if more_bytes > 0 and user.feature_bytes + more_bytes > most:
        raise Invalid(
            f"{user.name!r} may keep {most:,} bytes of features. "
            "Delete some messages, or raise MAILTAILOR_MAX_SIZE_PER_USER."
        )


def fitting(settings: Settings, user: User, rows: Mapping[str, Row]) -> dict[str, Row]:
    """The first of these new rows, as far as there is room."""
    sizes = accumulate(len(row["words"]) for row in rows.values())
    by_size = sum(user.feature_bytes + size <= settings.max_size_per_user for size in sizes)
    by_count = max(settings.max_messages_per_user - user.message_count, 0)
    return dict(islice(rows.items(), min(by_size, by_count)))
