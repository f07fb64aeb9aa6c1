"""What an architecture is: its settings, its features and its heads."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Annotated, Any, ClassVar, Literal

import keras
from msgspec import Meta

from geoglot.models.layers.mixture import MixtureHead

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0)]
Strength = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]


@dataclass(frozen=True)
class Layout:
    """What the training data decides about a network's shape.

    With no countries, languages or components, the network has no such output.

    Attributes:
        components: Of the mixture; 1 for a head that gives a single point.
        vocabulary: One more than the largest integer that the front end gives, where it matters.
        inherited_width: How many features are those of a model that training went on from.
    """

    countries: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    components: int = 0
    vocabulary: int = 0
    inherited_width: int = 0


@dataclass(frozen=True)
class Architecture(ABC):
    """Settings that every architecture has. A subclass adds its own and changes the defaults.

    docs/training.md explains each one.
    """

    front_end: ClassVar[str]
    """How text becomes this architecture's integers; see `geoglot.pipeline.front_ends`."""
    gains_from_bfloat16: ClassVar[bool] = False
    most_epochs: ClassVar[int] = 30

    optimizer: Literal["adam", "adagrad"] = "adam"
    learning_rate: Positive = 5e-4
    epochs: Count | None = None
    minutes: Positive | None = None
    batch_size: Count | None = None
    patience: Count = 3
    average_weights: bool = True
    input_dropout: Share = 0.0
    l1: Strength = 0.0
    l2: Strength = 0.0

    @property
    def settings(self) -> dict[str, Any]:
        """Every value, defaults too, so that a saved model does not change when a default does."""
        return asdict(self)

    @property
    def penalty(self) -> keras.regularizers.Regularizer | None:
        return keras.regularizers.L1L2(self.l1, self.l2) if self.l1 or self.l2 else None

    @abstractmethod
    def features(self, layout: Layout) -> keras.layers.Layer:
        """A layer from int64 `[batch, steps]`, padded with 0, to a dict.

        The dict has `features`, `[batch, width]`, and may have `language` logits.
        """

    @abstractmethod
    def heads(self, layout: Layout) -> dict[str, keras.layers.Layer]:
        """Layers that read the features, by the name of their output."""


@dataclass(frozen=True)
class MixtureArchitecture(Architecture):
    """An architecture with the first paper's heads: the mixture, and a softmax over countries."""

    head_initializer: ClassVar[str] = "zeros"

    centres: Literal["fitted", "cities"] = "fitted"
    components: Annotated[int, Meta(ge=1, le=30_000)] | None = None
    train_centres: bool = False

    def heads(self, layout: Layout) -> dict[str, keras.layers.Layer]:
        heads = {}
        if layout.components:
            heads["location"] = MixtureHead(
                layout.components, self.train_centres, self.head_initializer
            )
        if layout.countries:
            heads["country"] = keras.layers.Dense(
                len(layout.countries), kernel_initializer=self.head_initializer
            )
        return heads
