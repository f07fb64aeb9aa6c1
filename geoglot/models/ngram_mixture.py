"""The default architecture: what each n-gram says about places, weighed, summed and read.

    n-grams and words → a row of evidence each → sum → one hidden layer → the heads

A row is counted, not learned: it sums the codes of the places where its n-gram was used. Gradient
descent fits only how far to trust such a row, and the small network above the sum. So there is
little to overfit, and a name that one author used once still points to that author's town.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import keras
from keras import KerasTensor, ops
from msgspec import Meta

from geoglot.models.architecture import Count, Layout, MixtureArchitecture, Positive, Share
from geoglot.models.layers.evidence import EvidenceTable

Size = Annotated[int, Meta(ge=0)]

_STRONG_EVIDENCE = 2.0  # past this length, a sum grows only with its square root


@dataclass(frozen=True)
class NgramMixture(MixtureArchitecture):
    front_end = "ngrams"
    most_epochs = 12

    learning_rate: Positive = 3e-3
    patience: Count = 2

    longest_ngram: Annotated[int, Meta(ge=0, le=8)] = 5
    words: bool = True
    transliterate: bool = True
    ngram_authors: Count = 2
    word_authors: Count = 1
    max_features: Count = 600_000

    place_width: Annotated[int, Meta(ge=1, le=1024)] = 72
    country_width: Size = 28
    language_width: Size = 12
    trust_units: Size = 16
    hidden_units: Size = 256
    dropout: Share = 0.1
    count_validation: bool = True

    def widths(self, layout: Layout) -> dict[str, int]:
        """The columns of evidence that training counts, by the output that they are about."""
        widths = {
            "location": min(self.place_width, layout.components),
            "country": min(self.country_width, len(layout.countries)),
            "language": min(self.language_width, len(layout.languages)),
        }
        return {name: width for name, width in widths.items() if width}

    def width(self, layout: Layout) -> int:
        return layout.inherited_width + sum(self.widths(layout).values())

    def features(self, layout: Layout) -> "NgramFeatures":
        return NgramFeatures(self, layout, EvidenceTable(layout.vocabulary, self.width(layout)))


class NgramFeatures(keras.layers.Layer):
    """`evidence` gives each post's sum of rows, and how many rows that was."""

    def __init__(
        self, sizes: NgramMixture, layout: Layout, evidence: keras.layers.Layer, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.evidence = evidence
        self.hidden = self.language = None
        if sizes.hidden_units:
            self.hidden = keras.layers.Dense(sizes.hidden_units, "relu")
            self.dropout = keras.layers.Dropout(sizes.dropout)
            self.correction = keras.layers.Dense(sizes.width(layout), kernel_initializer="zeros")
        if layout.languages:
            self.language = keras.layers.Dense(len(layout.languages), kernel_initializer="zeros")

    def call(self, inputs: KerasTensor, training: bool = False) -> dict[str, KerasTensor]:
        sums, rows = self.evidence(inputs, training=training)
        # The n-grams of one text overlap, so they are far from independent witnesses.
        features = sums * ops.rsqrt(rows + 1)
        squares = ops.sum(ops.square(features), axis=-1, keepdims=True)
        features *= ops.rsqrt(ops.sqrt(1 + squares / _STRONG_EVIDENCE**2))
        if self.hidden is not None:
            length = ops.log1p(rows) / 2 - 2.5  # about 0 for a tweet
            hidden = self.hidden(ops.concatenate([length, features], axis=-1))
            correction = self.correction(self.dropout(hidden, training=training))
            features += ops.cast(correction, features.dtype)
        if self.language is None:
            return {"features": features}
        return {"features": features, "language": self.language(features)}
