"""A batch of long padded sequences, held without the padding."""

from collections.abc import Callable
from dataclasses import dataclass

from keras import KerasTensor, ops

WindowLayer = Callable[[KerasTensor, KerasTensor], KerasTensor]
"""Maps `steps` and windows into them, `[windows, width]` indices, to one step for each window."""


@dataclass(frozen=True)
class PaddedSequences:
    """Sequences of `length` steps, each of which repeats its last kept step to the end.

    A window that lies wholly in a text's padding always sees the same values. So the output of an
    unpadded convolution or pooling is such a batch again, and only the windows that touch the
    text, and one more, need computing. Outputs and gradients are those of the full computation.

    The kept steps of all sequences lie end to end, so short and long texts share a batch at no
    cost. Batches of like length would save as much, but length goes with language, and a
    network learns more slowly from batches that are not a fair sample.

    Attributes:
        steps: `[steps, ...]`. Sequence `i` has `counts[i]` of them, from `starts[i]` on.
    """

    steps: KerasTensor
    starts: KerasTensor
    counts: KerasTensor
    length: int

    @classmethod
    def of(cls, integers: KerasTensor, length: int) -> "PaddedSequences":
        """From `[batch, any width]`, padded with 0."""
        integers = ops.pad(integers, [[0, 0], [0, 1]])
        batch, width = ops.shape(integers)
        counts = ops.sum(ops.cast(ops.not_equal(integers, 0), "int32"), axis=1) + 1
        loose = cls(ops.reshape(integers, [-1]), ops.arange(batch) * width, counts, length)
        return loose.slide(lambda steps, windows: ops.take(steps, windows[:, 0]), width=1)

    def slide(self, layer: WindowLayer, width: int, stride: int = 1) -> "PaddedSequences":
        """Applies a layer to the unpadded windows of every sequence."""
        length = (self.length - width) // stride + 1
        counts = ops.minimum((self.counts + stride - 2) // stride + 1, length)
        ends = ops.cumsum(counts)
        starts, batch = ends - counts, ops.shape(counts)[0]
        # Matrix libraries compile and cache a kernel for each shape; rounding up keeps those few.
        granule = batch // 4 + 1
        numbers = ops.arange((ends[-1] + granule - 1) // granule * granule)
        owners = ops.minimum(ops.searchsorted(ends, numbers, side="right"), batch - 1)
        positions = (numbers - ops.take(starts, owners))[:, None] * stride + ops.arange(width)
        windows = self._indices(owners[:, None], positions)
        return PaddedSequences(layer(self.steps, windows), starts, counts, length)

    def in_full(self) -> KerasTensor:
        """`[batch, length, ...]`."""
        owners = ops.arange(ops.shape(self.counts)[0])[:, None]
        return ops.take(self.steps, self._indices(owners, ops.arange(self.length)), axis=0)

    def _indices(self, owners: KerasTensor, positions: KerasTensor) -> KerasTensor:
        last = ops.take(self.counts, owners) - 1
        return ops.take(self.starts, owners) + ops.minimum(positions, last)
