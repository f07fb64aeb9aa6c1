import numpy as np
import pytest
import tensorflow as tf

from geoglot.earth.gazetteer import build_gazetteer, whole_cities
from geoglot.earth.sphere import distance_km, to_degrees, to_vectors
from geoglot.models.centres import city_centres
from geoglot.models.distribution import mixture_distribution
from geoglot.pipeline.inference.best_column import BestColumn
from geoglot.pipeline.inference.place_names import PlaceNames
from geoglot.pipeline.inference.points import point_rule, spread_out
from geoglot.pipeline.inference.radius import radius_km
from geoglot.prediction import RULES


def mixture(*components):
    """From (lat, lon, spread in km, weight)."""
    lat, lon, spread, weight = np.array(components, dtype=float).T
    values = weight[None], to_vectors(lat, lon), (6371 / spread) ** 2
    return [tf.constant(value, tf.float32) for value in values]


def point(rule, weights, directions, concentrations, near_km=100):
    return point_rule(rule, directions, concentrations, spread_out(directions.numpy()), near_km)(
        weights
    )


def km_from(points, lat, lon):
    return distance_km(*to_degrees(points), lat, lon)


def test_the_maximum_is_not_the_heaviest_components_centre():
    two_that_overlap = mixture((0, 0, 43, 0.4), (40, 179.8, 43, 0.3), (40, -179.8, 43, 0.3))
    assert km_from(point("likelihood", *two_that_overlap), 40, 180) < 0.1


def test_each_rule_takes_its_own_point():
    sharp, near, wide = (0, 0, 1, 0.1), (0, 10, 50, 0.35), (0, 20, 300, 0.2)
    parts = mixture(sharp, near, wide, (0, 40, 300, 0.35))
    assert km_from(point("likelihood", *parts), 0, 0) < 1
    assert km_from(point("median", *parts), 0, 10) < 5
    assert km_from(point("mean", *parts), 0, 20) < 250


def test_the_median_rule_takes_in_two_towns_unless_one_is_nearly_sure():
    def towns(west):
        parts = mixture((0, 0, 2, west), (0, 1.2, 2, 0.95 - west), (0, 30, 2, 0.05))
        return point("median", *parts)

    assert km_from(towns(0.5), 0, 0) < 100 > km_from(towns(0.5), 0, 1.2)
    assert km_from(towns(0.9), 0, 0) < 1


def test_with_10000_components_no_city_beats_the_point_found():
    centres, chance = city_centres(), np.random.default_rng(0)
    logits = chance.normal(0, 3, (8, 10_000))
    directions, concentrations = centres.directions, np.exp(centres.log_concentrations)
    parts = [tf.cast(x, tf.float32) for x in (tf.nn.softmax(logits), directions, concentrations)]
    weights = parts[0].numpy()

    def density(points):
        return weights @ np.exp(concentrations[0] * (directions @ np.transpose(points) - 1))

    def mean_km(points):
        return weights @ np.arccos(np.clip(directions @ np.transpose(points), -1, 1)) * 6371

    def found(rule):
        return to_vectors(*to_degrees(point(rule, *parts)))

    heavy = directions[np.argsort(-weights)[:, :100].ravel()]
    assert np.all(np.diag(density(found("likelihood"))) >= 0.99 * density(heavy).max(axis=1))
    assert np.all(np.diag(mean_km(found("mean"))) <= 1.005 * mean_km(heavy).min(axis=1))


@pytest.mark.parametrize("rule", RULES)
def test_opposite_components_still_give_a_point_on_the_sphere(rule):
    found = point(rule, *mixture((90, 0, 10, 0.5), (-90, 0, 10, 0.5)))
    assert np.linalg.norm(found) == pytest.approx(1)


@pytest.mark.parametrize(
    "components", [[(10, 10, 40, 1.0)], [(10, 10, 20, 0.6), (10, 10, 3, 0.1), (12, 19, 20, 0.3)]]
)
def test_the_radius_is_near_the_90th_percentile_of_samples(components):
    weights, directions, concentrations = mixture(*components)
    samples = mixture_distribution(np.log(weights[0]), directions, concentrations).sample(
        20_000, seed=(1, 2)
    )
    radius = radius_km(directions[:1], weights, directions, concentrations, 0.9)
    assert float(radius[0]) == pytest.approx(np.quantile(km_from(samples, 10, 10), 0.9), rel=0.03)


def test_the_place_is_the_nearest_city_anywhere():
    chance = np.random.default_rng(0)
    towns = to_vectors([city.lat for city in whole_cities()], [city.lon for city in whole_cities()])
    inhabited = towns[chance.integers(len(towns), size=300)] + chance.normal(0, 0.003, (300, 3))
    edges = to_vectors([90, -90, -17, -17], [0, 0, 180, -180])
    points = to_vectors(
        *to_degrees(np.concatenate([chance.normal(size=(300, 3)), inhabited, edges]))
    )
    found = PlaceNames(build_gazetteer())(tf.constant(points, tf.float32))
    expected = [whole_cities()[nearest].name for nearest in np.argmax(points @ towns.T, axis=1)]
    assert [name.decode() for name in found["place"].numpy()] == expected
    assert km_from(points, found["lat"], found["lon"]).max() < 0.01


def test_a_district_is_named_by_its_city_and_a_neighbour_by_itself():
    mitte, potsdam = (52.52, 13.405), (52.399, 13.066)
    points = tf.constant(to_vectors(*zip(mitte, potsdam, strict=True)), tf.float32)
    assert list(PlaceNames(build_gazetteer())(points)["place"].numpy()) == [b"Berlin", b"Potsdam"]


@pytest.mark.parametrize("gain", [lambda cosines: np.exp(300 * (cosines - 1)), lambda x: x - 1])
@pytest.mark.parametrize("evenness", [0.002, 0.05, 50])
def test_the_search_by_regions_finds_the_plain_products_maximum(gain, evenness):
    places = city_centres(1001).directions.astype(np.float32)
    matrix = gain(places[:700] @ places.T)
    weights = np.random.default_rng(0).dirichlet(np.full(700, evenness), 200).astype(np.float32)
    search, totals = BestColumn(tf.constant(matrix), tf.constant(places)), weights @ matrix
    assert len(search.blocks) > 1
    columns, best = search(weights)
    np.testing.assert_allclose(best, totals.max(axis=1), atol=1e-3)
    np.testing.assert_allclose(totals[np.arange(200), columns], totals.max(axis=1), atol=1e-3)


def test_each_post_of_a_batch_gets_its_own_radius():
    _, directions, concentrations = mixture((0, 0, 5, 0), (0, 9, 5, 0), (0, 90, 5, 0))
    weights = tf.constant([[0.8, 0.2, 0.0], [0.0, 0.95, 0.05], [0.5, 0.3, 0.2], [0.95, 0.0, 0.05]])
    radii = radius_km(tf.gather(directions, [0, 1, 0, 0]), weights, directions, concentrations, 0.9)
    spread_km = 5 * np.sqrt(-2 * np.log(0.1))
    np.testing.assert_allclose(radii, [1001, spread_km, 10_008, spread_km], rtol=0.01)
