import numpy as np
import pytest

from geoglot.earth.borders import outlines
from geoglot.earth.sphere import distance_km


def contains(rings, lat, lon):
    """Counts the edges that a ray due east crosses."""
    (y0, y1), (x0, x1) = ((axis[:-1], axis[1:]) for axis in (rings.lat, rings.lon))
    spans = (rings.part[:-1] == rings.part[1:]) & ((y0 > lat) != (y1 > lat))
    crossings = x0[spans] + (lat - y0[spans]) / (y1 - y0)[spans] * (x1 - x0)[spans]
    return np.count_nonzero(crossings > lon) % 2 == 1


@pytest.mark.parametrize("tolerance_km", [0, 20])
def test_land_is_where_the_atlas_has_it(tolerance_km):
    land = outlines("land", tolerance_km)
    for lat, lon in [(46.95, 7.45), (-23.7, 133.9), (67.0, -179.0), (67.0, 179.0), (-85.0, 30.0)]:
        assert contains(land, lat, lon)
    for lat, lon in [(0.0, 0.0), (43.0, 15.0), (42.0, 51.0), (30.0, -179.0), (89.0, 0.0)]:
        assert not contains(land, lat, lon)


def test_lake_geneva_is_a_lake_and_lausanne_is_not():
    assert contains(outlines("lakes"), 46.45, 6.55)
    assert not contains(outlines("lakes"), 46.55, 6.63)


@pytest.mark.parametrize(
    "tripoint", [(47.590, 7.589), (42.556, 20.079)], ids=["at Basel", "of Kosovo and Montenegro"]
)
def test_borders_meet_where_three_countries_do(tripoint):
    borders = outlines("borders")
    assert distance_km(borders.lat, borders.lon, *tripoint).min() < 5


def test_a_tolerance_leaves_fewer_vertices_and_closed_rings():
    land = outlines("land", 20)
    assert len(land.lat) < len(outlines("land").lat) / 5
    first = np.flatnonzero(np.diff(land.part, prepend=-1))
    last = np.roll(first, -1) - 1
    assert (land.lat[first] == land.lat[last]).all()
    assert (land.lon[first] == land.lon[last]).all()
