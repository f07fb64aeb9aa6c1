"""The recipe's training, on a corpus of three places."""

from random import Random

import numpy as np
import pytest

import geoglot
from geoglot.models.registry import DEFAULT_ARCHITECTURE
from geoglot.posts import Post
from recipe import components
from recipe.areas import countries
from recipe.codes import world_codes
from recipe.corpus import Corpus
from recipe.dataset import prepare_dataset
from recipe.training import WorldRun


def posts(text, country, language, count, authored=True):
    chance, area = Random(text), countries()[country]
    authors = [f"{text}{number}" if authored else None for number in range(count)]
    return [area.place(Post(text, language=language, author=each), chance) for each in authors]


def test_a_name_is_counted_without_the_words_around_it(tmp_path, monkeypatch):
    monkeypatch.setattr(components, "CITY_COMPONENTS", 8)
    monkeypatch.setattr(components, "WIDE_COMPONENTS", 8)
    tweets = posts("good morning", "US", "en", 60) + posts("bom dia", "BR", "pt", 60)
    corpus = Corpus(
        parts={"tweets": tweets * 2, "names": posts("dia Oslo", "NO", None, 200, authored=False)},
        votes={"phrases": posts("god dag", "NO", "no", 9), "names": posts("Oslo", "NO", None, 30)},
        held_out={"tweets": tweets[:5]},
    )
    corpus.write(tmp_path)
    dataset = prepare_dataset(tmp_path / "parts", tmp_path / "held-out", tmp_path / "dataset")
    votes = {
        name: geoglot.prepare(tmp_path / f"votes/{name}.jsonl", tmp_path / name, validation_share=0)
        for name in corpus.votes
    }
    settings = {"epochs": 1, "longest_ngram": 0, "batch_size": 32}
    run = WorldRun(DEFAULT_ARCHITECTURE, settings, corpus=corpus, votes=votes, tweet_copies=2)
    model = run.model(dataset, tmp_path / "logs")

    answers = geoglot.Locator(model).locate_many(["Oslo", "dag", "dia", "morning"])
    assert [answer.country for answer in answers] == ["NO", "NO", "BR", "US"]
    assert not len(model.authors.fingerprints)


def test_a_vote_for_a_rare_label_leaves_the_tweeted_labels_columns_alike():
    shares, tweets = np.array([0.5, 0.3, 0.1, 0.06, 0.04]), np.array([5, 9, 0, 0, 0])
    codes = world_codes("country", shares, tweets, width=4, seed=0)
    assert codes[2:, :2] == pytest.approx(np.tile(codes[2, :2], (3, 1)))
    assert codes[:, :2].argmax(axis=0).tolist() == [1, 0]
    assert shares @ codes == pytest.approx(np.zeros(4), abs=1e-6)
