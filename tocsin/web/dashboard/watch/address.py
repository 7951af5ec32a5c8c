"""What the map page shows, as its URL holds it."""

from collections.abc import Awaitable, Mapping
from contextlib import suppress
from typing import Annotated, Literal, Protocol
from urllib.parse import urlencode

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from tocsin.alerts.incident import Kind
from tocsin.errors import InputError
from tocsin.web.dashboard.basemap.tiles import MAX_ZOOM
from tocsin.web.dashboard.canvas import MIN_ZOOM
from tocsin.web.service.maps import View
from tocsin.weeks import parse_week

Scope = Literal["open", "week", "all"]
Name = Annotated[str, Meta(max_length=80)]


class Address(Struct, frozen=True, omit_defaults=True):
    """What is None follows the data: the latest week, say."""

    signal: Name | None = None
    view: View = View.LEVEL
    week: Name | None = None
    queue: Scope | None = None
    kind: Kind | None = None
    alert: Name | None = None
    cell: Annotated[int, Meta(ge=1)] | None = None
    lat: Annotated[float, Meta(ge=-90, le=90)] | None = None
    lon: Annotated[float, Meta(ge=-720, le=720)] | None = None
    zoom: Annotated[int, Meta(ge=MIN_ZOOM, le=MAX_ZOOM)] | None = None

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> "Address":
        """A damaged link still opens the map, with those of its parts that make sense."""
        address = cls()
        for name in set(query).intersection(cls.__struct_fields__):
            with suppress(msgspec.ValidationError, InputError):
                text = parse_week(query[name]) if name == "week" else query[name]
                one = msgspec.convert({name: text}, cls, strict=False)
                address = replace(address, **{name: getattr(one, name)})
        return address

    @property
    def url(self) -> str:
        return f"/?{urlencode(msgspec.to_builtins(self))}".removesuffix("?")

    @property
    def position(self) -> tuple[float, float, int] | None:
        return None if self.lat is None or self.lon is None or self.zoom is None else (self.lat, self.lon, self.zoom)


class Go(Protocol):
    """Changes those fields of the page's address, and with it the page."""

    def __call__(self, **changes: object) -> Awaitable[None]: ...
