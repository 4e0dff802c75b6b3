"""The settings of servers and workers. Each is read from the environment as MAILTAILOR_<NAME>."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from mailtailor.data_folder import data_folder
from mailtailor.errors import Invalid
from mailtailor.features.reading import ReadingLimits
from mailtailor.mail.containers import ContainerLimits

HamLoss = Annotated[float, Field(ge=0.0001, le=0.2)]
Size = Annotated[ByteSize, Field(gt=0)]


def _hosts(given: str | Iterable[str]) -> list[str]:
    hosts = given.replace(",", " ").split() if isinstance(given, str) else given
    return [host.lower() for host in hosts]


Hosts = Annotated[frozenset[str], NoDecode, BeforeValidator(_hosts)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MAILTAILOR_", env_ignore_empty=True)

    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(default_factory=data_folder)
    api_key: SecretStr | None = None
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    api_key_file: Path | None = None
    database_url_file: Path | None = None
    broker_url_file: Path | None = None
    database_timeout_seconds: Annotated[int, Field(ge=1, le=86_400)] = 60
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    starter: bool = True
    max_ham_lost: HamLoss = 0.005
    authserv_ids: Hosts = frozenset()
    watch_only: bool = False
    user_domains: Hosts = frozenset()
    pooling: bool = True
    auto_train: bool = True
    quiet_seconds: NonNegativeFloat = 60
    retrain_seconds: NonNegativeFloat = 3600
    retrain_share: Annotated[float, Field(ge=0, le=1)] = 0.05
    workers: NonNegativeInt = 1
    lease_seconds: PositiveFloat = 30
    drain_seconds: PositiveInt = 25
    cached_models: PositiveInt = 256

    max_message_size: Size = ByteSize(ContainerLimits().message_bytes)
    max_upload_size: Size = ByteSize(8 * 2**30)
    max_expanded_size: Size = ByteSize(ContainerLimits().expanded_bytes)
    max_archive_entries: PositiveInt = ContainerLimits().entries
    max_json_size: Size = ByteSize(32 * 2**20)
    max_mime_depth: PositiveInt = ReadingLimits().mime_depth
    max_text_size: Size = ByteSize(ReadingLimits().text_bytes)
    max_features_per_message: PositiveInt = ReadingLimits().features
    max_features_per_row: PositiveInt | None = None
    max_messages_per_user: PositiveInt = 500_000
    max_size_per_user: Size = ByteSize(2**30)
    max_messages_per_classify: PositiveInt = 100_000
    max_queued_jobs: PositiveInt = 1000
    max_connections: PositiveInt = 1000
    client_timeout_seconds: PositiveFloat = 30

    keep_models: PositiveInt = 5
    keep_jobs_days: PositiveFloat = 30
    keep_messages: PositiveInt | None = None
    keep_messages_days: PositiveFloat | None = None
    keep_delivered_messages: PositiveInt = 5000
    keep_deliveries: PositiveInt = 100_000
    keep_deliveries_days: Annotated[float, Field(gt=0, le=36_600)] = 366

    @model_validator(mode="after")
    def _read_secret_files(self) -> Self:
        for name in ("api_key", "database_url", "broker_url"):
            if (file := getattr(self, f"{name}_file")) and not getattr(self, name):
                if not (secret := file.read_text().strip()):
                    raise Invalid(f"MAILTAILOR_{name.upper()}_FILE names an empty file: {file}.")
                setattr(self, name, SecretStr(secret))
        return self

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data_dir / 'mailtailor.db'}"

    @property
    def broker(self) -> str | None:
        return self.broker_url.get_secret_value() if self.broker_url else None

    @property
    def max_body_size(self) -> int:
        return max(self.max_upload_size, self.max_message_size, self.max_json_size)

    @property
    def container_limits(self) -> ContainerLimits:
        return ContainerLimits(
            message_bytes=self.max_message_size,
            expanded_bytes=self.max_expanded_size,
            entries=self.max_archive_entries,
        )

    @cached_property
    def reading_limits(self) -> ReadingLimits:
        return ReadingLimits(
            mime_depth=self.max_mime_depth,
            text_bytes=self.max_text_size,
            features=self.max_features_per_message,
        )
