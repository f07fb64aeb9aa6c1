"""The UnicodeCNN of Izbicki, Papalexakis and Tsotras (2019), section 3.1 and Figure 2."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import keras
from keras import KerasTensor, layers, ops
from msgspec import Meta

from geoglot.models.architecture import Count, Layout, MixtureArchitecture, Positive, Share
from geoglot.models.hardware import on_tensorflow_cpu
from geoglot.models.layers.padded_sequences import PaddedSequences
from geoglot.models.layers.windows import Convolution, RowConvolution

CONVOLUTIONS = ((7, 3), (7, 3), (3, 1), (3, 1), (3, 1), (3, 3))  # widths of kernel and pooling
MIN_ROWS = 123  # the fewest that leave one step after the last pooling
MAX_ROWS = 4096


@dataclass(frozen=True)
class Small(MixtureArchitecture):
    """Small, Large and Huge have the sizes of the paper's Table 1."""

    front_end = "characters"
    gains_from_bfloat16 = True
    most_epochs = 16

    learning_rate: Positive = 7e-4
    input_dropout: Share = 0.04
    rows: Annotated[int, Meta(ge=MIN_ROWS, le=MAX_ROWS)] = 280
    encoding_size: Literal[128, 256] = 128
    channels: Count = 256
    language_units: Count = 1024
    mixing_units: Count = 1024
    dropout: Share = 0.5

    def features(self, layout: Layout) -> "UnicodeCNN":
        return UnicodeCNN(self, languages=len(layout.languages))


@dataclass(frozen=True)
class Large(Small):
    learning_rate: Positive = 5e-4
    channels: Count = 1024
    mixing_units: Count = 2048


@dataclass(frozen=True)
class Huge(Large):
    encoding_size: Literal[128, 256] = 256
    channels: Count = 2048
    mixing_units: Count = 4096


class UnicodeCNN(keras.layers.Layer):
    """Six convolutions, a language estimator, and two layers that mix their outputs.

    With no languages to learn, there is no language estimator.

    Shapes: packed rows, int64 `[batch, steps]`, to `features` `[batch, mixing_units]` and
    `language` logits `[batch, languages]`. The padding up to `rows` is implied, not passed in.
    """

    def __init__(self, sizes: Small, languages: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.sizes = sizes
        first, *others = CONVOLUTIONS
        self.convolutions = [
            RowConvolution(sizes.encoding_size, sizes.channels, *first, on_tensorflow_cpu()),
            *(Convolution(sizes.channels, sizes.channels, *widths) for widths in others),
        ]
        self.language_estimator = (
            [*_hidden_pair(sizes.language_units, sizes.dropout), layers.Dense(languages)]
            if languages
            else []
        )
        self.feature_mixing = _hidden_pair(sizes.mixing_units, sizes.dropout)

    def call(self, rows: KerasTensor, training: bool = False) -> dict[str, KerasTensor]:
        sequence = PaddedSequences.of(rows, self.sizes.rows)
        for convolution in self.convolutions:
            sequence = sequence.slide(convolution, convolution.width, convolution.stride)
        flat_size = sequence.length * self.sizes.channels
        patterns = ops.reshape(sequence.in_full(), (-1, flat_size))

        outputs = {}
        if self.language_estimator:
            outputs["language"] = _chain(self.language_estimator, patterns, training)
            patterns = ops.concatenate([patterns, ops.softmax(outputs["language"])], axis=-1)
        outputs["features"] = _chain(self.feature_mixing, patterns, training)
        return outputs


def _hidden_pair(units: int, dropout: float) -> list[layers.Layer]:
    return [
        layer
        for _ in range(2)
        for layer in (layers.Dense(units, activation="relu"), layers.Dropout(dropout))
    ]


def _chain(stack: list[layers.Layer], values: KerasTensor, training: bool) -> KerasTensor:
    for layer in stack:
        values = layer(values, training=training)
    return values
