"""The tf.data input: shards to shuffled batches."""

import math
from dataclasses import dataclass

import tensorflow as tf

from geoglot.pipeline.data.dataset import Dataset, Split
from geoglot.pipeline.data.records import WIDEST_BOX_KM, Records, classes, parse, places
from geoglot.pipeline.training.learner import Learner

_SHUFFLED_TOGETHER = 100_000

# Nothing in training branches on a tensor, and AutoGraph would take seconds to find that out.
as_written = tf.autograph.experimental.do_not_convert

Labels = dict[str, tf.Tensor]
Window = tuple[tf.RaggedTensor, tuple[tf.Tensor, ...], Labels, Labels]


@dataclass(frozen=True)
class Batcher:
    """Makes the `(inputs, targets, weights)` that `fit` takes. A missing label has weight 0."""

    learner: Learner
    dataset: Dataset
    batch_size: int

    def endless(self, seed: int, first_step: int = 0) -> tf.data.Dataset:
        """Shuffled passes over the training split, end to end, so that every batch is full.

        Under MirroredStrategy a short batch would weigh its posts differently on each device.
        """

        # `Dataset.shuffle` would give an order that depends on how many iterators came before, and
        # under MirroredStrategy Keras makes one more.
        @as_written
        def shuffled(number: tf.Tensor, block: tf.Tensor) -> tf.Tensor:
            return tf.random.experimental.stateless_shuffle(block, [seed, number])

        posts = self.dataset.posts("train")
        size = min(posts, _SHUFFLED_TOGETHER)
        block, passed = divmod(self._posts_before(first_step), size)
        rest = self.dataset.serialized("train", seed, skip=block * size % posts)
        blocks = rest.concatenate(self.dataset.serialized("train", seed).repeat()).batch(size)
        records = blocks.enumerate(block).map(shuffled).unbatch().skip(passed)
        dropout = self.learner.model.architecture.input_dropout
        return self._batches(records, "train", seed, dropout, first_step)

    def one_pass(
        self, split: Split, posts: int, seed: int | None = None, first_step: int = 0
    ) -> tf.data.Dataset:
        """The first `posts` posts of a split, each once and whole."""
        passed = self._posts_before(first_step)
        records = self.dataset.serialized(split, seed, passed).take(posts - passed)
        batches = self._batches(records, split, seed or 0, 0.0, first_step)
        count = math.ceil(posts / self.batch_size) - first_step
        return batches.apply(tf.data.experimental.assert_cardinality(count))

    @property
    def _together(self) -> int:
        return self.learner.model.front_end.batches_sorted_together

    def _posts_before(self, step: int) -> int:
        """Before the window that has this step's batch."""
        return (step - step % self._together) * self.batch_size

    def _batches(
        self, records: tf.data.Dataset, split: Split, seed: int, dropout: float, first_step: int
    ) -> tf.data.Dataset:
        """Sorts a window of records by length, and cuts it into batches in a random order."""
        front_end = self.learner.model.front_end

        @as_written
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

        @as_written
        def cut(number: tf.Tensor, window: Window) -> tf.data.Dataset:
            lengths = window[0].row_lengths()
            # One batch stays as it is, or the last device would get all its longest texts.
            sort = self._together > 1
            order = tf.argsort(lengths, stable=True) if sort else tf.range(tf.size(lengths))
            starts = tf.range(0, tf.size(order), self.batch_size)
            starts = tf.random.experimental.stateless_shuffle(starts, [seed, number])

            @as_written
            def batch(start: tf.Tensor) -> tuple[tf.Tensor, ...]:
                chosen = order[start : start + self.batch_size]
                ids, extras, *rest = tf.nest.map_structure(lambda x: tf.gather(x, chosen), window)
                ids = front_end.pad(ids)
                return (ids, *extras) if extras else ids, *rest

            return tf.data.Dataset.from_tensor_slices(starts).map(batch)

        first_window, passed = divmod(first_step, self._together)
        windows = records.batch(self.batch_size * self._together).enumerate(first_window)
        return windows.map(read).prefetch(1).flat_map(cut).skip(passed).prefetch(4)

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
