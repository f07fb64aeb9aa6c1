"""Figures from outcomes."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geoglot.pipeline.evaluation.outcomes import Outcomes

THRESHOLDS_KM = (50, 100, 500, 1000, 2000, 3000)
_TENTHS = 10


@dataclass(frozen=True)
class Scores:
    """Each figure is over the posts that have its label, and None if there are none.

    Attributes:
        posts: Posts with coordinates or a country.
        located_posts: Posts that the distances are over. Those left unanswered are not among them.
        radius_coverage: The share of true places within `radius_km`. It should be near the level.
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
class Answered:
    """What `max_radius_km` would give: the `share` of posts with the smallest radii."""

    share: float
    max_radius_km: float
    median_km: float
    mean_km: float
    radius_coverage: float


@dataclass(frozen=True)
class Reliability:
    """Of the `posts` whose country got about this `probability`, the share that was right."""

    probability: float
    accuracy: float
    posts: int


def score(outcomes: Outcomes) -> Scores:
    errors = _known(outcomes["error_km"])
    return Scores(
        posts=len(outcomes),
        located_posts=len(errors),
        median_km=float(np.median(errors)) if len(errors) else None,
        mean_km=_mean(errors),
        accuracy_at_km={km: _mean(errors <= km) for km in THRESHOLDS_KM},
        radius_coverage=_mean(_known(covered(outcomes))),
        country_accuracy=_mean(_known(outcomes["country_right"])),
        language_accuracy=_mean(_known(outcomes["language_right"])),
    )


def scores_by(outcomes: Outcomes, label: str) -> dict[str, Scores]:
    """For each value of a label, the commonest first."""
    values, counts = np.unique(outcomes[label], return_counts=True)
    return {
        value.decode(errors="replace"): score(outcomes[outcomes[label] == value])
        for value in values[np.argsort(-counts, kind="stable")]
        if value
    }


def covered(outcomes: Outcomes) -> NDArray[np.float32]:
    """1 where the radius holds the true place, 0 where not, and NaN where there is no telling."""
    return np.heaviside(outcomes["radius_km"] - outcomes["error_km"], 1)


def error_by_share_answered(outcomes: Outcomes) -> list[Answered]:
    """By tenths. Posts with equal radii are answered together, so there may be fewer steps."""
    placed = np.count_nonzero(~np.isnan(outcomes["true"][:, 0]))
    answered = outcomes[~np.isnan(outcomes["error_km"])]
    answered = answered[np.argsort(answered["radius_km"])]
    radii = answered["radius_km"]
    wanted = {min(math.ceil(placed * n / _TENTHS), len(radii)) for n in range(1, _TENTHS + 1)} - {0}
    return [
        Answered(
            share=count / placed,
            max_radius_km=round(float(radii[count - 1]), 1),
            median_km=float(np.median(answered["error_km"][:count])),
            mean_km=float(np.mean(answered["error_km"][:count], dtype=np.float64)),
            radius_coverage=float(np.mean(covered(answered[:count]), dtype=np.float64)),
        )
        for count in sorted({int(np.searchsorted(radii, radii[n - 1], "right")) for n in wanted})
    ]


def country_reliability(outcomes: Outcomes) -> list[Reliability]:
    """In ten bins of equal width; empty ones are left out."""
    known = outcomes[~np.isnan(outcomes["country_right"])]
    bins = np.minimum(known["country_probability"] * _TENTHS, _TENTHS - 1).astype(int)
    return [
        Reliability(
            probability=float(np.mean(some["country_probability"], dtype=np.float64)),
            accuracy=float(np.mean(some["country_right"], dtype=np.float64)),
            posts=len(some),
        )
        for some in (known[bins == number] for number in np.unique(bins))
    ]


def calibration_error(bins: list[Reliability]) -> float | None:
    """The expected calibration error (Guo et al. 2017)."""
    gaps = [abs(each.probability - each.accuracy) for each in bins]
    return float(np.average(gaps, weights=[each.posts for each in bins])) if bins else None


def _known(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return values[~np.isnan(values)]


def _mean(values: NDArray) -> float | None:
    return float(np.mean(values, dtype=np.float64)) if len(values) else None
