"""The copy of a network that does the learning.

It may be mirrored, it rounds, and it gains an optimizer. The model's own network stays as
predictions need it.
"""

from collections.abc import Iterable
from typing import Any

import keras
import tensorflow as tf

from geoglot.models.hardware import computing_in
from geoglot.models.network import Network
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import Records
from geoglot.pipeline.model import Model
from geoglot.pipeline.training.checkpoints import Checkpoints, Progress


class Learner:
    def __init__(self, model: Model, strategy: tf.distribute.Strategy, precision: str) -> None:
        self.model = model
        with strategy.scope(), computing_in(precision):
            self.network = self._new_network()
        _copy(self._shared_weights(model.network), self._shared_weights(self.network))

    def survey(self, dataset: Dataset, checkpoints: Checkpoints, online: bool) -> Dataset:
        """Learns what needs no gradient descent, and returns the posts for what does."""
        return dataset

    def finish_survey(self, dataset: Dataset, progress: Progress) -> None:
        """Learns from the posts that `survey` had to leave until after gradient descent."""

    def extra_inputs(self, records: Records) -> tuple[Any, ...]:
        """What the network reads of a training batch, after its ids."""
        return ()

    def hand_back(self) -> None:
        """Gives the model what has been learned."""
        _copy(self._shared_weights(self.network), self._shared_weights(self.model.network))

    def use_validation(self, dataset: Dataset) -> None:
        """Learns from the held-out posts, once they have served to stop and to calibrate."""

    def _new_network(self) -> Network:
        return Network(self.model.architecture, self.model.manifest.layout)

    def _shared_weights(self, network: Network) -> list[keras.Variable]:
        return network.weights


def _copy(sources: Iterable[keras.Variable], targets: Iterable[keras.Variable]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.assign(source.numpy())
