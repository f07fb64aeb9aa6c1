import keras
import numpy as np
import pytest
import tensorflow as tf

from geoglot.earth.sphere import to_vectors
from geoglot.models.architecture import Layout
from geoglot.models.centres import Centres
from geoglot.models.hardware import computing_in
from geoglot.models.network import Network
from geoglot.models.unicodecnn import Huge, Large, Small
from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.encoding_table import build_table
from tests.plain_unicodecnn import dense_matrix, plain_losses, plain_network

LAYOUT = Layout(("ES", "JP", "KW"), ("es", "ja"), components=4)
CENTRES = Centres(to_vectors([40, 35, 29, 0], [-4, 139, 48, 9]), np.full(4, 3.0), np.zeros(4))


def random_network(sizes):
    keras.utils.set_random_seed(0)
    network = Network(sizes, LAYOUT)
    network.heads["location"].start_at(CENTRES)
    # Biases start at zero, where the padding would give nothing and could not be got wrong.
    for weight in network.trainable_weights:
        weight.assign_add(keras.random.normal(weight.shape, stddev=0.1))
    return network


def random_rows(lengths):
    chance = np.random.default_rng(1)
    texts = ["".join(chance.choice(list("abcÉñ#7?жע🙂"), length)) for length in lengths]
    return CharacterEncoder(build_table())(tf.constant(texts)).to_tensor()


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(
    ("rows", "size", "lengths"),
    [
        (280, 128, [0, 1, 2, 3, 4, 9, 10, 27, 28, 66, 140, 250, 273, 274, 279, 280, 281, 500]),
        (280, 256, [5]),
        (123, 128, [0, 60, 123, 200]),
        (400, 128, [30, 399]),
    ],
)
def test_outputs_and_gradients_equal_the_plain_networks(rows, size, lengths, training):
    sizes = Small(
        rows=rows, encoding_size=size, channels=12, language_units=8, mixing_units=16, dropout=0.0
    )
    fast, inputs = random_network(sizes), random_rows(lengths)
    plain, plain_weights = plain_network(sizes, LAYOUT)
    for theirs, ours in zip(plain_weights, fast.trainable_weights, strict=True):
        theirs.assign(ours)
    head, classes = fast.heads["location"], np.arange(len(lengths)) % 2
    places = np.pad(CENTRES.directions[classes], [(0, 0), (0, 1)]).astype(np.float32)
    targets = {"location": places, "country": classes, "language": classes}

    def run(network, inputs, losses, weights):
        with tf.GradientTape() as tape:
            outputs = network(inputs, training=training)
            loss = sum(tf.reduce_mean(losses[key](targets[key], outputs[key])) for key in targets)
        gradients = map(tf.convert_to_tensor, tape.gradient(loss, weights))
        return [loss, *(outputs[key] for key in targets), *gradients]

    losses = plain_losses(head.directions, head.concentrations)
    expected = run(plain, dense_matrix(inputs, sizes), losses, plain_weights)
    actual = run(fast, inputs, fast.multitask_losses(), fast.trainable_weights)
    for ours, theirs in zip(actual, expected, strict=True):
        assert np.abs(theirs).max() > 0
        np.testing.assert_allclose(ours, theirs, atol=2e-5 * np.abs(theirs).max())


def test_bfloat16_only_rounds():
    sizes = Small(channels=32, language_units=32, mixing_units=32)
    exact, inputs = random_network(sizes), random_rows([3, 70, 280])
    with computing_in("bfloat16"):
        rounded = Network(sizes, LAYOUT)
    rounded.set_weights(exact.get_weights())
    expected, actual = exact(inputs)["location"], rounded(inputs)["location"]
    assert 0 < np.abs(actual - expected).max() < 0.05 * np.abs(expected).max()


def test_the_sizes_are_those_of_table_1():
    table = [
        (each.encoding_size, each.channels, each.mixing_units) for each in (Small, Large, Huge)
    ]
    assert table == [(128, 256, 1024), (128, 1024, 2048), (256, 2048, 4096)]


def test_280_rows_become_6():
    network = Network(Small(), LAYOUT)
    assert network.features.language_estimator[0].kernel.shape == (6 * 256, 1024)
