"""How far the headline figures would move on another sample of authors."""

import numpy as np
from numpy.typing import NDArray

from geoglot.pipeline.data.authors import author_numbers
from geoglot.pipeline.evaluation.outcomes import Outcomes
from geoglot.pipeline.evaluation.scores import covered

_RESAMPLES = 1000
_MOST_GROUPS = 2000


def intervals(outcomes: Outcomes) -> dict[str, tuple[float, float]]:
    """95% percentile intervals, by the name of the figure. A single author gives none.

    Authors are resampled, not posts, since an author's posts err together. Many authors are first
    dealt at random into groups, which vary as much in sum and keep the cost from growing.
    """
    random = np.random.default_rng(0)
    authors = author_numbers(outcomes["author"])
    groups = (random.permutation(authors.max() + 1) % _MOST_GROUPS)[authors]
    size = groups.max() + 1
    if size < 2:
        return {}
    draws = random.multinomial(size, np.full(size, 1 / size), _RESAMPLES).astype(np.float64)

    figures = {"median_km": _medians(outcomes["error_km"], groups, draws)}
    for name, values in {
        "mean_km": outcomes["error_km"],
        "radius_coverage": covered(outcomes),
        "country_accuracy": outcomes["country_right"],
    }.items():
        known = ~np.isnan(values)
        totals, counts = (
            draws @ np.bincount(groups[known], x, size) for x in (values[known], None)
        )
        figures[name] = totals[counts > 0] / counts[counts > 0]
    return {
        name: (float(np.quantile(values, 0.025)), float(np.quantile(values, 0.975)))
        for name, values in figures.items()
        if len(values)
    }


def _medians(errors: NDArray, groups: NDArray[np.int64], draws: NDArray[np.float64]) -> NDArray:
    """Each resample's median, to the nearest of a thousand of the sample's quantiles."""
    known = ~np.isnan(errors)
    if not known.any():
        return np.zeros(0)
    marks = np.unique(np.quantile(errors[known], np.linspace(0, 1, 1001), method="inverted_cdf"))
    histograms = np.zeros((draws.shape[1], len(marks)))
    np.add.at(histograms, (groups[known], np.searchsorted(marks, errors[known])), 1)
    running = np.cumsum(draws @ histograms, axis=1)
    running = running[running[:, -1] > 0]
    return marks[np.argmax(running >= running[:, -1:] / 2, axis=1)]
