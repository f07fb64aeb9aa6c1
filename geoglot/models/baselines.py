"""The `lang` and `lang+bow` baselines of Izbicki et al. (2019), section 4.1."""

from dataclasses import dataclass
from typing import Any

import keras
from keras import KerasTensor, ops

from geoglot.models.architecture import Count, Layout, MixtureArchitecture, Positive, Strength
from geoglot.models.layers.bag import Bag

# Adam moves a rare word's row as far as a language's weights. Unscaled, the words overfit before
# the language has been learned, and `lang+bow` does worse than `lang`.
_WORD_SCALE = 0.02


@dataclass(frozen=True)
class Lang(MixtureArchitecture):
    """The post's language label, one-hot."""

    front_end = "language"

    learning_rate: Positive = 0.02

    def features(self, layout: Layout) -> "LanguageAndWords":
        return LanguageAndWords(len(layout.languages), bag=None)


@dataclass(frozen=True)
class LangBow(MixtureArchitecture):
    """The language label and a hashed bag of words.

    A weight for every bucket and component would be 10¹⁰ weights, so the linear map from words to
    the heads is a product of two, with `rank` between them.
    """

    front_end = "words"
    head_initializer = "glorot_uniform"  # the bag starts at zero; two zeros would never move

    learning_rate: Positive = 0.015
    l1: Strength = 1e-6
    buckets: Count = 2**20
    rank: Count = 32

    def features(self, layout: Layout) -> "LanguageAndWords":
        bag = Bag(self.buckets + 1, self.rank, self.l1, self.l2)
        return LanguageAndWords(len(layout.languages), bag)


class LanguageAndWords(keras.layers.Layer):
    """Reads a language (1 for unknown, 2 for the first known) and then word ids, for each post."""

    def __init__(self, languages: int, bag: Bag | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.languages, self.bag = languages, bag

    def call(self, inputs: KerasTensor, training: bool = False) -> dict[str, KerasTensor]:
        features = ops.one_hot(inputs[:, 0] - 1, self.languages + 1, dtype=self.compute_dtype)
        if self.bag is not None:
            words = self.bag(inputs[:, 1:], training=training) * _WORD_SCALE
            features = ops.concatenate([words, features], axis=-1)
        return {"features": features}
