"""Configuration, from `TOCSIN_*` environment variables and the options that override them."""

from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tocsin.errors import InputError
from tocsin.records import Basis, Device


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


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
    batch_size: int = Field(default=4096, ge=1, le=100_000)


def load_settings(**options: Any) -> Settings:
    """An option that is None was not given."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        source = f"--{name.replace('_', '-')}" if options.get(name) is not None else f"TOCSIN_{name.upper()}"
        raise InputError(f"{source} is not valid. {problem['msg']}.") from None
