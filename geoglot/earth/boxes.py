"""The centre and size of a latitude-longitude box. Plain `math`: readers call this per post."""

import math
from collections.abc import Sequence

from geoglot.earth import EARTH_RADIUS_KM


def centre_and_extent(
    west: float, south: float, east: float, north: float
) -> tuple[float, float, float]:
    """The box's central latitude and longitude, and the km from there to its farthest corner.

    A box whose `west` lies east of its `east` crosses the date line (RFC 7946, section 5.2).
    """
    width = east - west if west <= east else east - west + 360
    lat, lon = (south + north) / 2, west + width / 2
    extent_km = max(_distance_km(lat, corner, width / 2) for corner in (south, north))
    return lat, lon - 360 if lon > 180 else lon, extent_km


def bounds(corners: Sequence[Sequence[float]]) -> tuple[float, float, float, float]:
    """West, south, east and north of the narrowest box around (longitude, latitude) corners.

    A ring's order does not say reliably which way round the globe it runs, so corners more than
    180 degrees apart are joined across the date line. Only -180 to 180 is the whole way round.
    """
    lons, lats = [corner[0] for corner in corners], [corner[1] for corner in corners]
    west, east = min(lons), max(lons)
    if 180 < east - west < 360:
        west, east = min(lon for lon in lons if lon > 0), max(lon for lon in lons if lon <= 0)
    return west, min(lats), east, max(lats)


def _distance_km(lat_a: float, lat_b: float, lon_difference: float) -> float:
    """The haversine formula, which is exact enough far from the antipode."""
    a, b, lam = map(math.radians, (lat_a, lat_b, lon_difference))
    haversine = math.sin((b - a) / 2) ** 2 + math.cos(a) * math.cos(b) * math.sin(lam / 2) ** 2
    return 2 * EARTH_RADIUS_KM * math.asin(math.sqrt(min(haversine, 1.0)))
