"""Text, identifiers and coordinates from the values that tables hold."""

import math
import re
import unicodedata
from decimal import Decimal
from uuid import UUID

from tocsin.errors import InputError, RowError

MAX_FIELD_CHARS = 1000
"""Of an id, a name or a place. More is ignored, so that no field can make a post too large to pass on."""

# How pandas, R, SQL dumps and spreadsheets write a missing value.
MISSING = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d+")
_DEGREES = re.compile(r"([-+]?\d+\.?\d*)\s*°?\s*([NSEW]?)")


def shown(value: object) -> str:
    """A value as a message quotes it. Never for a file of posts, whose columns may have slipped."""
    text = str(value)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def as_text(value: object, column: str) -> str:
    """The value as written, or "" where there is none."""
    if isinstance(value, str):
        return value.strip() if value.isascii() else _SURROGATE.sub("\ufffd", value).strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, int | float | Decimal | UUID):
        return str(value)
    if isinstance(value, bytes):
        return as_text(value.decode(errors="backslashreplace"), column)
    raise RowError("wrong type of value", f"{column} must be text. Pass --column {column}=NAME to use another field")


def as_optional(value: object, column: str) -> str | None:
    if value is None:
        return None
    text = as_text(value, column)
    return None if text in MISSING else text[:MAX_FIELD_CHARS]


def as_identifier(value: object, column: str) -> str | None:
    text = as_optional(value, column)
    if text and _ROUNDED.fullmatch(text):
        raise InputError(
            f"the {column} {text} is a long number that was rounded, so different ones now look the same. "
            f"Export that column as text, or pass --column {column}= to do without it."
        )
    # pandas turns whole numbers into 55.0 once their column has a gap.
    return text[:-2] if text and text.endswith(".0") and text[:-2].isdigit() else text


def _degrees(text: str, hemispheres: str) -> float:
    text = unicodedata.normalize("NFKC", text).replace(",", ".").replace("\u2212", "-")
    try:
        return float(text)
    except ValueError:
        if (match := _DEGREES.fullmatch(text)) and match[2] in hemispheres:
            return -abs(float(match[1])) if match[2] == hemispheres[1] else float(match[1])
        raise RowError("bad coordinates", "write them in decimal degrees, like 36.2") from None


def as_point(lat: object, lon: object) -> tuple[float, float] | None:
    lat_text, lon_text = as_optional(lat, "lat"), as_optional(lon, "lon")
    if lat_text is None and lon_text is None:
        return None
    if lat_text is None or lon_text is None:
        raise RowError("bad coordinates", "give both lat and lon, or neither")
    point = _degrees(lat_text, "NS"), _degrees(lon_text, "EW")
    if not (abs(point[0]) <= 90 and abs(point[1]) <= 180):
        swapped = abs(point[0]) <= 180 and abs(point[1]) <= 90
        hint = ". If the two are swapped, pass --column lat=NAME --column lon=NAME" if swapped else ""
        raise RowError("bad coordinates", f"lat must be within ±90 and lon within ±180{hint}")
    return point
