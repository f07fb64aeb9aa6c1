import numpy as np
import pytest
from geographiclib.geodesic import Geodesic

from geoglot.earth.sphere import distance_km, to_degrees, to_vectors

SPHERE = Geodesic(6371.0, 0)


def test_new_york_to_los_angeles():
    assert distance_km(40.7128, -74.0060, 34.0522, -118.2437) == pytest.approx(3936, abs=1)


@pytest.mark.parametrize(
    "pair",
    [
        (90, 0, 90, 120),
        (90, 0, -90, 0),
        (89.999, 10, 89.999, -170),
        (-89.5, 45, -90, 0),
        (10, 179.999, 10, -179.999),
        (0, 180, 0, -180),
        (30, 40, -30, -140),
        (30, 40, -30, -140.00001),
        (47.0, 8.0, 47.0000001, 8.0),
    ],
)
def test_distance_agrees_with_geographiclib_in_the_hard_places(pair):
    assert distance_km(*pair) == pytest.approx(SPHERE.Inverse(*pair)["s12"], abs=1e-8)


def test_distance_agrees_with_geographiclib_anywhere():
    pairs = np.random.default_rng(0).uniform(-1, 1, (500, 4)) * [90, 180, 90, 180]
    expected = [SPHERE.Inverse(*pair)["s12"] for pair in pairs]
    np.testing.assert_allclose(distance_km(*pairs.T), expected, atol=1e-8)


def test_vectors_point_along_the_documented_axes_and_convert_back():
    np.testing.assert_allclose(to_vectors([0, 0, 90], [0, 90, 0]), np.eye(3), atol=1e-12)
    np.testing.assert_allclose(to_degrees(3 * to_vectors(-33.9, 151.2)), (-33.9, 151.2))
