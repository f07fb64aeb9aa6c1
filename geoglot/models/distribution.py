"""The mixture as a TensorFlow Probability distribution."""

import tensorflow as tf
from numpy.typing import ArrayLike
from tensorflow_probability import distributions as tfd


def mixture_distribution(
    logits: ArrayLike,
    directions: ArrayLike,
    concentrations: ArrayLike,
    dtype: tf.DType = tf.float64,
) -> tfd.MixtureSameFamily:
    """A distribution over unit vectors for each row of `logits`.

    In float32, TFP's log-density is off by 0.1 nats at κ = 10⁶ and by a whole nat at 10⁷.
    """
    components = tfd.VonMisesFisher(
        tf.math.l2_normalize(tf.cast(directions, dtype), axis=-1), tf.cast(concentrations, dtype)
    )
    return tfd.MixtureSameFamily(tfd.Categorical(tf.cast(logits, dtype)), components)
