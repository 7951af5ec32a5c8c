"""The places that the operator configured for Telegram channels."""

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from tocsin.errors import InputError
from tocsin.streams.platforms.telegram import channel_name


class _HomeSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOCSIN_", env_ignore_empty=True)

    telegram_homes: dict[str, str] = {}


def load_homes() -> dict[str, str]:
    try:
        homes = _HomeSettings().telegram_homes
    except (SettingsError, ValidationError):
        raise InputError(
            'TOCSIN_TELEGRAM_HOMES is not valid. Write JSON such as {"-1001234567890": "Kharkiv, Ukraine"}.'
        ) from None
    return {channel_name(channel): place for channel, place in homes.items()}
