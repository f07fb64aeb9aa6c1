import json

import pytest

import geoglot
from geoglot.pipeline.evaluation import outcomes_of, score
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
