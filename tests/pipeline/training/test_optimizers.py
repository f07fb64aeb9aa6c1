import keras
import numpy as np
import tensorflow as tf

from geoglot.pipeline.training.averaging import AverageWeights
from geoglot.pipeline.training.optimizers import FusedAdam


def test_fused_adam_takes_the_steps_of_keras_adam():
    gradients = np.random.default_rng(0).normal(size=(20, 3, 4)).astype(np.float32)
    results = []
    for optimizer in (FusedAdam(0.01), keras.optimizers.Adam(0.01)):
        weight = keras.Variable(np.ones((3, 4), np.float32))
        for gradient in gradients:
            optimizer.apply([tf.constant(gradient)], [weight])
        results.append(weight.numpy())
    np.testing.assert_allclose(*results, atol=1e-6)


def test_averaging_trails_the_weights_and_does_not_hold_them_back():
    # The weight gains 1 a step. An average with a memory of t / 5 steps then tends to 5 t / 6.
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, None, False, "zeros")])
    model.compile(keras.optimizers.SGD(1.0), lambda _, output: -output)
    ones = np.ones((60, 1))
    model.fit(ones, ones, 1, 4, 0, [AverageWeights(1)], validation_data=(ones[:1], ones[:1]))
    np.testing.assert_allclose(model.get_weights()[0], 240 * 5 / 6, atol=1.5)
