import dataclasses
import json

import numpy as np
import pytest

import geoglot
from geoglot.pipeline.evaluation.bootstrap import intervals
from geoglot.pipeline.evaluation.city_protocol import CandidateCities
from geoglot.pipeline.evaluation.outcomes import outcomes_of
from geoglot.pipeline.evaluation.scores import (
    calibration_error,
    country_reliability,
    error_by_share_answered,
    score,
)
from geoglot.posts import Post

DEGREE_KM = 111.195


def test_each_figure_is_over_the_posts_that_have_its_label():
    posts = [
        Post(lat=0.1, lon=5, country="GH", language="en"),
        Post(lat=2, lon=5, country="TG"),
        Post(lat=20, lon=5),
        Post(country="GH", language="fr"),
    ]
    guess = {"lat": 0, "lon": 5, "radius_km": 300, "country": "GH", "language": "en"}
    guess["country_probability"] = 0.5
    scores = score(outcomes_of(posts, {name: [value] * 4 for name, value in guess.items()}))
    assert (scores.posts, scores.located_posts) == (4, 3)
    assert scores.median_km == pytest.approx(2 * DEGREE_KM, rel=1e-5)
    assert scores.mean_km == pytest.approx(22.1 / 3 * DEGREE_KM, rel=1e-5)
    thirds = {50: 1, 100: 1, 500: 2, 1000: 2, 2000: 2, 3000: 3}
    assert scores.accuracy_at_km == pytest.approx({km: n / 3 for km, n in thirds.items()})
    assert scores.radius_coverage == scores.country_accuracy == pytest.approx(2 / 3)
    assert scores.language_accuracy == 0.5


def test_posts_are_scored_by_language_and_the_unplaced_are_counted(locator, tmp_path):
    rows = [
        {"text": "大阪は今日も雨", "country": "JP", "lang": "ja"},
        {"text": "大阪に着いた", "country": "PE", "lang": "ja"},
        {"text": "Grüße aus Berlin", "country": "DE"},
        {"text": "nowhere", "country": None},
    ]
    path = tmp_path / "posts.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    result = geoglot.evaluate(path, locator)
    accuracies = {name: scores.country_accuracy for name, scores in result.by_language.items()}
    assert accuracies == {"ja": 0.5, "und": 1.0}
    assert result.median_km is None
    assert result.skipped == {"no coordinates and no country": 1}


def scored(errors_km, radii_km=0, authors=None, right=True, probability=1):
    """Outcomes with these errors, along a meridian."""
    errors_km, radii_km, authors, right, probability = np.broadcast_arrays(
        errors_km, radii_km, authors, right, probability
    )
    posts = [
        Post(lat=km / DEGREE_KM, lon=0, country="GH", author=author and str(author))
        for km, author in zip(errors_km, authors, strict=True)
    ]
    guesses = dict.fromkeys(("lat", "lon", "language"), np.zeros(len(posts)))
    guesses |= {"radius_km": radii_km, "country_probability": probability}
    return outcomes_of(posts, guesses | {"country": np.where(right, "GH", "TG")})


def test_error_is_shown_for_the_surest_posts_first_and_ties_go_together():
    steps = error_by_share_answered(scored([400, 10, 30, 200], radii_km=[300, 20, 20, 250]))
    assert [dataclasses.astuple(step) for step in steps] == [
        pytest.approx(step, rel=1e-4)
        for step in [(0.5, 20, 20, 20, 0.5), (0.75, 250, 30, 80, 2 / 3), (1, 300, 115, 160, 0.5)]
    ]


def test_the_calibration_error_weighs_each_bin_by_its_posts():
    outcomes = scored(np.ones(4), right=[1, 1, 0, 0], probability=[1, 0.95, 0.9, 0.25])
    expected = 3 / 4 * (0.95 - 2 / 3) + 1 / 4 * 0.25
    assert calibration_error(country_reliability(outcomes)) == pytest.approx(expected)


@pytest.mark.parametrize("authors", [400, 10_000])
def test_intervals_are_as_wide_as_theory_says_however_often_an_author_repeats(authors):
    errors = np.random.default_rng(0).normal(1000, 100, authors)
    found = intervals(scored(np.repeat(errors, 3), authors=np.repeat(range(1, authors + 1), 3)))
    width = 2 * 1.96 * 100 / np.sqrt(authors)
    assert np.ptp(found["mean_km"]) == pytest.approx(width, rel=0.15)
    assert np.ptp(found["median_km"]) == pytest.approx(np.sqrt(np.pi / 2) * width, rel=0.35)
    assert found["median_km"][0] < np.median(errors) < found["median_km"][1]


def test_authors_shared_with_training_are_reported(locator, tweets, unseen_tweets, caplog):
    assert geoglot.evaluate(unseen_tweets, locator).authors_seen_in_training == 0
    assert "training data" not in caplog.text
    mixed = geoglot.evaluate([tweets, unseen_tweets], locator)
    assert (mixed.authors_seen_in_training, mixed.authors) == (500, 650)
    assert "500 of these 650 authors" in caplog.text


def test_abstaining_gives_the_step_of_the_curve_that_it_names(locator, unseen_tweets):
    everything = geoglot.evaluate(unseen_tweets, locator)
    step = everything.answered[4]
    careful = geoglot.Locator(locator.model, max_radius_km=step.max_radius_km)
    some = geoglot.evaluate(unseen_tweets, careful)
    assert some.located_posts == round(step.share * everything.posts)
    assert some.mean_km == pytest.approx(step.mean_km)
    assert some.mean_km < everything.mean_km
    assert some.baseline == everything.baseline
    assert everything.baseline.median_km > 3000


def test_the_city_protocol_measures_between_cities(tmp_path):
    path = tmp_path / "cities.csv"
    path.write_text("Name,Latitude,Longitude\nWest,0,179\nEast,0,-178\nNorth,10,179\n")
    true = np.array([[0.2, 179.1], [0, -179.9], [9, 179]])
    predicted = np.array([[-3, 170], [1, -177], [1, 179]])
    scores = CandidateCities(path).score(true, predicted)
    assert (scores.candidates, scores.accuracy) == (3, pytest.approx(1 / 3))
    assert scores.median_km == pytest.approx(3 * DEGREE_KM, rel=1e-5)
    assert scores.mean_km == pytest.approx(13 / 3 * DEGREE_KM, rel=1e-5)


def test_a_city_without_a_place_is_not_dropped_quietly(tmp_path):
    path = tmp_path / "cities.csv"
    path.write_text("name,lat,lon\nWest,0,179\nEast,0,-178\nLost,,\n")
    with pytest.raises(geoglot.GeoglotError, match="needs a name, lat and lon"):
        CandidateCities(path)
