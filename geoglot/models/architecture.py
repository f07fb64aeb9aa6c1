"""What an architecture is: its settings, its features and its location head."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import keras
from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0)]
Strength = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]


@dataclass(frozen=True)
class Labels:
    """The classes that a model can name. With none of a kind, it has no such output."""

    countries: tuple[str, ...]
    languages: tuple[str, ...]


@dataclass(frozen=True)
class Architecture(ABC):
    """Settings that every architecture has. A subclass adds its own and changes the defaults.

    Attributes:
        epochs: The most passes over the data. None fits it to the size of the data.
        batch_size: Posts in a step, over all devices. None fits it to the size of the data.
        patience: Epochs without a better validation loss before training stops.
        average_weights: Keep an average of the recent weights as the model.
        input_dropout: The share of a text's rows, words or n-grams left out, in training.
        centres: The mixture's centres: `fitted` to the data, or the most populous `cities`.
        components: How many. None is 10,000 cities, or a number fitted to the size of the data.
        train_centres: Learn each component's mean direction and concentration too.
    """

    front_end: ClassVar[str]
    """How text becomes this architecture's integers; see `geoglot.pipeline.front_ends`."""

    learning_rate: Positive = 5e-4
    epochs: Count | None = None
    batch_size: Count | None = None
    patience: Count = 3
    average_weights: bool = True
    input_dropout: Share = 0.0
    centres: Literal["fitted", "cities"] = "fitted"
    components: Annotated[int, Meta(ge=1, le=30_000)] | None = None
    train_centres: bool = False

    @abstractmethod
    def features(self, labels: Labels) -> keras.layers.Layer:
        """A layer from int64 `[batch, steps]`, padded with 0, to a dict.

        The dict has `features`, `[batch, width]`, and may have `language` logits.
        """
