from collections import Counter
from dataclasses import replace

import numpy as np
import tensorflow as tf

from geoglot.pipeline.data.authors import KnownAuthors, fingerprints
from geoglot.pipeline.training import counting
from geoglot.pipeline.training.checkpoints import Checkpoints
from geoglot.pipeline.training.start import new_model, with_fresh_validation


def authors_of(dataset, split="train"):
    return dataset.sample(split, dataset.posts(split))["author"].numpy()


def test_in_blocks_every_post_is_counted_and_whole_authors_are_fitted_to(dataset, monkeypatch):
    model = new_model("ngram-mixture", {"longest_ngram": 0}, dataset, seed=0)

    def survey(counted=0):
        learner = counting.CountingLearner(
            model, tf.distribute.get_strategy(), "float32", dataset, 0
        )
        checkpoints = Checkpoints()
        checkpoints.progress.posts_counted = counted
        return learner.survey(dataset, checkpoints), learner.poll.voters.numpy()

    _, together = survey()
    monkeypatch.setattr(counting, "_POSTS_COUNTED_TOGETHER", 600)
    panel, in_blocks = survey()
    everyone, on_panel = Counter(authors_of(dataset)), Counter(authors_of(panel))
    assert 75 < on_panel.total() < 600
    assert on_panel.items() < everyone.items()
    assert np.all(in_blocks >= together)
    assert np.all(in_blocks <= 3 * together)
    # Stopped after the other authors, it counts just the panel, each of whom once.
    assert 0 < survey(counted=dataset.posts("train"))[1].max() <= len(on_panel)


def test_a_model_that_remembers_few_of_its_authors_keeps_new_ones_for_validation(dataset, locator):
    held_out = next(iter(dataset.serialized("validation").batch(10_000)))
    strangers = KnownAuthors(np.setdiff1d(np.arange(100), fingerprints(held_out)), one_in=2048)
    assert with_fresh_validation(dataset, replace(locator.model, authors=strangers)) is dataset
