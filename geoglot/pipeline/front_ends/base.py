"""What every front end does."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import tensorflow as tf

from geoglot.models.architecture import Labels
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import Records


class FrontEnd(tf.Module, ABC):
    """Gives each post a sequence of non-zero integers, `[batch, (steps)]`.

    What it needs beyond its settings is `state`: bytes that `fit` makes from the training data,
    and that the model folder keeps.
    """

    batches_sorted_together: ClassVar[int] = 1
    """More than 1 trains on batches of like length, for a network that spends work on padding."""

    def __init__(self, architecture: Any, labels: Labels, state: bytes) -> None:
        super().__init__()
        self.state = state

    @classmethod
    def fit(cls, architecture: Any, dataset: Dataset, seed: int) -> Self:
        return cls(architecture, dataset.labels, b"")

    @abstractmethod
    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> tf.RaggedTensor:
        """`language` is the platform's label, or empty. Only the `lang` baselines look at it."""

    def from_records(self, records: Records) -> tf.RaggedTensor:
        return self(records["text"], records["language"])

    def pad(self, sequences: tf.RaggedTensor) -> tf.Tensor:
        """The network's input: int64 `[batch, steps]`, padded with 0, with at least one step."""
        steps = tf.maximum(tf.reduce_max(sequences.row_lengths()), 1)
        padded = sequences.to_tensor(shape=tf.stack([sequences.nrows(), steps]))
        return tf.ensure_shape(padded, [None, None])
