"""The tf.data input: shards to shuffled batches."""

import math
from dataclasses import dataclass

import tensorflow as tf

from geoglot.pipeline.data.dataset import Dataset, Split
from geoglot.pipeline.data.records import WIDEST_BOX_KM, Records, classes, parse, places
from geoglot.pipeline.training.learner import Learner

_SHUFFLED_TOGETHER = 100_000

Labels = dict[str, tf.Tensor]
Window = tuple[tf.RaggedTensor, tuple[tf.Tensor, ...], Labels, Labels]


@dataclass(frozen=True)
class Batcher:
    """Makes the `(inputs, targets, weights)` that `fit` takes. A missing label has weight 0."""

    learner: Learner
    dataset: Dataset
    batch_size: int

    def endless(self, seed: int) -> tf.data.Dataset:
        """Shuffled passes over the training split, end to end, so that every batch is full.

        Under MirroredStrategy a short batch would weigh its posts differently on each device.
        """

        # `Dataset.shuffle` would give an order that depends on how many iterators came before, and
        # under MirroredStrategy Keras makes one more.
        def shuffled(number: tf.Tensor, block: tf.Tensor) -> tf.Tensor:
            return tf.random.experimental.stateless_shuffle(block, [seed, number])

        size = min(self.dataset.posts("train"), _SHUFFLED_TOGETHER)
        blocks = self.dataset.serialized("train", seed).repeat().batch(size)
        records = blocks.enumerate().map(shuffled).unbatch()
        return self._batches(records, "train", seed, self.learner.model.architecture.input_dropout)

    def one_pass(self, split: Split, posts: int, seed: int | None = None) -> tf.data.Dataset:
        """The first `posts` posts of a split, each once and whole."""
        records = self.dataset.serialized(split, seed).take(posts)
        batches = self._batches(records, split, seed or 0, 0.0)
        count = math.ceil(posts / self.batch_size)
        return batches.apply(tf.data.experimental.assert_cardinality(count))

    def _batches(
        self, records: tf.data.Dataset, split: Split, seed: int, dropout: float
    ) -> tf.data.Dataset:
        """Sorts a window of records by length, and cuts it into batches in a random order."""
        front_end = self.learner.model.front_end

        def read(number: tf.Tensor, window: tf.Tensor) -> tuple[tf.Tensor, Window]:
            records = parse(window)
            inputs = front_end.from_records(records, self.dataset)
            if dropout:
                draws = tf.random.stateless_uniform(tf.shape(inputs.values), [seed, number])
                kept = inputs.with_values(draws >= dropout)
                if front_end.reads_language:
                    kept |= tf.ragged.range(inputs.row_lengths()) == 0
                inputs = tf.ragged.boolean_mask(inputs, kept)
            extras = self.learner.extra_inputs(records) if split == "train" else ()
            return number, (inputs, extras, *self._targets(records))

        def cut(number: tf.Tensor, window: Window) -> tf.data.Dataset:
            lengths = window[0].row_lengths()
            # One batch stays as it is, or the last device would get all its longest texts.
            sort = front_end.batches_sorted_together > 1
            order = tf.argsort(lengths, stable=True) if sort else tf.range(tf.size(lengths))
            starts = tf.range(0, tf.size(order), self.batch_size)
            starts = tf.random.experimental.stateless_shuffle(starts, [seed, number])

            def batch(start: tf.Tensor) -> tuple[tf.Tensor, ...]:
                chosen = order[start : start + self.batch_size]
                ids, extras, *rest = tf.nest.map_structure(lambda x: tf.gather(x, chosen), window)
                ids = front_end.pad(ids)
                return (ids, *extras) if extras else ids, *rest

            return tf.data.Dataset.from_tensor_slices(starts).map(batch)

        windows = records.batch(self.batch_size * front_end.batches_sorted_together)
        return windows.enumerate().map(read).prefetch(1).flat_map(cut).prefetch(4)

    def _targets(self, records: Records) -> tuple[Labels, Labels]:
        layout, wanted = self.learner.model.manifest.layout, self.learner.model.network.targets
        made = {
            "location": places(records, WIDEST_BOX_KM),
            "country": classes(records["country"], layout.countries),
            "language": classes(records["language"], layout.languages),
        }
        return (
            {name: made[name][0] for name in wanted},
            {name: tf.cast(made[name][1], tf.float32) for name in wanted},
        )
