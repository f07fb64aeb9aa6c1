"""What holds for every architecture."""

import dataclasses
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import geoglot
from geoglot.models.registry import ARCHITECTURES
from tests.tiny import TINY

# These differ from `unicodecnn-small` in size alone, and have a test at their real size.
LARGER = {"unicodecnn-large", "unicodecnn-huge"}
TEXTS = [
    "Hoy llueve en Bogotá",
    "大阪は今日も雨",
    "",
    " ",
    "https://example.org",
    "nul\0 and half a pair \ud83d",
    "Grüße aus Berlin " * 2000,
    *("stuck in London traffic again"[:length] for length in range(1, 30, 4)),
]
LABELS = [("es", "ja", "", "de", "en")[number % 5] for number in range(len(TEXTS))]


@pytest.fixture(scope="module", params=[name for name in ARCHITECTURES if name not in LARGER])
def name(request):
    assert request.param in TINY
    return request.param


@pytest.fixture(scope="module")
def locator(name, trained):
    return geoglot.load(trained(name))


def assert_same(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        theirs = dataclasses.asdict(theirs)
        assert ours.pop("radius_km") == pytest.approx(theirs.pop("radius_km"), rel=1e-3, abs=0.1)
        assert ours == pytest.approx(theirs, abs=1e-3)


def test_it_learns_and_its_radius_is_honest(name, locator, unseen_tweets):
    scores = geoglot.evaluate(unseen_tweets, locator)
    # Naming one place for every post is 6,000 km off or more, and right on one country in ten.
    assert scores.median_km < 4500
    assert name == "bilstm-quantile" or scores.country_accuracy > 0.35
    assert 0.82 < scores.radius_coverage < 0.98


def test_an_authors_posts_say_more_than_one_of_them(locator, unseen_tweets):
    posts, authors = (geoglot.evaluate(unseen_tweets, locator, by_author=x) for x in (False, True))
    assert authors.posts == posts.posts / 4
    assert authors.mean_km < 1.05 * posts.mean_km
    assert authors.radius_coverage > 0.75


def test_any_text_gets_a_place_on_earth(locator):
    for prediction in locator.locate_many(TEXTS):
        assert abs(prediction.lat) <= 90
        assert abs(prediction.lon) <= 180
        assert 0 < prediction.radius_km <= math.pi * 6371 + 0.1
        assert prediction.place


def test_a_text_with_nothing_to_go_on_gets_a_wide_radius(locator):
    assert locator.locate("https://example.org").radius_km > 5000


def test_a_prediction_does_not_depend_on_its_batch(locator):
    alone = list(map(locator.locate, TEXTS, LABELS))
    in_a_crowd = locator.locate_many(
        [*TEXTS, *["Bom dia, São Paulo"] * 600, *TEXTS], [*LABELS, *["pt"] * 600, *LABELS]
    )
    assert_same(map(dataclasses.asdict, in_a_crowd[: len(TEXTS)]), alone)
    assert_same(map(dataclasses.asdict, in_a_crowd[-len(TEXTS) :]), alone)


def test_the_folder_can_be_moved(name, trained, locator, tmp_path):
    moved = geoglot.load(shutil.copytree(trained(name), tmp_path / "elsewhere"))
    assert moved.locate_many(TEXTS, LABELS) == locator.locate_many(TEXTS, LABELS)


def test_the_saved_model_predicts_the_same_without_geoglot(name, trained, locator, tmp_path):
    script = Path(__file__).parent / "pipeline/inference/serve_saved_model.py"
    signature, inputs = "serving_default", {"text": TEXTS}
    if name.startswith("lang"):
        signature, inputs = "with_language", {"text": TEXTS, "language": LABELS}
    command = [sys.executable, script, geoglot.export(trained(name), tmp_path), signature]
    served = subprocess.run(command, input=json.dumps(inputs), capture_output=True, text=True)
    assert served.returncode == 0, served.stderr
    columns = json.loads(served.stdout)
    absent = dict.fromkeys(field.name for field in dataclasses.fields(geoglot.Prediction))
    rows = [
        absent | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]
    assert_same(rows, locator.locate_many(TEXTS, LABELS))


def test_features_have_a_row_for_each_text(locator):
    features = locator.embed(TEXTS)
    assert len(features) == len(TEXTS)
    assert locator.embed([]).shape == (0, features.shape[1])
    assert locator.embed(TEXTS[:1])[0] == pytest.approx(features[0], abs=1e-4)
