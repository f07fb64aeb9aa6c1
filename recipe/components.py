"""Places the mixture's components: narrow ones on cities, and wide ones fitted to the posts."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.earth.cities import City, cities
from geoglot.earth.sphere import to_vectors
from geoglot.models.centres import Centres, fit_centres
from geoglot.posts import Post
from recipe.areas import countries

CITY_COMPONENTS, WIDE_COMPONENTS = 1200, 360

_CITY_SPREAD_KM = 18.0
_LEAST_GAP_KM = 40.0
_LARGE_POPULATION = 1_500_000
_IMAGINED_POSTS = 20
_POSTS_FOR_WIDE = 30_000


def world_centres(posts: Sequence[Post], seed: int) -> Centres:
    """k-means alone would put "Lyon" between Lyon and its neighbours, and name a village there."""
    chosen = chosen_cities(Counter(post.country for post in posts), CITY_COMPONENTS)
    directions = to_vectors([city.lat for city in chosen], [city.lon for city in chosen])

    located = np.array([(post.lat, post.lon) for post in posts if post.lat is not None])
    points = to_vectors(*located[:: len(located) // _POSTS_FOR_WIDE + 1].T)
    wide = fit_centres(points, np.zeros(len(points)), WIDE_COMPONENTS, seed)

    gaps, nearest = KDTree(directions).query(points)
    near = np.bincount(nearest[gaps < _LEAST_GAP_KM / EARTH_RADIUS_KM], minlength=len(chosen)) + 1
    concentration = 2 * np.log(EARTH_RADIUS_KM / _CITY_SPREAD_KM)
    return Centres(
        np.concatenate([directions, wide.directions]),
        np.concatenate([np.full(len(chosen), concentration), wide.log_concentrations]),
        np.concatenate([np.log(near / near.sum()), wide.log_priors]) - np.log(2),
    )


def chosen_cities(posts: Counter[str | None], count: int) -> list[City]:
    """`count` cities, none of them a suburb of an earlier one in its country."""
    chosen: list[City] = []
    taken: dict[str, np.ndarray] = {}
    for city in _by_importance(posts):
        direction = to_vectors([city.lat], [city.lon])
        others = taken.get(city.country, np.zeros((0, 3)))
        if np.all(np.linalg.norm(others - direction, axis=1) > _LEAST_GAP_KM / EARTH_RADIUS_KM):
            chosen.append(city)
            taken[city.country] = np.concatenate([others, direction])
            if len(chosen) == count:
                break
    return chosen


def _by_importance(posts: Counter[str | None]) -> Iterator[City]:
    """Each country's largest, the world's largest, and then most where people post most."""
    yield from {city.country: city for city in reversed(cities())}.values()
    yield from (city for city in cities() if city.population >= _LARGE_POPULATION)
    keenness = {
        code: ((posts[code] + _IMAGINED_POSTS) / area.population) ** (1 / 3)
        for code, area in countries().items()
    }
    yield from sorted(cities(), key=lambda city: -city.population * keenness[city.country])
