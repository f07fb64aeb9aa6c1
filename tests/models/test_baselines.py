import numpy as np
import pytest
import tensorflow as tf

import geoglot
from geoglot.models.architecture import Layout
from geoglot.models.baselines import LangBow
from geoglot.models.network import Network


def test_lang_reads_the_label_and_not_the_text(trained):
    locator = geoglot.load(trained("lang"))
    assert locator.locate("大阪", "de") == locator.locate("anything", "de")
    assert locator.locate("大阪", "de").country == "DE"


def test_a_missing_label_and_an_unseen_one_are_both_unknown(trained):
    locator = geoglot.load(trained("lang"))
    missing, unseen, known = locator.locate_many(["a"] * 3, [None, "xh", "en"])
    assert missing == unseen != known


def test_lang_bow_reads_words_in_any_order(trained):
    locator = geoglot.load(trained("lang-bow"))
    texts = ["saludos desde Madrid", "MADRID: desde, saludos", "saludos desde Bogotá"]
    spain, shuffled, colombia = locator.locate_many(texts, ["es"] * 3)
    assert (spain.country, shuffled.country, colombia.country) == ("ES", "ES", "CO")


def test_the_saved_model_has_a_signature_that_takes_the_label(trained, tmp_path):
    saved = tf.saved_model.load(geoglot.export(trained("lang"), tmp_path))
    answer = saved.signatures["with_language"](
        text=tf.constant(["a"]), language=tf.constant(["ja"])
    )
    assert answer["country"].numpy().tolist() == [b"JP"]


def test_penalties_cover_the_kernels_and_the_rows_in_use_and_only_in_training():
    network = Network(LangBow(l1=0.5, l2=0.25, buckets=9, rank=3), Layout(countries=("A", "B")))
    network.set_weights([np.full_like(weight, 2) for weight in network.get_weights()])
    inputs = np.array([[1, 4, 7, 0]])
    network(inputs, training=True)
    weights = (3 + 1) * 2 + 2 * 3
    assert float(sum(network.losses)) == pytest.approx(weights * (0.5 * 2 + 0.25 * 4))
    network(inputs)
    assert not network.losses
