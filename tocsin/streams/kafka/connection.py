"""One reading of the Kafka settings, for both clients."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from kafka import errors

from tocsin.errors import InputError, UnavailableError
from tocsin.settings import Settings

_REFUSALS = (errors.AuthorizationError, errors.InvalidReplicationFactorError, errors.PolicyViolationError)
_TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)


class Connection:
    def __init__(self, settings: Settings) -> None:
        if not settings.kafka:
            raise InputError("This needs a cluster. Set TOCSIN_KAFKA and TOCSIN_REDIS, or use `tocsin run`.")
        if bool(settings.kafka_username) != bool(settings.kafka_password):
            raise InputError("Set both TOCSIN_KAFKA_USERNAME and TOCSIN_KAFKA_PASSWORD, or neither.")
        self.settings = settings
        self.servers = [server.strip().removeprefix("kafka://") for server in settings.kafka.split(",")]
        self.place = f"Kafka at {','.join(self.servers)}"
        self.password = settings.kafka_password.get_secret_value() if settings.kafka_password else None

    def topic(self, name: str) -> str:
        return f"{self.settings.kafka_prefix}.{name}"

    def group(self, name: str) -> str:
        return f"{self.settings.kafka_prefix}-{name}"

    @cached_property
    def tls(self) -> ssl.SSLContext | None:
        """Naming a certificate turns TLS on."""
        settings = self.settings
        if not (settings.kafka_tls or settings.kafka_ca_file or settings.kafka_cert_file):
            return None
        try:
            context = ssl.create_default_context(cafile=settings.kafka_ca_file)
            if settings.kafka_cert_file:
                context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file, password="")
        except ssl.SSLError as error:
            raise InputError(f"The TOCSIN_KAFKA_*_FILE settings must name unencrypted PEM files ({error}).") from None
        return context

    def options(self) -> dict[str, Any]:
        protocols = ("SASL_PLAINTEXT", "SASL_SSL") if self.password else ("PLAINTEXT", "SSL")
        return {
            "bootstrap_servers": self.servers,
            "client_id": "tocsin",
            "security_protocol": protocols[self.tls is not None],
            "ssl_context": self.tls,
            "sasl_mechanism": self.settings.kafka_sasl_mechanism if self.password else None,
            "sasl_plain_username": self.settings.kafka_username,
            "sasl_plain_password": self.password,
            "bootstrap_timeout_ms": 5000,
            "request_timeout_ms": 10_000,
            "reconnect_backoff_max_ms": 1000,
        }

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Turn the client's errors into one message."""
        try:
            yield
        except errors.SaslAuthenticationFailedError:
            raise InputError(f"{self.place} refused the login. Check the TOCSIN_KAFKA_* settings.") from None
        except _TOO_LARGE:
            raise InputError(f"{self.place} refused a record as too large. Run `tocsin doctor`.") from None
        except _REFUSALS as error:
            raise InputError(
                f"{self.place} refused a request ({type(error).__name__}). Check TOCSIN_KAFKA_REPLICAS, and that this "
                f"user may use the topics and groups named {self.settings.kafka_prefix}*."
            ) from None
        except (errors.KafkaError, OSError) as error:
            raise UnavailableError(
                f"{self.place} is unreachable ({type(error).__name__}). Check that the broker is running, and "
                "TOCSIN_KAFKA with its TLS and SASL settings."
            ) from None
