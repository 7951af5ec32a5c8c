"""`subscriptions`: from what an operator types to a subscription."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tocsin.alerts.delivery import areas
from tocsin.alerts.delivery.desk import Desk
from tocsin.alerts.delivery.settings import load_delivery_settings
from tocsin.alerts.delivery.subscription import Channel, Daily, Email, Service, Webhook
from tocsin.app import parts
from tocsin.errors import InputError
from tocsin.geo.zones import country_codes, read_geojson
from tocsin.records import Basis, Clues, Location, Unplaced
from tocsin.settings import Settings

_RADIUS_KM = 25
_BUFFER_KM = 10
_LONGEST_SECRET = 10_000


@contextmanager
def open_desk(settings: Settings) -> Iterator[Desk]:
    delivery = load_delivery_settings()
    with parts.store(settings) as store:
        yield Desk(store, delivery, settings.report_signals + settings.warning_signals)


def split(values: list[str] | None) -> tuple[str, ...]:
    """An option may be repeated, or hold a list."""
    return tuple(dict.fromkeys(part.strip() for value in values or () for part in value.split(",")))


def _elsewhere(town: Location, name: str) -> bool:
    """Fame can outweigh the country that was named. An American town is exempt: Georgia and CA are states too."""
    try:
        return town.country not in (*country_codes([name.rpartition(",")[2]]), "US")
    except KeyError:
        return False


def around_town(name: str, radius_km: float, settings: Settings) -> areas.Circle:
    offline = settings.model_copy(update={"location_order": (Basis.PROFILE,), "nominatim_url": None})
    town = parts.locator(offline, parts.area(settings)).locate("", Clues(profile=name))
    if isinstance(town, Location) and not _elsewhere(town, name):
        return areas.circle(town.lat, town.lon, radius_km, ", ".join(filter(None, (town.place, town.country))))
    if town is Unplaced.TOO_COARSE:
        raise InputError(f'"{name}" names a country or a province, but no town in it. Use --country or --polygon.')
    raise InputError(f'"{name}" is not one known town. Add its country, as in "Tripoli, Lebanon", or use --point.')


@dataclass(frozen=True)
class Where:
    place: str | None
    point: str | None
    polygon: Path | None
    route: Path | None
    countries: tuple[str, ...]
    radius_km: float | None
    buffer_km: float | None

    def area(self, settings: Settings) -> areas.Area:
        given = self.place, self.point, self.polygon, self.route, self.countries or None
        if sum(one is not None for one in given) > 1:
            raise InputError("Give one of --place, --point, --polygon, --route and --country to a subscription.")
        if self.radius_km is not None and self.place is None and self.point is None:
            raise InputError("--radius-km needs --place or --point.")
        if self.buffer_km is not None and not self.route:
            raise InputError("--buffer-km needs --route.")
        radius_km = _RADIUS_KM if self.radius_km is None else self.radius_km
        if self.place is not None:
            return around_town(self.place, radius_km, settings)
        if self.point is not None:
            try:
                lat, lon = map(float, self.point.split(","))
            except ValueError:
                raise InputError(f'--point "{self.point}" must look like 36.2,37.16: latitude, longitude.') from None
            return areas.circle(lat, lon, radius_km)
        if self.polygon:
            return areas.polygons(read_geojson(self.polygon, areas.MAX_GEOJSON_MB), str(self.polygon))
        if self.route:
            buffer_km = _BUFFER_KM if self.buffer_km is None else self.buffer_km
            return areas.route(read_geojson(self.route, areas.MAX_GEOJSON_MB), str(self.route), buffer_km)
        return areas.countries(self.countries) if self.countries else areas.Everywhere()


def _revealed(value: str, option: str) -> str:
    """`env:NAME` and `file:PATH` keep a secret out of the shell's history and the list of processes."""
    source, _, name = value.partition(":")
    if source == "env":
        value = os.environ.get(name, "")
    elif source == "file":
        with Path(os.path.expanduser(name)).open(encoding="utf-8-sig", errors="replace") as file:  # noqa: PTH111
            value = file.read(_LONGEST_SECRET)
    if not value.strip():
        raise InputError(f"{option} is empty, or names a variable or a file that is. Give it a value.")
    return value.strip()


def channel(
    webhook: str | None, cap: str | None, email: str | None, apprise: str | None, secret: str | None
) -> Channel:
    given = {"--webhook": webhook, "--cap": cap, "--email": email, "--apprise": apprise}
    targets = [_revealed(value, option) for option, value in given.items() if value is not None]
    if len(targets) != 1:
        raise InputError("Say where notifications go with one of --webhook, --cap, --email and --apprise.")
    if webhook or cap:
        return Webhook(targets[0], "" if secret is None else _revealed(secret, "--secret"), cap=bool(cap))
    if secret is not None:
        raise InputError("--secret signs webhooks. Leave it out for e-mail and chat.")
    return Email(targets[0]) if email else Service(targets[0])


def daily(hour: int | None, timezone: str | None) -> Daily | None:
    if hour is None and timezone:
        raise InputError("--timezone needs --digest HOUR.")
    return None if hour is None else Daily(hour, timezone or "UTC")
