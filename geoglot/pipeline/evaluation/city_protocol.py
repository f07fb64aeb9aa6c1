"""The WNUT 2016 protocol (Izbicki et al. 2019, section 4.2): choose among a list of cities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from geoglot.earth.sphere import distance_km, to_vectors
from geoglot.errors import GeoglotError
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.staging import StrPath
from geoglot.posts import ReadOptions, Tally, read_posts
from geoglot.posts.tally import EXPECTED


@dataclass(frozen=True)
class CityScores:
    """Distances are between the chosen city and the true one."""

    candidates: int
    accuracy: float
    median_km: float
    mean_km: float


class CandidateCities:
    """A post's true city is the one nearest to it. The chosen one is nearest to the prediction."""

    def __init__(self, path: StrPath) -> None:
        """`path` is a table with the columns `name`, `lat` and `lon`."""
        tally = Tally()
        rows = list(read_posts(find_sources(path), ReadOptions(text_column="name"), tally))
        if not rows or tally.located < len(rows) or tally.skipped.keys() - EXPECTED:
            raise GeoglotError(f"every city in {path} needs a name, lat and lon; see `inspect`")
        self.degrees = np.array([(row.lat, row.lon) for row in rows])
        self.tree = KDTree(to_vectors(*self.degrees.T))

    def score(self, true: NDArray[np.floating], predicted: NDArray[np.floating]) -> CityScores:
        """Both are `[posts, 2]`: latitude and longitude."""
        right, chosen = (self.tree.query(to_vectors(*each.T))[1] for each in (true, predicted))
        errors = distance_km(*self.degrees[right].T, *self.degrees[chosen].T)
        return CityScores(
            candidates=len(self.degrees),
            accuracy=float(np.mean(right == chosen)),
            median_km=float(np.median(errors)),
            mean_km=float(np.mean(errors)),
        )
