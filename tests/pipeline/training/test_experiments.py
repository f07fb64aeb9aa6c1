"""Online evaluation, random search and transfer learning."""

import re
from pathlib import Path

import numpy as np
import pytest

import geoglot
from geoglot import GeoglotError
from geoglot.earth.sphere import distance_km
from geoglot.pipeline.model import Model
from geoglot.pipeline.training.start import grown_model
from tests.tiny import TINY


def test_online_figures_come_before_learning(dataset, tmp_path):
    def online(name, **settings):
        options = {"architecture": "lang", "online": True, "learning_rate": 0.5, **settings}
        return Model.load(geoglot.train(dataset, tmp_path / name, **options)).manifest.training

    # In one batch nothing is learned before it is scored: every country is equally likely, and
    # the tie goes to the first.
    posts = dataset.posts("train")
    single = online("single", batch_size=posts)
    first_country = next(iter(dataset.manifest.countries.values()))
    assert single["steps"] == 1
    assert single["history"]["country_accuracy"] == [pytest.approx(first_country / posts)]
    many = online("many", batch_size=16, train_centres=True)
    assert many["steps"] == -(-posts // 16)
    assert many["history"]["country_accuracy"][0] > 2 * first_country / posts


def test_online_distances_agree_with_evaluate_when_nothing_is_learned(tweets, tmp_path):
    dataset = geoglot.prepare(tweets, tmp_path / "dataset", validation_share=0)
    options = {"architecture": "lang", "online": True, "learning_rate": 1e-12}
    locator = geoglot.load(geoglot.train(dataset, tmp_path / "m", **options), optimize="likelihood")
    online = {name: last for name, (last,) in locator.model.manifest.training["history"].items()}
    scores = geoglot.evaluate(tweets, locator)
    assert online["mean_km"] == pytest.approx(scores.mean_km, rel=1e-3)
    assert online["median_km"] == pytest.approx(scores.median_km, rel=0.01)
    assert online["at_1000_km"] == pytest.approx(scores.accuracy_at_km[1000])


def test_search_keeps_the_best_trial_and_leaves_given_settings_alone(dataset, tmp_path):
    options = {"architecture": "lang", "trials": 4, "epochs": 1, "l2": 0}
    manifest = Model.load(geoglot.train(dataset, tmp_path / "model", **options)).manifest
    trials = manifest.training["trials"]
    best = min(trials, key=lambda trial: trial["validation_loss"])
    assert len({trial["validation_loss"] for trial in trials}) == 4
    assert all(1e-4 <= each["learning_rate"] <= 1 and 1e-9 <= each["l1"] <= 1e-4 for each in trials)
    assert [manifest.settings[name] for name in ("learning_rate", "l1", "l2")] == [
        best["learning_rate"],
        best["l1"],
        0,
    ]


@pytest.fixture(scope="module")
def new_region(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finland")
    rows = (
        f"terveisiä Helsingistä {n},60.17,24.94,FI,fi\nOulussa sataa {n},65.01,25.47,FI,fi\n"
        for n in range(200)
    )
    (folder / "posts.csv").write_text("text,lat,lon,country,lang\n" + "".join(rows))
    return geoglot.prepare(folder / "posts.csv", folder / "dataset")


@pytest.mark.parametrize("name", TINY)
def test_a_grown_model_starts_with_all_that_the_old_one_knew(name, trained, new_region):
    old = Model.load(trained(name))
    grown = grown_model(old, {}, new_region, seed=0)
    assert grown.manifest.layout.countries == (*old.manifest.layout.countries, "FI")
    inputs = geoglot.Locator(old).encode(["Hoy llueve en Bogotá", "大阪に着いた"], ["es", "ja"])
    before, after = old.network(inputs), grown.network(inputs)
    for output, expected in before.items():
        np.testing.assert_allclose(after[output][:, : expected.shape[1]], expected, atol=0.05)


def test_a_grown_model_loses_the_outputs_that_the_new_posts_cannot_train(model, tmp_path):
    rows = (f"65.0\t25.{number}\tOulussa sataa {number}\n" for number in range(30))
    (tmp_path / "posts.tsv").write_text("".join(rows))
    old = Model.load(model)
    grown = grown_model(old, {}, geoglot.prepare(tmp_path / "posts.tsv", tmp_path / "d"), seed=0)
    assert grown.network.targets == ("location",)
    inputs = geoglot.Locator(old).encode(["Hoy llueve en Bogotá"])
    before, after = (each.network(inputs)["location"] for each in (old, grown))
    np.testing.assert_allclose(after[:, : before.shape[1]], before, atol=0.05)


def test_training_goes_on_in_a_new_region(model, new_region, tmp_path):
    locator = geoglot.load(
        geoglot.train(new_region, tmp_path / "m", start_from=model, train_centres=True, epochs=6)
    )
    answer = locator.locate("Oulussa sataa")
    assert (answer.country, answer.language) == ("FI", "fi")
    assert distance_km(answer.lat, answer.lon, 65.01, 25.47) < 20
    assert "JP" in locator.countries("大阪に着いた", top=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"words": False}, "words cannot change"), ({"architecture": "lang"}, "cannot become")],
)
def test_a_trained_model_keeps_its_shape(model, new_region, tmp_path, options, message):
    with pytest.raises(GeoglotError, match=message):
        geoglot.train(new_region, tmp_path / "m", start_from=model, **options)


def test_posts_that_the_model_has_counted_are_not_counted_again(model, dataset, tmp_path):
    with pytest.raises(GeoglotError, match="already learned from most"):
        geoglot.train(dataset, tmp_path / "m", start_from=model)


def test_the_documented_new_head_learns_a_new_task(locator):
    page = (Path(__file__).parents[3] / "docs/training.md").read_text(encoding="utf-8")
    (example,) = [
        code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "feature_layer" in code
    ]
    towns = ["Madrid", "Bogotá", "Berlin", "London"] * 20
    texts = [
        phrase.format(town)
        for phrase in ("Hoy llueve en {}", "Good morning from {}")
        for town in towns
    ]
    before = locator.embed(texts[:1])
    names = {"locator": locator, "texts": texts, "labels": np.repeat([1, 0], len(towns))}
    exec(example, names)
    chances = names["classifier"].predict(
        locator.encode(["Hoy llueve en Cali", "Good morning from Leeds"])
    )
    assert chances[0, 0] > 0.5 > chances[1, 0]
    assert np.array_equal(locator.embed(texts[:1]), before)
