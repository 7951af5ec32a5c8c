"""How notifications leave, and where those that were set up through the API may go."""

from typing import Annotated

from pydantic import BeforeValidator, Field, IPvAnyNetwork, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tocsin.errors import InputError

_COMMAS = BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value)


class DeliverySettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOCSIN_", env_ignore_empty=True, frozen=True)

    smtp_url: SecretStr | None = None
    send_timeout_s: float = Field(default=15, gt=0, le=120)
    cap_sender: str = Field(default="tocsin", pattern=r"^[A-Za-z0-9@._:/-]+$")
    api_allow_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _COMMAS] = ()
    api_allow_services: Annotated[tuple[str, ...], NoDecode, _COMMAS] = ()


def load_delivery_settings() -> DeliverySettings:
    try:
        return DeliverySettings()
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"TOCSIN_{str(problem['loc'][0]).upper()} is not valid. {problem['msg']}.") from None
