"""What every use case works with."""

from mailtailor.backlog import Backlog
from mailtailor.cache import Cache
from mailtailor.settings import Settings
from mailtailor.siblings import Siblings
from mailtailor.store.database import Database
from mailtailor.store.memo import Memo


class Service:
    def __init__(self, settings: Settings) -> None:
        if not settings.database_url:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.db = Database(settings.database, settings.database_timeout_seconds)
        self.memo = Memo(self.db, settings.cached_models)
        self.models = Cache(settings.cached_models)
        self.address_books = Cache(settings.cached_models)
        self.backlog = Backlog(self)  # of deliveries
        self.key_uses = Backlog(self)  # apart, or every request would wait for its key's
        self.siblings = Siblings()
