"""Where a mixture's components start: at the largest cities, or fitted to the training posts."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.earth.cities import cities
from geoglot.earth.sphere import to_vectors

PAPER_COMPONENTS = 10_000
# The paper's "κ is initialised to 10" is log κ, a spread of 43 km; κ = 10 would be 2,000 km.
PAPER_LOG_CONCENTRATION = 10.0

_SCALE_STEP = 4  # each coarser scale has this many times fewer centres
_MIN_SPREAD = 1 / EARTH_RADIUS_KM


@dataclass(frozen=True)
class Centres:
    """Unit vectors `[components, 3]`, and for each its log κ and its log weight before any text."""

    directions: NDArray[np.float64]
    log_concentrations: NDArray[np.float64]
    log_priors: NDArray[np.float64]

    def joined_by(self, others: "Centres") -> "Centres":
        """These, then those of `others` that have no twin here: as wide, and within a spread."""
        from scipy.spatial import KDTree

        spreads = np.exp(-others.log_concentrations / 2)
        near = KDTree(self.directions).query_ball_point(others.directions, spreads)
        novel = [
            not np.any(np.abs(self.log_concentrations[twins] - own) < math.log(_SCALE_STEP))
            for twins, own in zip(near, others.log_concentrations, strict=True)
        ]
        pairs = zip(vars(self).values(), vars(others).values(), strict=True)
        return Centres(*(np.concatenate([ours, theirs[novel]]) for ours, theirs in pairs))


def city_centres(components: int | None = None) -> Centres:
    """The paper's choice: the most populous cities, equally likely and equally wide."""
    chosen = cities()[: components or PAPER_COMPONENTS]
    directions = to_vectors([city.lat for city in chosen], [city.lon for city in chosen])
    return Centres(directions, np.full(len(chosen), PAPER_LOG_CONCENTRATION), np.zeros(len(chosen)))


def fit_centres(
    points: NDArray[np.float64], extents_km: NDArray[np.float64], components: int | None, seed: int
) -> Centres:
    """About `components` centres for unit vectors `[posts, 3]`, by k-means at several scales.

    Fine components name a town. Coarse ones let a vague text name a region with one weight, and
    keep some density between the towns.
    """
    # The centre of a state's box is no place where people live.
    precise = extents_km <= max(100.0, float(np.median(extents_km)))
    places, posts = np.unique(points[precise], axis=0, return_counts=True)
    components = components or int(np.clip(4 * math.sqrt(len(points)), 8, 4096))
    size = min(max(components * (_SCALE_STEP - 1) // _SCALE_STEP, 1), len(places))
    scales = []
    while size:
        scales.append(_cluster(places, posts, size, seed))
        size //= _SCALE_STEP
    directions, spreads, shares = map(np.concatenate, zip(*scales, strict=True))
    return Centres(directions, -2 * np.log(spreads), np.log(shares / len(scales)))


def _cluster(
    places: NDArray[np.float64], posts: NDArray[np.int64], size: int, seed: int
) -> tuple[NDArray[np.float64], ...]:
    """Each cluster's direction, its spread along one axis in radians, and its share of posts."""
    from scipy.spatial import KDTree
    from sklearn.cluster import KMeans

    fitted = KMeans(size, n_init=1, max_iter=30, random_state=seed).fit(places, sample_weight=posts)
    _, cluster = np.unique(fitted.labels_, return_inverse=True)
    counts = np.bincount(cluster, posts)
    sums = np.stack([np.bincount(cluster, posts * axis) for axis in places.T], axis=-1)
    sums[np.linalg.norm(sums, axis=1) < 1e-9] = places[0]  # opposite points have no mean
    directions = sums / np.linalg.norm(sums, axis=1, keepdims=True)

    # A cluster of few posts says little about its spread, so one imagined post lies half-way to
    # the nearest other centre.
    gaps = np.nan_to_num(KDTree(directions).query(directions, k=2)[0][:, 1], posinf=0)
    squares = np.bincount(cluster, posts * np.sum((places - directions[cluster]) ** 2, axis=1))
    spreads = np.sqrt((squares + (gaps / 2) ** 2) / (2 * (counts + 1)))
    return directions, np.maximum(spreads, _MIN_SPREAD), counts / counts.sum()
