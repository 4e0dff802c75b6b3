"""Watch-only mode, in which verdicts are recorded and no mail is flagged."""

from mailtailor.errors import Conflict
from mailtailor.logs import audit
from mailtailor.service import Service
from mailtailor.store import site
from mailtailor.store.database import Transaction
from mailtailor.store.users import User


def is_watch_only(service: Service, tx: Transaction, user: User | None) -> bool:
    """A user's own choice comes first. For the site, the setting or the switch turns it on."""
    if user is not None and user.watch_only is not None:
        return user.watch_only
    return service.settings.watch_only or site.is_watch_only(tx)


def switch_site(service: Service, is_on: bool) -> None:
    """The switch cannot overrule the setting, so that whoever sets that can rely on it."""
    if service.settings.watch_only and not is_on:
        raise Conflict("MAILTAILOR_WATCH_ONLY keeps watch-only mode on. Remove it, and restart.")
    with service.db.writing() as tx:
        site.set_watch_only(tx, is_on)
    audit("site.switched", watch_only=is_on)
