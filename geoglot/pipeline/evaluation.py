"""Scores a model on posts whose places are known."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from geoglot.earth.sphere import distance_km
from geoglot.errors import GeoglotError
from geoglot.pipeline.city_protocol import CandidateCities, CityScores
from geoglot.pipeline.data.placed import with_a_place
from geoglot.pipeline.inference.locator import Locator, as_locator
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import StrPath
from geoglot.posts import Post, ReadOptions, Tally, read_posts

THRESHOLDS_KM = (50, 100, 500, 1000, 2000, 3000)
UNKNOWN_LANGUAGE = "und"

# What is kept of each post. NaN marks a label that the post, or an output that the model, lacks.
_OUTCOME = np.dtype(
    [
        ("true", "f4", 2),
        ("predicted", "f4", 2),
        ("error_km", "f4"),
        ("radius_km", "f4"),
        ("country_right", "f4"),
        ("language_right", "f4"),
        ("language", "S8"),
    ]
)


@dataclass(frozen=True)
class Scores:
    """Each figure is over the posts that have its label, and None if there are none.

    Attributes:
        posts: Posts with coordinates or a country.
        located_posts: Posts that the distances are over.
        radius_coverage: The share of true places within `radius_km`. It should be near 0.9.
    """

    posts: int
    located_posts: int
    median_km: float | None
    mean_km: float | None
    accuracy_at_km: dict[int, float | None]
    radius_coverage: float | None
    country_accuracy: float | None
    language_accuracy: float | None


@dataclass(frozen=True)
class Evaluation(Scores):
    """Scores overall and by the posts' language label, and what was not scored, by reason."""

    by_language: dict[str, Scores] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    cities: CityScores | None = None


def evaluate(
    inputs: StrPath | Iterable[StrPath],
    model: Locator | StrPath | None = None,
    *,
    options: ReadOptions | None = None,
    cities: StrPath | None = None,
) -> Evaluation:
    """Scores the posts that have coordinates or a country.

    Args:
        cities: A table of candidate cities (`name`, `lat`, `lon`), for the WNUT protocol.
    """
    candidates = None if cities is None else CandidateCities(cities)
    locator, tally = as_locator(model), Tally()
    posts = with_a_place(read_posts(find_sources(inputs), options or ReadOptions(), tally), tally)
    chunks = [outcomes_of(chunk, fields) for chunk, fields in locator.locate_posts(posts)]
    log.info(tally.summary())
    if not chunks:
        raise GeoglotError("no posts to score; a post needs coordinates or a country")
    outcomes = np.concatenate(chunks)
    languages, counts = np.unique(outcomes["language"], return_counts=True)
    by_language = {
        language.decode(errors="replace"): score(outcomes[outcomes["language"] == language])
        for language in languages[np.argsort(-counts, kind="stable")]
    }
    located = outcomes[~np.isnan(outcomes["error_km"])]
    if candidates and not len(located):
        raise GeoglotError("--cities needs posts, and a model, with coordinates")
    return Evaluation(
        **vars(score(outcomes)),
        by_language=by_language,
        skipped=dict(tally.skipped),
        cities=candidates.score(located["true"], located["predicted"]) if candidates else None,
    )


def outcomes_of(posts: Sequence[Post], predicted: Mapping[str, Sequence]) -> NDArray[np.void]:
    outcomes = np.empty(len(posts), _OUTCOME)
    outcomes["true"] = np.array([(post.lat, post.lon) for post in posts], dtype=float)
    outcomes["predicted"] = np.array([predicted["lat"], predicted["lon"]], dtype=float).T
    outcomes["error_km"] = distance_km(*outcomes["true"].T, *outcomes["predicted"].T)
    outcomes["radius_km"] = np.array(predicted["radius_km"], dtype=float)
    for label in ("country", "language"):
        outcomes[f"{label}_right"] = [
            truth == guess if (truth := getattr(post, label)) and guess else np.nan
            for post, guess in zip(posts, predicted[label], strict=True)
        ]
    outcomes["language"] = [(post.language or UNKNOWN_LANGUAGE).encode() for post in posts]
    return outcomes


def score(outcomes: NDArray[np.void]) -> Scores:
    errors = _known(outcomes["error_km"])
    return Scores(
        posts=len(outcomes),
        located_posts=len(errors),
        median_km=float(np.median(errors)) if len(errors) else None,
        mean_km=_mean(errors),
        accuracy_at_km={km: _mean(errors <= km) for km in THRESHOLDS_KM},
        radius_coverage=_mean(_known(outcomes["radius_km"] - outcomes["error_km"]) >= 0),
        country_accuracy=_mean(_known(outcomes["country_right"])),
        language_accuracy=_mean(_known(outcomes["language_right"])),
    )


def _known(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return values[~np.isnan(values)]


def _mean(values: NDArray) -> float | None:
    return float(np.mean(values, dtype=np.float64)) if len(values) else None
