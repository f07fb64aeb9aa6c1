"""The TFX pipeline, run for real. `make test-tfx` names this file; plain `pytest` passes it by."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow as tf
from geographiclib.geodesic import Geodesic

import geoglot
from geoglot.cli.main import main
from geoglot.errors import GeoglotError
from geoglot.pipeline.synthetic import synthetic_tweets
from geoglot.tfx_config.gate import judge
from geoglot.tfx_config.pipeline.definition import create_pipeline
from geoglot.tfx_config.pipeline.local import run_locally
from tests.tiny import TINY


def prepared(folder, tweets):
    folder.mkdir(exist_ok=True)
    (folder / "posts.jsonl").write_text("".join(json.dumps(tweet) + "\n" for tweet in tweets))
    return geoglot.prepare(folder / "posts.jsonl", folder / "dataset")


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def held_out(tmp_path_factory):
    """The 600 `unseen_tweets`, among all that the good and the mislabelled models learn from."""
    tweets = [*synthetic_tweets(2000, 1), *synthetic_tweets(600, 2), *synthetic_tweets(1000, 3)]
    return prepared(tmp_path_factory.mktemp("held-out"), tweets)


@pytest.fixture(scope="module")
def first_run(dataset, held_out, tmp_path_factory):
    """The command, stopped part-way and run again. `lang` reads only the language, so is weak."""
    folder = tmp_path_factory.mktemp("production")
    command = [sys.executable, "-m", "geoglot", "tfx", dataset.folder]
    command += ["--held-out", held_out.folder, "--root", "tfx", "--out", "serving"]
    command += ["--architecture", "lang", "--epochs", "6", "--set", "batch_size=64"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    process = {"args": command, "cwd": folder, "env": environment, "text": True}
    with subprocess.Popen(**process, stderr=subprocess.PIPE) as stopped:
        next(line for line in stopped.stderr if line.startswith("Epoch 1"))
        stopped.terminate()
        assert stopped.stderr.read().endswith("interrupted\n")
    return folder, subprocess.run(**process, capture_output=True)


@pytest.fixture(scope="module")
def run(first_run, held_out):
    def run(dataset):
        folders = {"root": first_run[0] / "tfx", "out": first_run[0] / "serving"}
        training = TINY["ngram-mixture"]
        return run_locally(
            create_pipeline(dataset.folder, held_out.folder, **folders, training=training)
        )

    return run


@pytest.fixture(scope="module")
def second_run(run, dataset):
    return run(dataset)


def test_a_stopped_run_goes_on_and_pushes_the_first_model_without_log_noise(first_run):
    folder, command = first_run
    assert command.returncode == 0, command.stderr
    assert command.stdout == f"{folder}/serving/1\n"
    assert "no model is in service" in command.stderr
    assert "Going on from the checkpoint" in command.stderr
    ours = ("Training ", "Going on ", "Epoch ", "Blessed: ", "Saved ", "docker run ", *"0123456789")
    assert [line for line in command.stderr.splitlines() if not line.startswith(ours)] == []
    assert (folder / "serving/1/assets.extra/tf_serving_warmup_requests").exists()
    assert (folder / "serving/models.config").exists()


def test_a_better_model_is_pushed_and_answers_correctly(first_run, second_run):
    verdict, version = second_run
    assert verdict.median_km < 100 < 300 < verdict.in_service_median_km
    assert version == f"{first_run[0]}/serving/2"
    cities = {"Hoy llueve en Bogotá": (4.61, -74.08), "Grüße aus Berlin": (52.52, 13.41)}
    saved = tf.saved_model.load(version)
    answers = saved.signatures["serving_default"](text=tf.constant(list(cities)))
    assert answers["country"].numpy().tolist() == [b"CO", b"DE"]
    points = zip(answers["lat"].numpy().tolist(), answers["lon"].numpy().tolist(), strict=True)
    for city, point in zip(cities.values(), points, strict=True):
        assert Geodesic.WGS84.Inverse(*city, *point)["s12"] < 30_000


def test_a_worse_model_is_refused(first_run, second_run, run, unseen_tweets, tmp_path):
    folder, tweets = first_run[0], list(synthetic_tweets(1000, 3))
    texts = random.Random(0).sample([tweet["text"] for tweet in tweets], len(tweets))
    mislabelled = [tweet | {"text": text} for tweet, text in zip(tweets, texts, strict=True)]
    before = files_in(folder / "serving")

    verdict, version = run(prepared(tmp_path, mislabelled))
    assert (verdict.blessed, version) == (False, None)
    assert verdict.median_km > 3000
    assert files_in(folder / "serving") == before

    # Neither model was scored on what either had learned from, validation posts included.
    assert verdict.posts == 600
    models = folder.glob("tfx/artifacts/Trainer/model/*/model")
    last_two = sorted(models, key=lambda path: int(path.parent.name))[-2:]
    expected = [geoglot.evaluate(unseen_tweets, model).median_km for model in last_two]
    assert [verdict.in_service_median_km, verdict.median_km] == pytest.approx(expected, abs=0.05)


def test_an_equal_model_is_blessed(second_run, held_out):
    assert judge(second_run[1], second_run[1], held_out).blessed


def test_a_version_that_hides_its_authors_is_not_compared(second_run, held_out, tmp_path):
    foreign = Path(shutil.copytree(second_run[1], tmp_path / "7"))
    (foreign / "assets.extra/authors.npz").unlink()
    with pytest.raises(GeoglotError, match="which authors it learned from"):
        judge(second_run[1], str(foreign), held_out)


@pytest.fixture
def stops(tmp_path, capsys):
    """Gives the one line with which the command stops, having trained nothing."""

    def stops(dataset, held_out, *flags):
        folders = ["--root", str(tmp_path / "tfx"), "--out", str(tmp_path / "serving")]
        capsys.readouterr()
        assert main(["tfx", dataset.folder, "--held-out", held_out.folder, *folders, *flags]) == 1
        assert not [*tmp_path.glob("tfx/artifacts/Trainer"), *tmp_path.glob("serving")]
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return stops


def test_posts_without_coordinates_stop_the_run(stops, held_out, tmp_path):
    tweets = [tweet | {"coordinates": None} for tweet in synthetic_tweets(400, 4)]
    assert "does not fit the schema (lat in train" in stops(prepared(tmp_path, tweets), held_out)


def test_the_users_schema_is_kept_and_enforced(stops, first_run, dataset, held_out, tmp_path):
    northern = (first_run[0] / "tfx/schema.pbtxt").read_text().replace("min: -90", "min: 0")
    (tmp_path / "tfx").mkdir()
    (tmp_path / "tfx/schema.pbtxt").write_text(northern)
    assert "lat in train: Unexpectedly low values" in stops(dataset, held_out)
    assert (tmp_path / "tfx/schema.pbtxt").read_text() == northern


def test_bare_posts_fit_the_schema_but_are_not_their_own_held_out(stops, tmp_path):
    rows = [f"post {number},{number / 10},-{number / 5}" for number in range(1, 400)]
    (tmp_path / "posts.csv").write_text("\n".join(["text,lat,lon", *rows]))
    bare = geoglot.prepare(tmp_path / "posts.csv", tmp_path / "bare", validation_share=0)
    assert "only 0 posts" in stops(bare, bare)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--level=2", "0.99, not 2.0"),
        ("--set=colour=red", "no setting"),
        ("--epocs=2", "neither geoglot nor Beam"),
        ("--direct_running_mode=multi_threading", "loses records"),
    ],
)
def test_a_bad_flag_stops_the_run_at_once(stops, dataset, held_out, tmp_path, flag, message):
    assert message in stops(dataset, held_out, flag)
    assert not (tmp_path / "tfx").exists()
