import numpy as np
import pytest
import tensorflow as tf

from geoglot.earth.sphere import distance_km, to_degrees, to_vectors
from geoglot.models.centres import Centres, city_centres, fit_centres
from geoglot.models.distribution import mixture_distribution
from geoglot.models.layers.mixture import MixtureHead

CONCENTRATIONS = 10.0 ** np.arange(8)


def head_at(directions, concentrations, **options):
    head = MixtureHead(len(directions), **options)
    head(np.zeros((1, 2)))
    log_concentrations = np.log(np.broadcast_to(concentrations, len(directions)))
    head.start_at(Centres(np.asarray(directions), log_concentrations, np.zeros(len(directions))))
    return head


def as_places(points, extent_km=0.0):
    return np.pad(points, [(0, 0), (0, 1)], constant_values=extent_km).astype(np.float32)


@pytest.mark.parametrize("concentration", CONCENTRATIONS)
def test_the_fused_loss_agrees_with_tfp_in_float64(concentration):
    chance, spread = np.random.default_rng(0), concentration**-0.5

    def scattered(count):
        vectors = to_vectors(47.4, 8.5) + chance.normal(0, spread, (count, 3))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    head = head_at(scattered(5), concentration * chance.uniform(0.5, 1, 5))
    places, logits = as_places(scattered(50)), chance.normal(size=(50, 5)).astype(np.float32)
    reference = mixture_distribution(logits, head.directions, head.concentrations)
    expected = reference.log_prob(tf.math.l2_normalize(places[:, :3].astype(float), axis=1))
    np.testing.assert_allclose(-head.loss(places, logits), expected, atol=1e-3)


@pytest.mark.parametrize("extent_km", [0, 300])
@pytest.mark.parametrize("concentration", CONCENTRATIONS)
def test_the_mixture_integrates_to_one(concentration, extent_km):
    if extent_km and concentration < 10:
        pytest.skip("the flat top's area is approximate for a component as wide as the Earth")
    # With both components on the axis, the density depends on the polar angle alone.
    head = head_at([[0, 0, 1.0], [0, 0, -1.0]], concentration)
    half = np.geomspace(1e-6, np.pi / 2, 20_000)
    angles = np.concatenate([half, np.pi - half[::-1]])
    points = np.stack([np.sin(angles), 0 * angles, np.cos(angles)], axis=1)
    logits = np.tile(np.float32([0.3, -1.0]), (len(points), 1))
    density = np.exp(-head.loss(as_places(points, extent_km), logits))
    assert np.trapezoid(density * 2 * np.pi * np.sin(angles), angles) == pytest.approx(1, abs=2e-3)


def test_a_box_favours_no_component_inside_it():
    head = head_at(to_vectors([0, 0, 0], [0, 4, 20]), 1e4)
    at_centre, near_edge, outside = head.log_densities(as_places(to_vectors([0], [0]), 500))[0]
    assert at_centre == near_edge
    assert outside < at_centre - 100


@pytest.mark.parametrize("train_centres", [False, True])
def test_centres_learn_only_when_asked(train_centres):
    head = head_at(to_vectors([10], [10]), 1e4, train_centres=train_centres)
    place = as_places(to_vectors([11], [10]))
    with tf.GradientTape() as tape:
        loss = head.loss(place, head(np.ones((1, 2))))
    for weight, gradient in zip(
        head.trainable_weights, tape.gradient(loss, head.trainable_weights), strict=True
    ):
        weight.assign_sub(0.1 * gradient)
    moved_north = to_degrees(head.directions)[0][0] > 10.01
    widened = head.concentrations[0] < 0.99e4
    assert moved_north == widened == train_centres


def test_the_papers_centres_are_10000_cities_43_km_wide():
    centres = city_centres()
    assert len(centres.directions) == 10_000
    assert 6371 * np.exp(-centres.log_concentrations / 2) == pytest.approx(43, abs=0.1)
    assert distance_km(*to_degrees(centres.directions[:20]), 31.22, 121.46).min() < 10  # Shanghai


def test_fitted_centres_stay_on_the_posts_across_the_date_line_and_ignore_wide_boxes():
    lon = np.random.default_rng(0).normal(180, 0.2, 300)
    points = np.concatenate([to_vectors(np.full(300, -17), lon), to_vectors([5] * 50, [60] * 50)])
    centres = fit_centres(points, np.repeat([0.0, 900.0], [300, 50]), None, seed=0)
    assert distance_km(*to_degrees(centres.directions), -17, 180).max() < 100
    assert np.exp(centres.log_priors).sum() == pytest.approx(1)
