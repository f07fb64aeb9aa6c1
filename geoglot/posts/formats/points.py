"""Both coordinates in one cell or field."""

import re
import struct
from collections.abc import Sequence

from geoglot.posts.intake import Point
from geoglot.posts.values import degrees, is_missing

LAT_NAMES = ("lat", "latitude")
LON_NAMES = ("lon", "lng", "longitude", "long")

_MAX_CELL_LENGTH = 200
_NUMBER = r"([-+]?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
_PAIR = rf"{_NUMBER}[\s,;|]+{_NUMBER}"
_BARE_PAIR = re.compile(rf"[\s(\[]*{_PAIR}[\s)\]]*")
_WKT_POINT = re.compile(rf"(?:srid=4326;)?point ?z? ?\( *{_PAIR}[-\d. ]*\)")
# JSON, or the repr of a Python object, as pandas leaves it in a cell.
_GEOJSON_POSITION = re.compile(rf"""coordinates["']: *[(\[]{_PAIR}""")
_NAMED_LAT, _NAMED_LON = (
    re.compile(rf"""\b(?:{"|".join(names)})["']? *[:=] *["']?{_NUMBER}""")
    for names in (LAT_NAMES, LON_NAMES)
)
# Well-known binary, as in GeoParquet: the byte order, then type 1.
_WKB_POINTS = {b"\x01\x01\0\0\0": "<dd", b"\0\0\0\0\x01": ">dd"}


def point(lat_cell: object, lon_cell: object) -> Point | None:
    """None if both are missing. Raises ValueError if one is, or is not a number."""
    try:
        lat, lon = degrees(lat_cell), degrees(lon_cell)
        if lat is not None and lon is not None:
            return lat, lon
        if lat is None and lon is None:
            return None
    except ValueError:
        pass
    raise ValueError(f"latitude {lat_cell!r}, longitude {lon_cell!r}")


def stated_point(cell: object) -> Point | None:
    """The point in a cell that states its own order: WKT, WKB, GeoJSON or named numbers."""
    match cell:
        case {"coordinates": [lon, lat, *_]} if not isinstance(lon, list):
            return point(lat, lon)
        case dict():
            lat, lon = (_first(cell, names) for names in (LAT_NAMES, LON_NAMES))
            return point(lat, lon)
        case bytes() if len(cell) == 21 and cell[:5] in _WKB_POINTS:
            lon, lat = struct.unpack(_WKB_POINTS[cell[:5]], cell[5:])
            return point(lat, lon)
        case str() if len(cell) <= _MAX_CELL_LENGTH:
            text = cell.strip().lower()
            if pair := _WKT_POINT.fullmatch(text) or _GEOJSON_POSITION.search(text):
                return point(pair[2], pair[1])
            if (lat := _NAMED_LAT.search(text)) and (lon := _NAMED_LON.search(text)):
                return point(lat[1], lon[1])
    return None


def ordered_point(cell: object, *, lat_first: bool) -> Point | None:
    """The point in a cell whose order is known. Raises ValueError unless it is two numbers."""
    if is_missing(cell) or cell in ([], "[]"):
        return None
    pair = bare_pair(cell)
    if pair is None:
        if stated := stated_point(cell):
            return stated
        raise ValueError(f"{cell!r} is not two numbers")
    return point(*pair) if lat_first else point(*reversed(pair))


def bare_pair(cell: object) -> Sequence[object] | None:
    if isinstance(cell, str):
        pair = _BARE_PAIR.fullmatch(cell.lower()) if len(cell) <= _MAX_CELL_LENGTH else None
        return pair.groups() if pair else None
    return cell if isinstance(cell, list) and len(cell) == 2 else None


def has_named_numbers(cell: object) -> bool:
    return isinstance(cell, dict) and any(name in cell for name in LAT_NAMES)


def _first(fields: dict, names: Sequence[str]) -> object:
    return next((fields[name] for name in names if name in fields), None)
