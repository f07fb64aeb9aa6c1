"""Codes for countries and languages, of which the world has far more than the table has columns."""

import numpy as np
from numpy.typing import NDArray

_OWN_COLUMNS = {"country": 0.55, "language": 0.3}
_WHITENING = 0.25
_LEAST_SHARE = 0.005


def world_codes(
    output: str, shares: NDArray[np.float64], tweets: NDArray[np.int64], width: int, seed: int
) -> NDArray[np.float32]:
    """`label_codes`, but for two changes.

    The labels with most tweets have columns that no other label touches, so the votes of names
    and phrases do not drown the slight difference between Chile's Spanish and Peru's. And rarer
    labels have longer codes, as a vote for one of them says more.
    """
    own = round(width * _OWN_COLUMNS[output])
    codes = np.zeros((len(shares), width))
    codes[:, own:] = np.random.default_rng(seed).standard_normal((len(shares), width - own))
    codes /= np.linalg.norm(codes, axis=1, keepdims=True)
    codes[np.argsort(-tweets, kind="stable")[:own]] = np.eye(own, width)
    codes *= np.maximum(shares, _LEAST_SHARE)[:, None] ** -_WHITENING
    codes -= shares @ codes
    return (codes / np.sqrt(shares @ np.square(codes).sum(axis=1))).astype(np.float32)
