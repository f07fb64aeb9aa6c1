"""The centre and size of a latitude-longitude box. Plain `math`: readers do not load NumPy."""

import math
from collections.abc import Sequence

from geoglot.earth import EARTH_RADIUS_KM


def centre_and_extent(corners: Sequence[Sequence[float]]) -> tuple[float, float, float]:
    """The central latitude and longitude of a box, and the km from there to its farthest corner.

    `corners` are (longitude, latitude) pairs in any order; two opposite ones are enough. No
    country is wider than 180 degrees, so corners farther apart meet across the date line. That
    includes -180 to 180, which is how Twitter gives Fiji.
    """
    lons, lats = [corner[0] for corner in corners], [corner[1] for corner in corners]
    west, east, south, north = min(lons), max(lons), min(lats), max(lats)
    if east - west > 180:
        west, east = min(lon % 360 for lon in lons), max(lon % 360 for lon in lons)
    lat, lon = (south + north) / 2, (west + east) / 2
    extent_km = max(_distance_km(lat, edge, (east - west) / 2) for edge in (south, north))
    return lat, lon - 360 if lon > 180 else lon, extent_km


def _distance_km(lat_a: float, lat_b: float, lon_difference: float) -> float:
    """The haversine formula, which is exact enough away from the antipode."""
    a, b, lam = map(math.radians, (lat_a, lat_b, lon_difference))
    haversine = math.sin((b - a) / 2) ** 2 + math.cos(a) * math.cos(b) * math.sin(lam / 2) ** 2
    return 2 * EARTH_RADIUS_KM * math.asin(math.sqrt(min(haversine, 1.0)))
