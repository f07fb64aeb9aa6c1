"""One small synthetic dataset and model, shared by every test that needs them."""

import logging
import os

import pytest

import geoglot
from tests.tiny import TINY

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
if "PYTEST_XDIST_WORKER" in os.environ:  # idle threads would spin on the other worker's core
    for name in ("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")


@pytest.fixture
def progress(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("geoglot"), "propagate", True)
    caplog.set_level(logging.INFO, "geoglot")
    return caplog


def _tweets(factory, count, seed):
    from geoglot.pipeline.synthetic import write_synthetic_tweets

    path = factory.mktemp("tweets") / "synthetic.jsonl"
    write_synthetic_tweets(path, count, seed)
    return path


@pytest.fixture(scope="session")
def tweets(tmp_path_factory):
    return _tweets(tmp_path_factory, 2000, seed=1)


@pytest.fixture(scope="session")
def unseen_tweets(tmp_path_factory):
    return _tweets(tmp_path_factory, 600, seed=2)


@pytest.fixture(scope="session")
def dataset(tweets, tmp_path_factory):
    return geoglot.prepare(tweets, tmp_path_factory.mktemp("prepared") / "dataset")


@pytest.fixture(scope="session")
def trained(dataset, tmp_path_factory):
    """Gives the folder of a shrunken model of an architecture, trained on first use."""
    folders = {}

    def trained(name):
        if name not in folders:
            out = tmp_path_factory.mktemp("trained") / name
            folders[name] = geoglot.train(dataset, out, architecture=name, **TINY[name])
        return folders[name]

    return trained


@pytest.fixture(scope="session")
def model(trained):
    return trained("ngram-mixture")


@pytest.fixture(scope="session")
def locator(model):
    return geoglot.load(model)
