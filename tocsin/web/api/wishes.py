"""A subscription as a client writes it, and its area as the client gets it back."""

import json
from typing import Annotated, Any, Literal

import msgspec
from pydantic import Field

from tocsin.alerts.delivery import areas
from tocsin.alerts.delivery import subscription as stored
from tocsin.alerts.incident import Severity
from tocsin.geo.zones import Shape, parse_geojson
from tocsin.web.api.shapes import Body

Km = Annotated[float, Field(gt=0, le=areas.MAX_RADIUS_KM)]
GeoJson = Annotated[dict[str, Any], Field(description="A geometry, a feature or a collection.")]


def _shape(geojson: dict[str, Any]) -> Shape:
    return parse_geojson(json.dumps(geojson).encode(), "The area", areas.MAX_GEOJSON_MB)


class Everywhere(Body):
    type: Literal["everywhere"]

    def checked(self) -> areas.Area:
        return areas.Everywhere()


class Countries(Body):
    type: Literal["countries"]
    codes: list[str] = Field(min_length=1, max_length=300, examples=[["SY", "IQ"]])

    def checked(self) -> areas.Area:
        return areas.countries(self.codes)


class Circle(Body):
    type: Literal["circle"]
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    radius_km: Km
    place: str = Field("", max_length=200)

    def checked(self) -> areas.Area:
        return areas.circle(self.lat, self.lon, self.radius_km, self.place)


class Polygons(Body):
    type: Literal["polygons"]
    geojson: GeoJson

    def checked(self) -> areas.Area:
        return areas.polygons(_shape(self.geojson), "The area")


class Route(Body):
    type: Literal["route"]
    geojson: GeoJson
    buffer_km: Km

    def checked(self) -> areas.Area:
        return areas.route(_shape(self.geojson), "The area", self.buffer_km)


Area = Annotated[Everywhere | Countries | Circle | Polygons | Route, Field(discriminator="type")]


def written(area: object) -> object:
    """A stored area, in the form in which it was given."""
    fields = msgspec.to_builtins(area)
    return fields | {"geojson": json.loads(fields["geojson"])} if "geojson" in fields else fields


class Webhook(Body):
    type: Literal["webhook"]
    url: str = Field(max_length=2000)
    secret: str = Field("", max_length=200)
    """Signs the messages. One is made if none is given."""
    cap: bool = False
    """Send CAP 1.2 rather than JSON."""


class Email(Body):
    type: Literal["email"]
    address: str = Field(max_length=2000)


class Apprise(Body):
    type: Literal["apprise"]
    url: str = Field(max_length=2000)


class Digest(Body):
    hour: int = Field(ge=0, le=23)
    timezone: str = Field("UTC", max_length=100)


class Wish(Body):
    channel: Webhook | Email | Apprise = Field(discriminator="type")
    name: str = Field("", max_length=80)
    area: Area = Everywhere(type="everywhere")
    signals: list[str] = Field([], max_length=100)
    """Signals, or `reports` and `warnings` for all of a kind. Empty for all."""
    severity: Severity = Severity.LOW
    """The least."""
    feed_alerts: bool = True
    digest: Digest | None = None
    """One message a day, in place of one for each change."""

    def checked(self) -> stored.Wish:
        wish = msgspec.convert(self.model_dump(exclude={"area"}), stored.Wish)
        return msgspec.structs.replace(wish, area=self.area.checked())
