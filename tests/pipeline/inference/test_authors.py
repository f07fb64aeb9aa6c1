import csv
import json

import numpy as np
import pytest

import geoglot
from geoglot import GeoglotError
from geoglot.cli.main import main
from geoglot.pipeline.inference.authors import sharpened
from geoglot.pipeline.model import Pooling
from geoglot.posts import Post
from geoglot.posts.authors import gathered

TOWNS = [(40.7, -74.0), (34.1, -118.2), (41.9, -87.6), (29.8, -95.4), (47.6, -122.3)]


def test_an_author_is_where_most_of_their_posts_are_even_at_the_date_line():
    posts = [Post(lat=0, lon=lon, author="a") for lon in (20, 179.9, -179.9, 179.8, -179.8)]
    posts += [Post(country=code, author="b") for code in ("FR", None, None, None, "DE", "DE")]
    (a, own), (b, _) = gathered(posts)
    assert (a.id, abs(a.lon), len(own)) == ("a", pytest.approx(179.85, abs=0.06), 5)
    assert (b.id, b.lat, b.country) == ("b", None, "DE")


def test_more_posts_sharpen_only_as_far_as_calibration_saw():
    usual = {"country": np.float32([1, 0]).tobytes()}
    pooling = Pooling(most_posts=9, exponents={"country": 0.5}, usual=usual)
    pooled = sharpened({"country": np.float32([[1, 1]] * 3)}, np.array([4, 9, 900]), pooling)
    assert pooled["country"].tolist() == [[1, 2], [1, 3], [1, 3]]


def test_predict_writes_a_row_for_each_author_and_counts_posts_without_one(
    model, locator, tmp_path, capsys
):
    posts, out = tmp_path / "posts.csv", tmp_path / "authors.csv"
    posts.write_text(
        "author,text\nb,what a long week\na,大阪に着いた\n,nobody\nc,\nb,London is home\nc,\n"
    )
    assert main(["predict", str(posts), "--model", model, "--out", str(out), "--by-author"]) == 0
    assert "no author" in capsys.readouterr().err
    b, a, c = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
    assert [(row["id"], row["author"]) for row in (b, a, c)] == [("b", "b"), ("a", "a"), ("c", "c")]
    assert float(a["radius_km"]) == pytest.approx(locator.locate("大阪に着いた").radius_km, abs=0.2)
    both = locator.locate_author(["London is home", "what a long week"])
    assert (b["country"], float(b["lat"])) == ("GB", pytest.approx(both.lat, abs=1e-3))
    assert float(c["radius_km"]) > 5000


def test_posts_with_no_authors_cannot_go_by_author(locator, tmp_path):
    (tmp_path / "posts.csv").write_text("text\nhello\n")
    with pytest.raises(GeoglotError, match="no post has an author"):
        geoglot.predict(tmp_path / "posts.csv", locator, tmp_path / "out.csv", by_author=True)
    assert not (tmp_path / "out.csv").exists()


def write_friends(path, authors, seed):
    """Authors write alike everywhere, but each mentions one of their town's people, once."""
    chance = np.random.default_rng(seed)
    with path.open("w") as file:
        for author in range(authors):
            town = chance.integers(len(TOWNS))
            texts = [f"lol {chance.integers(300)} ok" for _ in range(7)]
            for text in [*texts, f"hey @town{town}person{chance.integers(15)}"]:
                row = dict(zip(("lat", "lon"), TOWNS[town], strict=True))
                print(json.dumps(row | {"text": text, "author": f"{seed}-{author}"}), file=file)
    return path


def test_prolific_authors_get_a_model_of_their_own_that_finds_a_single_clue(tmp_path):
    folder = geoglot.train(write_friends(tmp_path / "a.jsonl", 400, 1), tmp_path / "m", epochs=1)
    locator = geoglot.load(folder)
    assert locator.model.author_model.manifest.pooling.fewest_posts == 8
    scores = geoglot.evaluate(write_friends(tmp_path / "b.jsonl", 200, 2), locator, by_author=True)
    assert scores.accuracy_at_km[50] > 0.9
    assert scores.radius_coverage > 0.8
    many = locator.locate_author(["lol 7 ok"] * 30 + ["hey @town1person3"] * 10)
    assert many.lon == pytest.approx(TOWNS[1][1], abs=0.5)
