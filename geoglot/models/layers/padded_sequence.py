"""A long padded sequence, held without its padding."""

from collections.abc import Callable
from dataclasses import dataclass

from keras import KerasTensor, ops


@dataclass(frozen=True)
class PaddedSequence:
    """`length` steps: those of `prefix`, then `blank` over and over.

    A window that lies wholly in the padding always sees the same values. So the output of an
    unpadded convolution or pooling is such a sequence again, and only its prefix and one blank
    need computing. Outputs and gradients are exactly those of the full-length computation.

    Attributes:
        prefix: `[batch, steps, ...]`, with at least one step.
        blank: `[1, 1, ...]`.
    """

    prefix: KerasTensor
    blank: KerasTensor
    length: int

    def slide(
        self, layer: Callable[[KerasTensor], KerasTensor], width: int, stride: int = 1
    ) -> "PaddedSequence":
        """Applies a layer that moves an unpadded window along the steps."""
        length = (self.length - width) // stride + 1
        windows = ops.minimum((ops.shape(self.prefix)[1] + stride - 1) // stride, length)
        return PaddedSequence(
            prefix=layer(self.first((windows - 1) * stride + width)),
            blank=layer(ops.concatenate([self.blank] * width, axis=1)),
            length=length,
        )

    def first(self, steps: int | KerasTensor) -> KerasTensor:
        """The first `steps` steps, padding included: `[batch, steps, ...]`."""
        prefix = self.prefix[:, :steps]
        batch, known = ops.shape(prefix)[:2]
        padding = ops.broadcast_to(self.blank, (batch, steps - known, *self.blank.shape[2:]))
        return ops.concatenate([prefix, padding], axis=1)
