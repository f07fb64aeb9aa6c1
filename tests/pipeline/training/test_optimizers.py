import keras
import numpy as np
import pytest
import tensorflow as tf

from geoglot.pipeline.training.averaging import AverageWeights
from geoglot.pipeline.training.checkpoints import Progress
from geoglot.pipeline.training.journal import Journal
from geoglot.pipeline.training.optimizers import FusedAdagrad, FusedAdam


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(
    ("fused", "stock"),
    [
        (FusedAdam, keras.optimizers.Adam),
        (FusedAdagrad, lambda rate: keras.optimizers.Adagrad(rate, 1e-5, epsilon=0)),
    ],
)
def test_the_fused_optimizers_take_the_steps_of_the_stock_ones(fused, stock, sparse):
    results = []
    for optimizer in (fused(0.01), stock(0.01)):
        weight = keras.Variable(np.ones((4, 3), np.float32))
        for values in np.random.default_rng(0).normal(size=(20, 4, 3)).astype(np.float32):
            gradient = tf.IndexedSlices(tf.constant(values), tf.constant([2, 0, 2, 1]), [4, 3])
            lazy = sparse and isinstance(optimizer, fused)
            optimizer.apply([gradient if lazy else tf.convert_to_tensor(gradient)], [weight])
        results.append(weight.numpy())
    np.testing.assert_allclose(*results, atol=1e-6)


def test_averaging_trails_the_weights_and_does_not_hold_them_back(tmp_path):
    # The weight gains 1 a step. An average with a memory of t / 5 steps then tends to 5 t / 6.
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, None, False, "zeros")])
    model.compile(keras.optimizers.SGD(1.0), lambda _, output: -output)
    ones = np.ones((60, 1))
    progress = Progress()
    callbacks = [Journal(tmp_path, progress, False), AverageWeights(model.weights, 1, progress)]
    model.fit(ones, ones, 1, 4, 0, callbacks, validation_data=(ones[:1], ones[:1]))
    np.testing.assert_allclose(model.get_weights()[0], 240 * 5 / 6, atol=1.5)
