import numpy as np
import pytest

import geoglot
from geoglot.pipeline.training.start import new_model


def test_lang_reads_the_label_and_not_the_text(trained):
    locator = geoglot.load(trained("lang"))
    assert locator.locate("大阪", "de") == locator.locate("anything", "de")
    assert locator.locate("大阪", "de").country == "DE"


def test_a_missing_label_and_an_unseen_one_are_both_unknown(trained):
    locator = geoglot.load(trained("lang"))
    missing, unseen, known = locator.locate_many(["a"] * 3, [None, "xh", "en"])
    assert missing == unseen != known


def test_labels_are_spelled_as_the_readers_spell_them(trained):
    locator = geoglot.load(trained("lang"))
    assert {each.country for each in locator.locate_many(["a", "b"], ["pt-BR", "PT"])} == {"BR"}


def test_lang_bow_reads_words_in_any_order(trained):
    locator = geoglot.load(trained("lang-bow"))
    texts = ["saludos desde Madrid", "MADRID: desde, saludos", "saludos desde Bogotá"]
    spain, shuffled, colombia = locator.locate_many(texts, ["es"] * 3)
    assert (spain.country, shuffled.country, colombia.country) == ("ES", "ES", "CO")


def test_over_a_pass_the_penalty_is_that_on_the_kernels_and_the_whole_table(dataset):
    settings = {"l1": 0.5, "l2": 0.25, "buckets": 4096, "rank": 3, "components": 4}
    model = new_model("lang-bow", settings, dataset, seed=0)
    network, chance = model.network, np.random.default_rng(0)
    records = dataset.sample("train", 10_000)
    inputs = model.front_end.pad(model.front_end.from_records(records, dataset))
    table = np.zeros((4097, 3), np.float32)
    used = np.setdiff1d(inputs[:, 1:], [0])
    table[used] = chance.normal(size=(len(used), 3))
    network.features.bag.table.assign(table)

    weights = [table, network.heads["country"].kernel, network.heads["location"].dense.kernel]
    expected = sum(np.sum(0.5 * np.abs(each) + 0.25 * np.square(each)) for each in weights)
    network(inputs, training=True)
    assert float(sum(network.losses)) == pytest.approx(expected, rel=1e-4)
    network(inputs)
    assert not network.losses
