import pytest
import tensorflow as tf

from geoglot.pipeline.cores import cores
from geoglot.pipeline.inference.batching import InBatches
from geoglot.pipeline.inference.overlap import graphs_at_once


def joined(text, language):
    return {"both": text + language, "batch": tf.fill(tf.shape(text), tf.size(text))}


@pytest.mark.parametrize("count", [0, 1, 2, 50])
def test_results_come_in_input_order_from_batches_of_bounded_size(count):
    texts, languages = ["a" * (n * 37 % 50) for n in range(count)], list(map(str, range(count)))
    found = InBatches(joined, 500)(tf.constant(texts, tf.string), tf.constant(languages, tf.string))
    assert list(found["both"].numpy()) == [f"{a}{n}".encode() for n, a in enumerate(texts)]
    assert all(found["batch"].numpy() <= 8)


@pytest.mark.parametrize(
    ("between", "within", "graphs"),
    [("8", "1", 8), ("8", "8", 2), ("64", "1", 16), ("many", "1", min(max(cores(), 2), 16))],
)
def test_enough_graphs_run_to_fill_the_threads(between, within, graphs, monkeypatch):
    monkeypatch.setenv("TF_NUM_INTEROP_THREADS", between)
    monkeypatch.setenv("TF_NUM_INTRAOP_THREADS", within)
    assert graphs_at_once() == graphs
