from collections import Counter
from dataclasses import replace

import numpy as np
import tensorflow as tf

import geoglot
from geoglot.pipeline.data.authors import KnownAuthors, fingerprints
from geoglot.pipeline.model import Model
from geoglot.pipeline.training import counting
from geoglot.pipeline.training.checkpoints import Checkpoints
from geoglot.pipeline.training.start import new_model, with_fresh_validation


def authors_of(dataset, split="train"):
    return dataset.sample(split, dataset.posts(split))["author"].numpy()


def test_in_blocks_a_panel_is_fitted_to_before_it_is_counted(dataset, monkeypatch):
    model = new_model("ngram-mixture", {"longest_ngram": 0}, dataset, seed=0)

    def surveyed():
        strategy = tf.distribute.get_strategy()
        learner = counting.CountingLearner(model, strategy, "float32", dataset, 0)
        return learner, learner.survey(dataset, Checkpoints(), online=False)

    together = surveyed()[0].poll.voters.numpy()
    monkeypatch.setattr(counting, "_POSTS_COUNTED_TOGETHER", 600)
    monkeypatch.setattr(counting, "_FEWEST_ON_A_PANEL", 50)
    learner, panel = surveyed()
    everyone, on_panel = Counter(authors_of(dataset)), Counter(authors_of(panel))
    assert 0.05 < len(on_panel) / len(everyone) < 0.25
    assert np.any(learner.poll.voters.numpy() < together)
    learner.finish_survey(dataset, Checkpoints().progress)
    in_blocks = learner.poll.voters.numpy()
    assert np.all((together <= in_blocks) & (in_blocks <= 3 * together))


def test_a_run_with_a_panel_learns_as_well(dataset, model, monkeypatch, tmp_path):
    monkeypatch.setattr(counting, "_POSTS_COUNTED_TOGETHER", 600)
    monkeypatch.setattr(counting, "_FEWEST_ON_A_PANEL", 50)
    ours = Model.load(geoglot.train(dataset, tmp_path, epochs=2)).manifest.training
    whole = Model.load(model).manifest.training
    assert ours["fitted_posts"] < whole["fitted_posts"] / 4
    assert min(ours["history"]["val_loss"]) < min(whole["history"]["val_loss"]) + 0.5


def test_a_model_that_remembers_few_of_its_authors_keeps_new_ones_for_validation(dataset, locator):
    held_out = next(iter(dataset.serialized("validation").batch(10_000)))
    strangers = KnownAuthors(np.setdiff1d(np.arange(100), fingerprints(held_out)), one_in=2048)
    assert with_fresh_validation(dataset, replace(locator.model, authors=strangers)) is dataset
