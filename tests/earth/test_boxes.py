import pytest
from geographiclib.geodesic import Geodesic

from geoglot.earth.boxes import centre_and_extent

SPHERE = Geodesic(6371.0, 0)


@pytest.mark.parametrize(
    ("corners", "lat", "lon"),
    [
        ([(2, 48), (4, 50)], 49, 3),
        ([(4, 50), (2, 50), (2, 48), (4, 48), (4, 50)], 49, 3),
        ([(-74, -34), (-34, 6)], -14, -54),
        ([(-10, 50), (2, 60)], 55, -4),
        ([(176, -20), (-178, -12)], -16, 179),
        ([(-172, -20), (178, -12)], -16, -177),
        ([(-180, -21), (180, -13)], -17, 180),
        ([(5, 5)], 5, 5),
    ],
)
def test_centre_and_distance_to_the_farthest_corner(corners, lat, lon):
    farthest = max(SPHERE.Inverse(lat, lon, y, x)["s12"] for x, y in corners)
    assert centre_and_extent(corners) == pytest.approx((lat, lon, farthest), abs=1e-6)
