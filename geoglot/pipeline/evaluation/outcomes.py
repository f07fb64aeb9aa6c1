"""What is kept of each scored post: a row of a NumPy record array."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from geoglot.earth.sphere import distance_km
from geoglot.pipeline.data.hashing import author_hash
from geoglot.posts import Post
from geoglot.prediction import Prediction

UNKNOWN_LANGUAGE = "und"

# NaN marks a label that the post, or an output that the model, lacks.
_OUTCOME = np.dtype(
    [
        ("true", "f4", 2),
        ("predicted", "f4", 2),
        ("error_km", "f4"),
        ("radius_km", "f4"),
        ("country_right", "f4"),
        ("country_probability", "f4"),
        ("language_right", "f4"),
        ("country", "S2"),
        ("language", "S8"),
        ("author", "i8"),  # a hash, or 0
    ]
)

Outcomes = NDArray[np.void]


def outcomes_of(posts: Sequence[Post], predicted: Mapping[str, Sequence]) -> Outcomes:
    outcomes = np.empty(len(posts), _OUTCOME)
    outcomes["true"] = np.array([(post.lat, post.lon) for post in posts], dtype=float)
    outcomes["predicted"] = np.array([predicted["lat"], predicted["lon"]], dtype=float).T
    outcomes["error_km"] = distance_km(*outcomes["true"].T, *outcomes["predicted"].T)
    for name in ("radius_km", "country_probability"):
        outcomes[name] = np.array(predicted[name], dtype=float)
    for label in ("country", "language"):
        outcomes[f"{label}_right"] = [
            truth == guess if (truth := getattr(post, label)) and guess else np.nan
            for post, guess in zip(posts, predicted[label], strict=True)
        ]
    outcomes["country"] = [post.country or "" for post in posts]
    outcomes["language"] = [(post.language or UNKNOWN_LANGUAGE).encode() for post in posts]
    outcomes["author"] = [author_hash(post.author) for post in posts]
    return outcomes


def with_one_answer(outcomes: Outcomes, answer: Prediction) -> Outcomes:
    """The outcomes if every post had been given the same prediction."""
    same = outcomes.copy()
    same["predicted"] = np.array([answer.lat, answer.lon], dtype=float)
    same["error_km"] = distance_km(*same["true"].T, *same["predicted"].T)
    for name in ("radius_km", "country_probability"):
        same[name] = np.array(getattr(answer, name), dtype=float)
    for label in ("country", "language"):
        right = same[label] == (getattr(answer, label) or "").encode()
        same[f"{label}_right"] = np.where(np.isnan(same[f"{label}_right"]), np.nan, right)
    return same
