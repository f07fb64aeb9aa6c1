"""Short vectors that stand for places and labels, so that their uses can be added up.

Each function gives `[items, width]`, with a mean of zero and a mean square length of one under the
items' `shares` of the posts. A sum of codes is then long only if its posts are unusual together.
"""

import numpy as np
from numpy.typing import NDArray

from geoglot.models.centres import Centres

_SCALES = (1.0, 0.3, 0.1, 0.03, 0.01)  # in multiples of the usual distance between two posts
_WAVES_A_SCALE = 256
_PRINCIPAL_SHARE = 0.7


def place_codes(
    centres: Centres, shares: NDArray[np.float64], width: int, seed: int
) -> NDArray[np.float32]:
    """Codes for a mixture's components, whose dot products say how near they are at every scale.

    Random Fourier features (Rahimi and Recht 2007) approximate a sum of Gaussian kernels. The
    first columns are their principal components, which tell regions apart. The others are a random
    projection of the rest, which gives even a small town a direction of its own.
    """
    random = np.random.default_rng(seed)
    variances = np.exp(-centres.log_concentrations)
    offsets = centres.directions - shares @ centres.directions
    usual = np.sqrt(2 * shares @ (np.square(offsets).sum(axis=1) + 2 * variances))
    waves = random.standard_normal((3, len(_SCALES) * _WAVES_A_SCALE))
    waves /= usual * np.repeat(_SCALES, _WAVES_A_SCALE)
    # A wave's mean over a component: those shorter than its spread cancel out.
    damping = np.exp(-0.5 * variances[:, None] * np.square(waves).sum(axis=0))
    phases = offsets @ waves
    features = np.hstack([damping * np.cos(phases), damping * np.sin(phases)]).astype(np.float32)
    features -= shares.astype(np.float32) @ features

    from sklearn.utils.extmath import randomized_svd

    weighted = features * np.sqrt(shares, dtype=np.float32)[:, None]
    _, _, axes = randomized_svd(weighted, round(width * _PRINCIPAL_SHARE), random_state=seed)
    principal = features @ axes.T
    spare = width - len(axes)
    projection = random.standard_normal((features.shape[1], spare), np.float32)
    rest = (features - principal @ axes) @ projection / np.sqrt(max(spare, 1))
    return _standardized(np.hstack([principal, rest]), shares)


def label_codes(shares: NDArray[np.float64], width: int, seed: int) -> NDArray[np.float32]:
    """The commonest labels get a column each, and the others random directions."""
    codes = np.random.default_rng(seed).standard_normal((len(shares), width))
    codes /= np.linalg.norm(codes, axis=1, keepdims=True)
    codes[np.argsort(-shares, kind="stable")[:width]] = np.eye(width)
    return _standardized(codes, shares)


def _standardized(codes: NDArray[np.floating], shares: NDArray[np.float64]) -> NDArray[np.float32]:
    codes = codes - shares @ codes
    # The floor is for posts that nearly all have one label, whose few exceptions would be huge.
    square = max(shares @ np.square(codes).sum(axis=1), 0.05 * np.square(codes).sum(axis=1).max())
    return (codes / np.sqrt(square + 1e-6)).astype(np.float32)
