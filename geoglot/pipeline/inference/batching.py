"""Runs a function of strings on batches of like length, inside one graph."""

from collections.abc import Callable

import tensorflow as tf

_TEXTS = [tf.TensorSpec([None], tf.string)] * 2
_BYTES_A_TEXT = 64  # what a text costs beyond its length

Fields = dict[str, tf.Tensor]
TextFunction = Callable[[tf.Tensor, tf.Tensor], Fields]
"""Of `text` and `language`, both strings `[batch]`."""


class InBatches:
    """A `TextFunction` for any number of texts, whose results are in input order."""

    def __init__(self, function: TextFunction, batch_bytes: int) -> None:
        self._batch_bytes = batch_bytes
        self._one_batch = tf.function(function, autograph=False).get_concrete_function(*_TEXTS)
        self._all_batches = tf.function(self._loop, input_signature=_TEXTS, autograph=False)

    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> Fields:
        # For one text, the loop would be a fifth of the time.
        return (self._one_batch if text.shape[0] == 1 else self._all_batches)(text, language)

    def _loop(self, text: tf.Tensor, language: tf.Tensor) -> Fields:
        # Some kernels refuse an empty batch, so that gets one empty text, dropped at the end.
        size = tf.size(text)
        filler = [[0, tf.cast(size == 0, tf.int32)]]
        text, language = (tf.pad(x, filler, constant_values="") for x in (text, language))
        costs = tf.cast(tf.strings.length(text), tf.int64) + _BYTES_A_TEXT
        order = tf.argsort(costs, stable=True)
        before = tf.cumsum(tf.gather(costs, order), exclusive=True)
        sizes = tf.unique_with_counts(before // self._batch_bytes).count
        starts, batches = tf.cumsum(sizes, exclusive=True), tf.size(sizes)

        def step(number: tf.Tensor, results: dict) -> tuple[tf.Tensor, dict]:
            chosen = order[starts[number] : starts[number] + sizes[number]]
            fields = self._one_batch(tf.gather(text, chosen), tf.gather(language, chosen))
            return number + 1, {key: results[key].write(number, fields[key]) for key in fields}

        empty = {
            key: tf.TensorArray(field.dtype, batches, infer_shape=False, element_shape=field.shape)
            for key, field in self._one_batch.structured_outputs.items()
        }
        _, results = tf.while_loop(
            lambda number, _: number < batches, step, (0, empty), parallel_iterations=2
        )
        positions = tf.math.invert_permutation(order)[:size]
        return {key: tf.gather(array.concat(), positions) for key, array in results.items()}
