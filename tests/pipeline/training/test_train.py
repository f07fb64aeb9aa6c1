import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import geoglot
from geoglot import GeoglotError
from geoglot.earth.sphere import distance_km
from geoglot.pipeline.model import Model
from geoglot.pipeline.training.batches import Batcher
from geoglot.pipeline.training.learner import Learner
from tests.pipeline.training import two_devices
from tests.tiny import TINY

SMALL = {"architecture": "unicodecnn-small", **TINY["unicodecnn-small"]}
UNSAVED = {"checkpoint_seconds": math.inf}


@pytest.fixture(scope="module")
def on_two_devices(dataset, tmp_path_factory):
    out = tmp_path_factory.mktemp("mirrored")
    command = [sys.executable, "-m", two_devices.__name__, dataset.folder, out]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[3])
    return out


@pytest.mark.parametrize("name", TINY)
def test_two_logical_devices_train_to_the_same_weights_as_one(
    name, dataset, on_two_devices, tmp_path
):
    one = Model.load(geoglot.train(dataset, tmp_path, **two_devices.options(name)))
    two = Model.load(on_two_devices / name)
    assert (one.manifest.training["devices"], two.manifest.training["devices"]) == (1, 2)
    assert one.manifest.training["steps"] == two.manifest.training["steps"] >= 4
    losses = [each.manifest.training["history"]["val_loss"] for each in (one, two)]
    assert losses[0] == pytest.approx(losses[1], abs=0.02)
    if name != "ngram-mixture":  # there each device leaves only its own posts out of the counts
        for ours, theirs in zip(one.network.get_weights(), two.network.get_weights(), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-5)


@pytest.mark.parametrize("name", ["unicodecnn-large", "unicodecnn-huge"])
def test_the_larger_sizes_take_steps_and_round_trip(name, tmp_path):
    posts = tmp_path / "posts.csv"
    posts.write_text("text,lat,lon,country,lang\n" + "hola,40.4,-3.7,ES,es\nhej,59,18,SE,sv\n" * 4)
    dataset = geoglot.prepare(posts, tmp_path / "dataset", validation_share=0)
    settings = {"epochs": 3, "centres": "cities", "average_weights": False, **UNSAVED}
    locator = geoglot.load(geoglot.train(dataset, tmp_path / "a", architecture=name, **settings))
    first, *_, last = locator.model.manifest.training["history"]["location_loss"]
    assert last < first

    (tmp_path / "b").mkdir()
    locator.model.save(str(tmp_path / "b"))
    features = locator.embed(["hola"])
    assert features.any()
    assert np.array_equal(geoglot.load(tmp_path / "b").embed(["hola"]), features)
    shutil.rmtree(tmp_path)  # gigabytes, which pytest would keep


def test_training_validates_and_logs_for_tensorboard(model):
    losses = Model.load(model).manifest.training["history"]
    assert min(losses["val_loss"]) < losses["val_loss"][0]
    for split in ("train", "validation"):
        assert list(Path(model, "logs", split).glob("events.out.tfevents.*"))


def test_training_stops_early_on_noise(tmp_path):
    chance = np.random.default_rng(0)
    posts = tmp_path / "noise.tsv"
    posts.write_text(
        "".join(
            f"{chance.uniform(1, 50):.2f}\t{chance.uniform(1, 50):.2f}\t{chance.bytes(8).hex()}\n"
            for _ in range(400)
        )
    )
    settings = SMALL | {"epochs": 100, "patience": 2}
    dataset = geoglot.prepare(posts, tmp_path / "dataset")
    model = Model.load(geoglot.train(dataset, tmp_path / "model", precision="float32", **settings))
    losses = model.manifest.training["history"]["val_loss"]
    assert len(losses) <= np.argmin(losses) + 3 < 100
    model.network.compile(loss=model.network.multitask_losses())
    learner = Learner(model, tf.distribute.get_strategy(), "float32")
    held_out = Batcher(learner, dataset, 64).one_pass("validation", dataset.posts("validation"))
    assert model.network.evaluate(held_out, verbose=0) == pytest.approx(losses[-3], abs=1e-4)


def test_a_label_that_no_post_has_gives_no_output(tmp_path):
    posts = tmp_path / "posts.csv"
    posts.write_text("text,country\n" + "".join(f"ja {n},DE\noui {n},FR\n" for n in range(100)))
    prediction = geoglot.load(geoglot.train(posts, tmp_path / "model", **SMALL)).locate("oui 5")
    assert (prediction.country, prediction.lat, prediction.language) == ("FR", None, None)


def test_a_post_with_only_a_country_teaches_the_country_and_no_place(tmp_path):
    posts = tmp_path / "posts.csv"
    rows = (f"ja {n},52.5,13.4,DE\nsi {n},-34.6,-58.4,AR\noui {n},,,FR\n" for n in range(100))
    posts.write_text("text,lat,lon,country\n" + "".join(rows))
    locator = geoglot.load(geoglot.train(posts, tmp_path / "model", **SMALL))
    assert locator.locate("oui 5").country == "FR"
    centres = geoglot.to_degrees(locator.model.network.heads["location"].directions)
    assert distance_km(*centres, 0, 0).min() > 5000


def test_a_failed_run_leaves_the_old_model_and_nothing_else(dataset, model, tmp_path):
    out = Path(shutil.copytree(model, tmp_path / "model"))
    before = (out / "manifest.json").read_text()
    with pytest.raises(GeoglotError, match="--overwrite"):
        geoglot.train(dataset, out, **SMALL)
    with pytest.raises(GeoglotError, match="no longer finite"):
        geoglot.train(
            dataset, out, overwrite=True, learning_rate=1e30, architecture="lang", l2=1, **UNSAVED
        )
    assert sorted(os.listdir(out)) == sorted(os.listdir(model))
    assert (out / "manifest.json").read_text() == before


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:200] + bytes(50) + data[250:]]
)
def test_a_damaged_shard_is_named(dataset, tmp_path, damage):
    shard = Path(shutil.copytree(dataset.folder, tmp_path / "copy"), "train-00001.tfrecord.gz")
    shard.write_bytes(damage(shard.read_bytes()))
    with pytest.raises(GeoglotError, match="train-00001"):
        geoglot.train(shard.parent, tmp_path / "model", **SMALL)


def test_the_default_architecture_learns_in_mixed_precision_as_on_a_gpu(dataset, model, tmp_path):
    settings = TINY["ngram-mixture"] | {"epochs": 1, "precision": "bfloat16"}
    ours = Model.load(geoglot.train(dataset, tmp_path, **settings)).manifest.training
    in_float32 = Model.load(model).manifest.training["history"]["val_loss"][0]
    assert ours["precision"] == "bfloat16"
    assert ours["history"]["val_loss"] == [pytest.approx(in_float32, abs=0.05)]
