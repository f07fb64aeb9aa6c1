import numpy as np
import pytest

from geoglot.earth.sphere import to_degrees, to_vectors
from geoglot.models.layers.quantile import QuantileHead


@pytest.fixture
def head():
    """Centred on the date line, with spreads of 1° of latitude and 2° of longitude."""
    head = QuantileHead(units=4)
    head.start_at(to_vectors([-1, 1, -1, 1], [178, 178, -178, -178]))
    return head


def test_the_loss_is_half_the_absolute_error_in_spreads(head):
    place = np.float32([[*to_vectors(3, -176), 0]])
    assert float(head.loss(place, np.float32([[1, -1]]))[0]) == pytest.approx((2 + 3) / 2, abs=1e-3)


def test_outputs_cross_the_date_line_and_stop_at_the_pole(head):
    lat, lon = to_degrees(head.points(np.float32([[2, 1], [2, -1], [500, 0]])))
    np.testing.assert_allclose(lat, [2, 2, 90], atol=1e-3)
    np.testing.assert_allclose(lon[:2], [-178, 178], atol=1e-3)


def test_each_coordinate_reads_its_own_half_of_the_features():
    head, features = QuantileHead(units=32), np.ones((1, 8), np.float32)
    changed = np.concatenate([features[:, :4], 5 * features[:, 4:]], axis=1)
    assert (head(features) == head(changed)).numpy().tolist() == [[True, False]]
