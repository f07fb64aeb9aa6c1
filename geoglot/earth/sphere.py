"""Points and distances on a spherical Earth. Angles are in degrees."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geoglot.earth import EARTH_RADIUS_KM


def to_vectors(lat: ArrayLike, lon: ArrayLike) -> NDArray[np.float64]:
    """Unit vectors `[..., 3]`: x towards (0, 0), y towards (0, 90 E), z towards the North Pole."""
    phi, lam = np.radians(lat, dtype=np.float64), np.radians(lon, dtype=np.float64)
    return np.stack([np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)], axis=-1)


def to_degrees(vectors: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The latitudes and longitudes that vectors `[..., 3]` of any length point to."""
    x, y, z = np.moveaxis(np.asarray(vectors, dtype=np.float64), -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def distance_km(
    lat_a: ArrayLike, lon_a: ArrayLike, lat_b: ArrayLike, lon_b: ArrayLike
) -> NDArray[np.float64]:
    """Great-circle distance by Vincenty's formula for the sphere, atan2(|a × b|, a · b).

    Unlike the arc cosine and the haversine, it keeps its precision at every distance.
    """
    a, b = to_vectors(lat_a, lon_a), to_vectors(lat_b, lon_b)
    angle = np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(a * b, axis=-1))
    return EARTH_RADIUS_KM * angle
