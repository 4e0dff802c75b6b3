"""What every use case works with."""

from collections import OrderedDict
from threading import Lock

from mailtailor.filtering.learning.model import LinearModel
from mailtailor.settings import Settings
from mailtailor.store import models
from mailtailor.store.database import Database, Transaction
from mailtailor.store.memo import Memo


class Service:
    def __init__(self, settings: Settings) -> None:
        if not settings.database_url:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.db = Database(settings.database, settings.database_timeout_seconds)
        self.memo = Memo(self.db, settings.cached_models)
        self.models = ModelCache(settings.cached_models)


class ModelCache:
    """The models used last. A stored model never changes, so no entry goes stale."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[int, tuple[int, LinearModel]] = OrderedDict()
        self._lock = Lock()

    def get(self, tx: Transaction, model_id: int) -> tuple[int, LinearModel]:
        """The version and arrays of a model that has been committed."""
        with self._lock:
            if model_id in self._entries:
                self._entries.move_to_end(model_id)
                return self._entries[model_id]
        version = models.get(tx, model_id).version
        entry = version, LinearModel.from_bytes(models.arrays(tx, model_id))
        with self._lock:
            self._entries[model_id] = entry
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        return entry
