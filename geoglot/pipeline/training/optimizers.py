"""Adam and Adagrad, with less passing over memory.

Keras makes a dozen passes over each variable, and over the whole of a table of which a batch used
a few rows. On a CPU that takes longer than the rest of the step.
"""

import keras
import tensorflow as tf


class FusedAdam(keras.optimizers.Adam):
    """Adam as one kernel a variable. In a table, only the rows that a batch used move or decay."""

    def update_step(
        self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: tf.Tensor
    ) -> None:
        index = self._get_variable_index(variable)
        first, second = self._momentums[index].value, self._velocities[index].value
        step = tf.cast(self.iterations + 1, tf.float32)
        powers = self.beta_1**step, self.beta_2**step
        if not isinstance(gradient, tf.IndexedSlices):
            tf.raw_ops.ResourceApplyAdam(
                var=variable.handle,
                m=first.handle,
                v=second.handle,
                beta1_power=powers[0],
                beta2_power=powers[1],
                lr=learning_rate,
                beta1=self.beta_1,
                beta2=self.beta_2,
                epsilon=self.epsilon,
                grad=gradient,
            )
            return

        def decayed(moment: tf.Variable, beta: float, values: tf.Tensor) -> tf.Tensor:
            values = beta * tf.gather(moment, rows) + (1 - beta) * values
            tf.raw_ops.ResourceScatterUpdate(resource=moment.handle, indices=rows, updates=values)
            return values

        rows, values = _by_row(gradient)
        mean, square = decayed(first, self.beta_1, values), decayed(second, self.beta_2, values**2)
        rate = learning_rate * tf.sqrt(1 - powers[1]) / (1 - powers[0])
        change = rate * mean / (tf.sqrt(square) + self.epsilon)
        tf.raw_ops.ResourceScatterSub(resource=variable.handle, indices=rows, updates=change)


class FusedAdagrad(keras.optimizers.Adagrad):
    """Adagrad as one kernel a variable.

    Keras starts the sum of squares at 0.1, which dwarfs the gradient of a rare word's row for so
    long that Adagrad is plain gradient descent there.
    """

    def __init__(self, learning_rate: float) -> None:
        super().__init__(learning_rate, initial_accumulator_value=1e-5)

    def update_step(
        self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: tf.Tensor
    ) -> None:
        squares = self._accumulators[self._get_variable_index(variable)].value
        shared = {"var": variable.handle, "accum": squares.handle, "lr": learning_rate}
        if isinstance(gradient, tf.IndexedSlices):
            rows, values = _by_row(gradient)
            tf.raw_ops.ResourceSparseApplyAdagrad(**shared, grad=values, indices=rows)
        else:
            tf.raw_ops.ResourceApplyAdagrad(**shared, grad=gradient)


OPTIMIZERS = {"adam": FusedAdam, "adagrad": FusedAdagrad}


def _by_row(gradient: tf.IndexedSlices) -> tuple[tf.Tensor, tf.Tensor]:
    rows, which = tf.unique(gradient.indices)
    return rows, tf.math.unsorted_segment_sum(gradient.values, which, tf.size(rows))
