"""The tf.data input: shards to shuffled batches."""

import math
from dataclasses import dataclass

import tensorflow as tf

from geoglot.models.architecture import Labels
from geoglot.pipeline.data.records import Records, parse
from geoglot.pipeline.front_ends import FrontEnd

_SHUFFLE_BUFFER = 50_000
# A wider box says no more than its country does, and Twitter's for the US is centred at sea.
_WIDEST_BOX_KM = 2000.0

Batch = tuple[tf.Tensor, dict[str, tf.Tensor], dict[str, tf.Tensor]]


@dataclass(frozen=True)
class Batcher:
    """Makes the `(inputs, targets, weights)` that `fit` takes. A missing label has weight 0."""

    front_end: FrontEnd
    labels: Labels
    targets: tuple[str, ...]
    batch_size: int

    def endless(self, serialized: tf.data.Dataset, seed: int, dropout: float) -> tf.data.Dataset:
        """Shuffled passes, end to end, so that every batch is full.

        Under MirroredStrategy a short batch would weigh its posts differently on each device.
        """
        return self.one_pass(serialized.shuffle(_SHUFFLE_BUFFER, seed).repeat(), seed, dropout)

    def one_pass(
        self, serialized: tf.data.Dataset, seed: int = 0, dropout: float = 0.0
    ) -> tf.data.Dataset:
        """Sorts a window of records by length, and cuts it into batches in a random order."""

        def read(number: tf.Tensor, window: tf.Tensor) -> tuple[tf.RaggedTensor, dict, dict]:
            records = parse(window)
            inputs = self.front_end.from_records(records)
            if dropout:
                draws = tf.random.stateless_uniform(tf.shape(inputs.values), [seed, number])
                inputs = tf.ragged.boolean_mask(inputs, inputs.with_values(draws >= dropout))
            return inputs, *self._targets(records)

        def cut(number: tf.Tensor, window: tuple[tf.RaggedTensor, dict, dict]) -> tf.data.Dataset:
            order = tf.argsort(window[0].row_lengths(), stable=True)
            starts = tf.range(0, tf.size(order), self.batch_size)
            starts = tf.random.experimental.stateless_shuffle(starts, [seed, number])

            def batch(start: tf.Tensor) -> Batch:
                chosen = order[start : start + self.batch_size]
                inputs, *rest = tf.nest.map_structure(lambda x: tf.gather(x, chosen), window)
                return self.front_end.pad(inputs), *rest

            return tf.data.Dataset.from_tensor_slices(starts).map(batch)

        windows = serialized.batch(self.batch_size * self.front_end.batches_sorted_together)
        return windows.enumerate().map(read).prefetch(1).enumerate().flat_map(cut).prefetch(4)

    def _targets(self, records: Records) -> tuple[dict[str, tf.Tensor], dict[str, tf.Tensor]]:
        makers = {
            "location": lambda: places(records, _WIDEST_BOX_KM),
            "country": lambda: classes(records["country"], self.labels.countries),
            "language": lambda: classes(records["language"], self.labels.languages),
        }
        made = {name: makers[name]() for name in self.targets}
        return (
            {name: target for name, (target, _) in made.items()},
            {name: tf.cast(known, tf.float32) for name, (_, known) in made.items()},
        )


def places(records: Records, widest_km: float = math.inf) -> tuple[tf.Tensor, tf.Tensor]:
    """Unit vector and extent in km, `[batch, 4]`, and whether the post has such a place."""
    known = tf.math.is_finite(records["lat"]) & (records["extent_km"] <= widest_km)
    lat, lon = (tf.where(known, records[axis], 0.0) * (math.pi / 180) for axis in ("lat", "lon"))
    columns = [tf.cos(lat) * tf.cos(lon), tf.cos(lat) * tf.sin(lon), tf.sin(lat)]
    return tf.stack([*columns, records["extent_km"]], axis=-1), known


def classes(names: tf.Tensor, labels: tuple[str, ...]) -> tuple[tf.Tensor, tf.Tensor]:
    matches = tf.equal(names[:, None], tf.constant(labels))
    return tf.argmax(matches, axis=-1), tf.reduce_any(matches, axis=-1)
