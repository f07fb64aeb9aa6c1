import numpy as np
import pytest
import tensorflow as tf

from geoglot.models.layers.row_sums import row_sums


@pytest.mark.parametrize("uses", [0, 1, 300])
def test_sums_and_gradients_are_those_of_the_product_with_the_counts(uses):
    chance = np.random.default_rng(0)
    rows, owners = chance.integers(12, size=uses), np.sort(chance.integers(1, 6, size=uses))
    counts = np.zeros((7, 13))
    np.add.at(counts, (owners, rows), 1)
    table, upstream = (chance.standard_normal((n, 5), np.float32) for n in (13, 7))
    variable = tf.Variable(table)
    with tf.GradientTape() as tape:
        sums = row_sums(variable, rows, owners, 7)
    np.testing.assert_allclose(sums, counts @ table, atol=1e-4)
    gradient = tape.gradient(sums, variable, tf.constant(upstream))
    np.testing.assert_allclose(gradient, counts.T @ upstream, atol=1e-4)
