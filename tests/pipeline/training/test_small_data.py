"""The default architecture, with its default settings, on awkward data."""

import numpy as np
import pytest

import geoglot
from geoglot.earth.sphere import distance_km

FILLER = [
    "well",
    "so",
    "today",
    "the",
    "and",
    "again",
    "really",
    "just",
    "what",
    "now",
    "maybe",
    "here",
    "that",
    "was",
    "good",
    "long",
]


def write(path, towns, count, seed, scatter=0.01):
    """Each post has its town's word among fillers, and lies about a kilometre from the town."""
    chance, rows = np.random.default_rng(seed), ["text,lat,lon"]
    for word in chance.choice(list(towns), count):
        text = " ".join(chance.permutation([word, *chance.choice(FILLER, 6)]))
        lat, lon = chance.normal(towns[word], scatter)
        rows.append(f"{text},{lat:.4f},{(lon + 180) % 360 - 180:.4f}")
    path.write_text("\n".join(rows))
    return path


def trained_and_scored(folder, towns, count, **options):
    model = geoglot.train(write(folder / "a.csv", towns, count, 1, **options), folder / "model")
    locator = geoglot.load(model)
    return locator, geoglot.evaluate(write(folder / "b.csv", towns, 300, 2, **options), locator)


def test_200_posts_on_either_side_of_the_date_line(tmp_path):
    towns = {"bula": (-18.1, 178.4), "talofa": (-13.8, -171.8), "taveuni": (-16.8, 180)}
    locator, scores = trained_and_scored(tmp_path, towns, 200)
    assert scores.median_km < 3
    assert scores.mean_km < 30
    assert scores.radius_coverage > 0.75
    unsure = geoglot.Locator(locator.model, "mean").locate("")
    assert distance_km(unsure.lat, unsure.lon, -16.8, 180) < 400 < unsure.radius_km < 1500


def test_posts_from_one_city_are_placed_in_its_districts(tmp_path):
    towns = {"harbour": (59.90, 10.73), "hillside": (59.96, 10.67), "market": (59.92, 10.79)}
    _, scores = trained_and_scored(tmp_path, towns, 400, scatter=0.003)
    assert scores.mean_km < 1 < scores.baseline.mean_km
    assert scores.radius_coverage == pytest.approx(0.9, abs=0.1)


def test_posts_from_one_point_give_that_point(tmp_path):
    locator, scores = trained_and_scored(tmp_path, {"here": (10.5, -61.3)}, 60, scatter=0)
    assert scores.mean_km < 0.1
    assert locator.locate("here today").radius_km < 5
