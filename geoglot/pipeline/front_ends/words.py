"""The baselines' front ends: the language label, then hashed words."""

import numpy as np
import tensorflow as tf

from geoglot.models.baselines import LanguageAndWords
from geoglot.pipeline.data.cleaning import tweet_tokens
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import classes
from geoglot.pipeline.front_ends.base import POSTS_FOR_VOCABULARY, FrontEnd


class Language(FrontEnd):
    """One integer: 1 for a missing label or one that training never saw, then 2 and up."""

    reads_language = True

    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> tf.RaggedTensor:
        number, known = classes(language, self.layout.languages)
        numbers = tf.where(known, number + 2, 1)
        return tf.RaggedTensor.from_row_lengths(numbers, tf.ones_like(numbers), validate=False)


class Words(Language):
    def initialize(self, features: LanguageAndWords, dataset: Dataset, seed: int) -> None:
        records = dataset.sample("train", POSTS_FOR_VOCABULARY)
        words = self.from_records(records, dataset)[:, 1:]
        uses = np.bincount(words.values, minlength=self.architecture.buckets + 1)
        assert features.bag is not None
        features.bag.rarity.assign(np.float32(int(words.nrows()) / np.maximum(uses, 1)))

    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> tf.RaggedTensor:
        words = tweet_tokens(text)
        buckets = tf.strings.to_hash_bucket_fast(words.values, self.architecture.buckets) + 1
        return tf.concat([super().__call__(text, language), words.with_values(buckets)], axis=1)
