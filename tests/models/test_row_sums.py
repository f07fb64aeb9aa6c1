import gc
import weakref

import numpy as np
import pytest
import tensorflow as tf

from geoglot.models.layers.row_sums import row_sums, spread_sums


@pytest.mark.parametrize("uses", [0, 1, 300])
def test_sums_and_gradients_are_those_of_the_product_with_the_counts(uses):
    chance = np.random.default_rng(0)
    rows, owners = chance.integers(12, size=uses), np.sort(chance.integers(1, 6, size=uses))
    counts = np.zeros((7, 13))
    np.add.at(counts, (owners, rows), 1)
    table, upstream = (chance.standard_normal((n, 5), np.float32) for n in (13, 7))
    variable = tf.Variable(table)
    indices = rows.astype("i"), owners.astype("i"), 7
    with tf.GradientTape() as tape:
        sums = row_sums(variable.value(), *indices, training=True)
    np.testing.assert_array_equal(sums, row_sums(table, *indices))
    np.testing.assert_allclose(sums, counts @ table, atol=1e-4)
    gradient = tape.gradient(sums, variable, tf.constant(upstream))
    np.testing.assert_allclose(gradient, counts.T @ upstream, atol=1e-4)


def test_a_batch_with_no_known_row_spreads_nothing():
    none = tf.zeros([0], tf.int32)
    assert spread_sums(tf.ones([2, 5]), none, none, 0).shape == (0, 5)


def test_a_training_graph_lets_go_of_its_weights():
    def learned_from():
        table = tf.Variable(tf.ones([3, 2]))

        @tf.function
        def gradient():
            with tf.GradientTape() as tape:
                sums = row_sums(table * 2, tf.constant([0, 2]), tf.constant([0, 0]), 1, True)
            return tape.gradient(sums, table)

        np.testing.assert_array_equal(gradient(), [[2, 2], [0, 0], [2, 2]])
        return weakref.ref(table.handle)

    handle = learned_from()
    gc.collect()
    assert handle() is None
