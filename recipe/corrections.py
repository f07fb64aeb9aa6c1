"""Corrects the counted rows by one pass of gradient descent.

A counted row knows nothing of the rows beside it, so it repeats what they say, and shares their
mistakes. Descent under the finished network learns only what is still wrong.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.layers.evidence import present
from geoglot.models.layers.votes import Votes
from geoglot.models.network import Network
from geoglot.pipeline.training.batches import Labels

_RATE, _DAMPING = 0.25, 0.3


class CorrectedVotes(keras.layers.Layer):
    """`Votes`, plus a correction for each id. Those are no Keras weights: `fit` leaves them."""

    def __init__(self, votes: Votes, **kwargs: Any) -> None:
        super().__init__(dtype="float32", **kwargs)
        self.votes = votes
        self.corrections = tf.Variable(tf.zeros_like(votes.poll.sums), trainable=False)

    def call(self, inputs: tf.Tensor | tuple[tf.Tensor, ...]) -> tuple[tf.Tensor, tf.Tensor]:
        sums, rows = self.votes(inputs)
        ids = tf.nest.flatten(inputs)[0]
        uses, owners = present(ids)
        added = tf.gather(self.corrections, uses)
        return sums + tf.math.unsorted_segment_sum(added, owners, tf.shape(ids)[0]), rows

    def table(self) -> NDArray[np.float32]:
        return self.votes.table() + self.corrections.numpy()


def correct(network: Network, batches: tf.data.Dataset) -> None:
    """Adagrad, with one rate a row, on the corrections of the network's `CorrectedVotes`."""
    corrections, losses = network.features.evidence.corrections, network.multitask_losses()
    squares = tf.Variable(tf.fill([corrections.shape[0]], _DAMPING))

    @tf.function(input_signature=batches.element_spec, autograph=False)
    def descend(inputs: tuple[tf.Tensor, ...], targets: Labels, weights: Labels) -> None:
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(corrections)
            outputs = network(inputs)
            loss = sum(
                tf.reduce_sum(losses[name](targets[name], output) * weights[name])
                for name, output in outputs.items()
            )
        gradient = tape.gradient(loss, corrections)
        ids, which = tf.unique(gradient.indices)
        rows = tf.math.unsorted_segment_sum(gradient.values, which, tf.size(ids))
        squares.scatter_add(tf.IndexedSlices(tf.reduce_sum(rows**2, axis=1), ids))
        rates = _RATE * tf.math.rsqrt(tf.gather(squares, ids))
        corrections.scatter_sub(tf.IndexedSlices(rows * rates[:, None], ids))

    for batch in batches:
        descend(*batch)
