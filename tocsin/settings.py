"""Configuration, from `TOCSIN_*` environment variables and the options that override them."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, FilePath, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tocsin.errors import InputError
from tocsin.records import Basis, Device

_SERVER = r"https?://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _origin(url: str) -> str:
    """As a browser writes it."""
    if not (match := re.fullmatch(rf"({_SERVER})/?", url.lower())):
        raise ValueError("Write it like https://tocsin.example.org, with no path")
    return match[1].removesuffix(":443" if match[1].startswith("https") else ":80")


def _tiles(url: str) -> str:
    if not re.match(rf"{_SERVER}/", url.replace("{s}.", "").lower()) or "{z}" not in url:
        raise ValueError("Write it like https://tiles.example.org/{z}/{x}/{y}.png")
    return url


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Signals = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
Budget = Annotated[float, Field(ge=0.01, le=1000)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOCSIN_", env_ignore_empty=True, frozen=True)

    data_dir: Folder = Field(default_factory=lambda: platformdirs.user_data_path("tocsin"))
    cache_dir: Folder = Field(default_factory=lambda: platformdirs.user_cache_path("tocsin"))
    redis: SecretStr | None = None
    hash_key: SecretStr | None = Field(default=None, min_length=16)
    cell_deg: float | None = None
    location_order: Annotated[tuple[Basis, ...], NoDecode, BeforeValidator(_split)] = tuple(Basis)
    model: str | None = None
    device: Device = Device.AUTO
    threads: int | None = Field(default=None, ge=1, le=1024)
    batch_size: int = Field(default=4096, ge=1, le=20_000)
    area: str | None = None
    nominatim_url: str | None = None
    seal_after_days: int = Field(default=90, ge=1)
    dead_letter_run: int = Field(default=20, ge=1)

    report_signals: Signals = ("violence", "airstrike")
    warning_signals: Signals = ("threat", "hate")
    report_budget: Budget = 2
    warning_budget: Budget = 1

    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8000, ge=0, le=65535)
    public_url: Annotated[str, AfterValidator(_origin)] | None = None
    admin_token: SecretStr | None = Field(default=None, min_length=16)
    tile_url: Annotated[str, AfterValidator(_tiles)] | None = None
    tile_attribution: str = ""

    metrics_port: int | None = Field(default=None, ge=1, le=65535)
    metrics_host: str = "127.0.0.1"
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    stall_s: float = Field(default=90, gt=0)

    kafka: str | None = None
    kafka_prefix: str = Field(default="tocsin", pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")
    kafka_partitions: int = Field(default=6, ge=1)
    kafka_replicas: int | None = Field(default=None, ge=1)
    kafka_session_s: int = Field(default=12, ge=1, le=60)
    kafka_tls: bool = False
    kafka_ca_file: FilePath | None = None
    kafka_cert_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    kafka_sasl_mechanism: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"] = "SCRAM-SHA-512"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None


def load_settings(**options: Any) -> Settings:
    """An option that is None was not given."""
    try:
        settings = Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        source = f"--{name.replace('_', '-')}" if options.get(name) is not None else f"TOCSIN_{name.upper()}"
        raise InputError(f"{source} is not valid. {problem['msg'].removeprefix('Value error, ')}.") from None
    if settings.kafka and not settings.redis:
        raise InputError("TOCSIN_KAFKA is set but TOCSIN_REDIS is not. A cluster needs both; unset it to run embedded.")
    if both := set(settings.report_signals) & set(settings.warning_signals):
        raise InputError(
            f'"{min(both)}" is in both TOCSIN_REPORT_SIGNALS and TOCSIN_WARNING_SIGNALS. Take it out of one of them.'
        )
    return settings
