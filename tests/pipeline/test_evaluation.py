import json

import numpy as np
import pytest

import geoglot
from geoglot.pipeline.evaluation.city_protocol import CandidateCities
from geoglot.pipeline.evaluation.outcomes import outcomes_of
from geoglot.pipeline.evaluation.scores import score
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
