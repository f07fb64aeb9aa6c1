"""A batch of long padded sequences, held without the padding."""

from collections.abc import Callable
from dataclasses import dataclass

from keras import KerasTensor, ops

WindowLayer = Callable[[KerasTensor, KerasTensor], KerasTensor]
"""Maps `steps` and windows into them, `[windows, width]` indices, to one step for each window."""


@dataclass(frozen=True)
class PaddedSequences:
    """Sequences of `length` steps, each of which ends in the same step again and again.

    A window that lies wholly in padding always sees the same values. So the output of an unpadded
    convolution or pooling is such a batch again, and only the windows that touch a text, and one
    more for the whole batch, need computing. Outputs and gradients are the full computation's.

    The kept steps of all sequences lie end to end, so short and long texts share a batch at no
    cost. Batches of like length would save as much, but length goes with language, and a
    network learns more slowly from batches that are not a fair sample.

    Attributes:
        steps: `[steps, ...]`. Sequence `i` has `counts[i]` of them, from `starts[i]` on. The last
            of all is the padding.
    """

    steps: KerasTensor
    starts: KerasTensor
    counts: KerasTensor
    length: int

    @classmethod
    def of(cls, integers: KerasTensor, length: int) -> "PaddedSequences":
        """From `[batch, any width]`, padded with 0."""
        width = ops.shape(integers)[1]
        counts = ops.sum(ops.cast(ops.not_equal(integers[:, :length], 0), "int32"), axis=1)
        steps = ops.pad(ops.reshape(integers, [-1]), [[0, 1]])
        loose = cls(steps, ops.arange(ops.shape(integers)[0]) * width, counts, length)
        return loose.slide(lambda steps, windows: ops.take(steps, windows[:, 0]), width=1)

    def slide(self, layer: WindowLayer, width: int, stride: int = 1) -> "PaddedSequences":
        """Applies a layer to the unpadded windows of every sequence."""
        length = (self.length - width) // stride + 1
        counts = ops.minimum((self.counts + stride - 1) // stride, length)
        ends = ops.cumsum(counts)
        starts, batch = ends - counts, ops.shape(counts)[0]
        # Matrix libraries compile and cache a kernel for each shape; rounding up keeps those few.
        granule = batch // 4 + 1
        numbers = ops.arange((ends[-1] // granule + 1) * granule)
        owners = ops.minimum(ops.searchsorted(ends, numbers, side="right"), batch - 1)
        firsts = ops.where(
            numbers < ends[-1], (numbers - ops.take(starts, owners)) * stride, self.length
        )
        positions = firsts[:, None] + ops.arange(width)
        windows = self._indices(owners[:, None], positions)
        return PaddedSequences(layer(self.steps, windows), starts, counts, length)

    def in_full(self) -> KerasTensor:
        """`[batch, length, ...]`."""
        owners = ops.arange(ops.shape(self.counts)[0])[:, None]
        return ops.take(self.steps, self._indices(owners, ops.arange(self.length)), axis=0)

    def _indices(self, owners: KerasTensor, positions: KerasTensor) -> KerasTensor:
        in_text = positions < ops.take(self.counts, owners)
        return ops.where(
            in_text, ops.take(self.starts, owners) + positions, ops.shape(self.steps)[0] - 1
        )
