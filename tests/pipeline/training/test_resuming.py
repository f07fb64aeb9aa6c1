import os
import random
import signal
import time

import numpy as np
import pytest

import geoglot
from geoglot import GeoglotError
from geoglot.pipeline.inputs import WORK
from geoglot.pipeline.model import Model
from geoglot.pipeline.training.checkpoints import Checkpoints
from geoglot.pipeline.training.train import Run
from tests.killing import room_for_files_of, warm_processes
from tests.pipeline.training.interrupting import interrupt_at, saved, wait_for
from tests.tiny import TINY

ONLINE = {
    "architecture": "lang-bow",
    "buckets": 512,
    "rank": 8,
    "online": True,
    "batch_size": 16,
    "checkpoint_seconds": 0,
}


def assert_same_model(folder, expected_folder):
    ours, theirs = Model.load(folder), Model.load(expected_folder)
    for name, figures in theirs.manifest.training["history"].items():
        # Keras weighs a short last batch in one output's loss by how it happened to be traced.
        tolerance = 0.05 if name.removeprefix("val_").endswith("_loss") else 1e-5
        assert ours.manifest.training["history"][name] == pytest.approx(figures, rel=tolerance)
    assert ours.manifest.training["steps"] == theirs.manifest.training["steps"]
    for pair in zip(ours.network.get_weights(), theirs.network.get_weights(), strict=True):
        np.testing.assert_allclose(*pair, atol=1e-5)
    assert sorted(os.listdir(folder)) == sorted(os.listdir(expected_folder))


def test_killed_at_five_random_moments_it_ends_with_the_same_model(
    dataset, model, tmp_path, progress
):
    out, chance = tmp_path / "model", random.Random(3)
    options = TINY["ngram-mixture"] | {"checkpoint_seconds": 0}
    # The first is when the posts have just been counted. An epoch is 57 steps.
    for step in (0, *(first + chance.randrange(30) for first in (10, 50, 90, 130))):
        run = warm_processes().Process(target=geoglot.train, args=(dataset, out), kwargs=options)
        run.start()
        wait_for(step, out, run.is_alive)
        time.sleep(chance.uniform(0, 0.05))
        run.kill()
        run.join()
        assert run.exitcode == -signal.SIGKILL
        assert saved(out)["steps"] >= step
    last = saved(out)["steps"]
    geoglot.train(dataset, out, **TINY["ngram-mixture"])
    assert f"after step {last}" in progress.text
    assert_same_model(out, model)


@pytest.fixture
def stopped(dataset, tmp_path):
    interrupt_at(5, dataset, tmp_path / "stopped", **ONLINE)
    return tmp_path / "stopped"


def test_a_full_disk_keeps_the_checkpoint_and_one_pass_scores_each_post_once(
    dataset, stopped, tmp_path
):
    before = saved(stopped)
    message = r"^cannot save a checkpoint .*File too large.* run the same command again"
    with room_for_files_of(1000), pytest.raises(GeoglotError, match=r"^no room to unpack"):
        geoglot.train(dataset, stopped, **ONLINE)
    (variables,) = (stopped / WORK).glob("checkpoints/run/fit-*/*.data-*")
    room = room_for_files_of(variables.stat().st_size - 1)
    with room, pytest.raises(GeoglotError, match=message):
        geoglot.train(dataset, stopped, **ONLINE)
    assert saved(stopped) == before
    (stopped / "notes.txt").write_text("mine")
    for out in (stopped, tmp_path / "whole"):
        geoglot.train(dataset, out, **ONLINE | {"checkpoint_seconds": None})
    (stopped / "notes.txt").unlink()
    assert_same_model(stopped, tmp_path / "whole")


def test_other_posts_or_settings_are_refused_and_start_afresh_on_request(
    dataset, unseen_tweets, stopped, progress
):
    with pytest.raises(GeoglotError, match=r"unfinished run that differs in seed;.*--overwrite"):
        geoglot.train(dataset, stopped, seed=1, **ONLINE)
    with pytest.raises(GeoglotError, match="differs in posts;"):
        geoglot.train(unseen_tweets, stopped, **ONLINE)
    with pytest.raises(GeoglotError, match="holds an unfinished training run"):
        geoglot.prepare(unseen_tweets, stopped)
    for file in (stopped / WORK).glob("checkpoints/run/fit-*/*.data-*"):
        file.write_bytes(bytes(file.stat().st_size))
    with pytest.raises(GeoglotError, match=r"checkpoint .* is damaged"):
        geoglot.train(dataset, stopped, **ONLINE)
    progress.clear()
    geoglot.train(dataset, stopped, architecture="lang", epochs=1, overwrite=True)
    assert "Going on" not in progress.text
    assert not Model.load(stopped).manifest.training["online"]


def test_a_broken_loss_keeps_the_checkpoint_for_a_lower_rate(dataset, tmp_path, progress):
    options = {"architecture": "lang", "batch_size": 256, "l2": 1, "checkpoint_seconds": 0}
    # The first step leaves weights of 10³⁰, which no later rate can mend.
    for rate in (1e30, 0.1):
        with pytest.raises(GeoglotError, match="no longer finite at step 2"):
            geoglot.train(dataset, tmp_path, learning_rate=rate, **options)
        assert saved(tmp_path)["steps"] == 1
    assert "Going on from the checkpoint after step 1" in progress.text


def test_a_run_goes_on_with_its_batch_size_and_a_new_learning_rate(dataset, tmp_path):
    def train(**settings):
        run = Run("lang", {"epochs": 1, **settings}, progress=False)
        return run.train(dataset, str(tmp_path), Checkpoints(str(tmp_path / "run"), interval=0))

    first = train(learning_rate=0.5, batch_size=512)
    second = train(learning_rate=0.125, batch_size=None)
    assert second.network.optimizer.learning_rate.numpy() == 0.125
    assert second.model.manifest.training["passes"] == first.model.manifest.training["passes"] == 1


def test_a_search_keeps_its_finished_trials(dataset, tmp_path, progress):
    options = {"architecture": "lang", "trials": 2, "epochs": 1, "batch_size": 16}
    interrupt_at(5, dataset, tmp_path, "run-trial-02", checkpoint_seconds=0, **options)
    progress.clear()
    trials = Model.load(geoglot.train(dataset, tmp_path, **options)).manifest.training["trials"]
    assert len(trials) == 2
    assert "Trial 1" not in progress.text
    assert "Going on" in progress.text
