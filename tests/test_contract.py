"""What holds for every architecture."""

import dataclasses
import math
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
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
HOSTILE = [b"\xff\xfe\x80", "大阪".encode()[:-1], b"\xc0\xaf" * 500, b"x" * 1_000_000]

# TF Serving links TensorFlow's ops and tensorflow-text's. These of the latter are known to be among
# them. It has no Python, and its usual image has no GPU kernels.
LINKED_TEXT_OPS = {"NormalizeUTF8"}
NOT_ON_THE_SERVER = "PyFunc|Cudnn|Xla"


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


def test_the_saved_model_suits_the_stock_server(name, trained, locator, tmp_path):
    script = Path(__file__).parent / "pipeline/inference/serve_saved_model.py"
    command = [sys.executable, script, geoglot.export(trained(name), tmp_path)]
    texts = [*(text.encode(errors="surrogatepass") for text in TEXTS), *HOSTILE]
    inputs = {"text": texts, "language": [label.encode() for label in LABELS] + HOSTILE}
    served = subprocess.run(command, input=pickle.dumps(inputs), capture_output=True)
    assert served.returncode == 0, served.stderr.decode()
    report = pickle.loads(served.stdout)

    assert report["ops_beyond_tensorflow"] <= LINKED_TEXT_OPS
    assert not {op for op in report["ops"] if re.search(NOT_ON_THE_SERVER, op)}
    assert not report["needs_xla"]

    answers = report["answers"]
    signatures = {"serving_default", "features", *["components"] * (name != "bilstm-quantile")}
    if name.startswith("lang"):
        signatures |= {"with_language", "components_with_language", "features_with_language"}
    assert answers.keys() == report["warmed_up"] == signatures
    for batches in answers.values():
        assert [size for size, _ in batches] == [len(texts), 1, 0]
        for size, outputs in batches:
            for values in outputs.values():
                assert len(values) == size
                assert values.dtype == object or np.isfinite(values).all()

    def answer(signature):
        if name.startswith("lang"):
            signature = f"{signature}_with_language".removeprefix("serving_default_")
        return {key: values[: len(TEXTS)] for key, values in answers[signature][0][1].items()}

    columns = {
        key: [value.decode() for value in values] if values.dtype == object else values.tolist()
        for key, values in answer("serving_default").items()
    }
    absent = dict.fromkeys(field.name for field in dataclasses.fields(geoglot.Prediction))
    rows = [
        absent | dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]
    assert_same(rows, locator.locate_many(TEXTS, LABELS))
    assert answer("features")["features"] == pytest.approx(locator.embed(TEXTS, LABELS), abs=1e-4)
    if "components" in signatures:
        top, mixture = answer("components"), locator.mixture(TEXTS[1], LABELS[1])
        heaviest = np.sort(mixture.weights)[::-1][:32]
        assert top["weight"][1] == pytest.approx(heaviest, abs=1e-4)
        gaps = geoglot.to_vectors(top["lat"][1], top["lon"][1])[:, None] - mixture.directions
        chosen = np.linalg.norm(gaps, axis=-1).argmin(axis=1)
        assert mixture.weights[chosen] == pytest.approx(heaviest, abs=1e-4)
        assert top["concentration"][1] == pytest.approx(mixture.concentrations[chosen], rel=1e-4)


def test_features_have_a_row_for_each_text(locator):
    features = locator.embed(TEXTS)
    assert len(features) == len(TEXTS)
    assert locator.embed([]).shape == (0, features.shape[1])
    assert locator.embed(TEXTS[:1])[0] == pytest.approx(features[0], abs=1e-4)
