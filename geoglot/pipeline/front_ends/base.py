"""What every front end does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.architecture import Layout
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import Records

POSTS_FOR_VOCABULARY = 500_000

State = dict[str, NDArray[Any]]


class FrontEnd(ABC):
    """Gives each post a sequence of non-zero integers, `[batch, (steps)]`.

    What it needs beyond its settings is `state`: arrays that `fit` makes from the training data,
    and that the model folder keeps.
    """

    reads_language: ClassVar[bool] = False
    """Whether the platform's language label is an input, and not only a training target."""
    batches_sorted_together: ClassVar[int] = 1
    """More than 1 trains on batches of like length, for a network that spends work on padding."""
    batch_bytes: ClassVar[int] = 48_000
    """Of the texts that are predicted together: about 350 tweets, or fewer longer ones."""

    vocabulary = 0
    """See `Layout.vocabulary`."""
    resources: Sequence[object] = ()
    """Lookup tables, which a SavedModel must be told of."""

    def __init__(self, architecture: Any, layout: Layout, state: State) -> None:
        self.architecture, self.layout, self.state = architecture, layout, state

    @classmethod
    def fit(cls, architecture: Any, dataset: Dataset) -> State:
        return {}

    @classmethod
    def grow(cls, architecture: Any, state: State, dataset: Dataset) -> State:
        """For a trained model that meets new data. Every old integer keeps its meaning."""
        return state

    def initialize(self, features: Any, dataset: Dataset, seed: int) -> None:  # noqa: B027
        """Sets any weights of a new network's feature layer that come from the training text."""

    @abstractmethod
    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> tf.RaggedTensor:
        """`language` is the platform's label, or empty."""

    def from_records(self, records: Records, dataset: Dataset) -> tf.RaggedTensor:
        return self(records["text"], records["language"])

    @staticmethod
    def pad(sequences: tf.RaggedTensor) -> tf.Tensor:
        """The network's input: int64 `[batch, steps]`, padded with 0, with at least one step."""
        steps = tf.maximum(tf.reduce_max(sequences.row_lengths()), 1)
        padded = sequences.to_tensor(shape=tf.stack([sequences.nrows(), steps]))
        return tf.ensure_shape(padded, [None, None])
