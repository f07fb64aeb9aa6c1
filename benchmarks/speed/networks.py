"""The papers' networks, beside the same layers written plainly.

The plain ones have a fixed length, float32 and Keras's optimizers; the UnicodeCNN has TFP's loss
too. Both sides train on the same batches, encoded and in memory. In inference the plain one gets
those batches again, and geoglot gets the raw strings.
"""

import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path

import keras
import tensorflow as tf

import geoglot
from benchmarks.speed.clock import in_turn
from benchmarks.tables import print_table
from geoglot.models.bilstm import BiLSTMQuantile
from geoglot.models.hardware import computing_in, fastest_precision
from geoglot.models.network import Network
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.model import Model
from geoglot.pipeline.training.batches import Batcher
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.optimizers import OPTIMIZERS
from geoglot.pipeline.training.start import new_model
from tests.plain_unicodecnn import dense_matrix, plain_losses, plain_network

BATCH = 256
BATCHES = {"unicodecnn-small": 8, "unicodecnn-large": 2, "bilstm-quantile": 8}
ROUNDS = {"Training": 3, "Inference": 7}


def run(data: Path, work: Path) -> None:
    dataset = geoglot.prepare(data / "world/train", work / "dataset")
    rows = (row for name in BATCHES for row in compared(name, dataset))
    print_table("Posts a second", ["Network", "Task", "Plain", "float32", "bfloat16"], rows)


def compared(name: str, dataset: Dataset) -> Iterator[list[str]]:
    is_lstm, posts = name == "bilstm-quantile", BATCH * BATCHES[name]
    model = new_model(name, {"fasttext_epochs": 1} if is_lstm else {}, dataset, seed=0)
    sizes, layout = model.architecture, model.manifest.layout
    learner = Learner(model, tf.distribute.get_strategy(), "float32")
    batches = list(Batcher(learner, dataset, BATCH).one_pass("train", posts))
    texts = dataset.sample("train", posts)["text"]

    plain, padded = (plain_bilstm if is_lstm else plain_cnn)(model, dataset, batches)
    forward = tf.function(plain)
    tasks = {
        "Training": {"plain": training_round(plain, padded, any_length=False)},
        "Inference": {"plain": lambda: [forward(inputs) for inputs, _, _ in padded]},
    }
    for precision in dict.fromkeys(["float32", "float32" if is_lstm else fastest_precision()]):
        with computing_in(precision):
            network = Network(sizes, layout)
        network.set_weights(model.network.get_weights())
        optimizer = OPTIMIZERS[sizes.optimizer](sizes.learning_rate)
        network.compile(optimizer, network.multitask_losses(), jit_compile=False)
        tasks["Training"][precision] = training_round(network, batches, any_length=True)
        outputs = Predictor(dataclasses.replace(model, network=network)).outputs
        tasks["Inference"][precision] = lambda run=outputs: run(texts, tf.zeros_like(texts))

    for task, rounds in tasks.items():
        taken = in_turn(rounds, ROUNDS[task])
        peer = taken.pop("plain")
        cells = [f"{posts / ours:,.0f} ({peer / ours:.1f}×)" for ours in taken.values()]
        yield [f"`{name}`", task, f"{posts / peer:,.0f}", *cells, *[""] * (2 - len(cells))]


def plain_cnn(model: Model, _: Dataset, batches: list[tuple]) -> tuple[keras.Model, list[tuple]]:
    plain, _ = plain_network(model.architecture, model.manifest.layout)
    head = model.network.heads["location"]
    losses = plain_losses(head.directions, head.concentrations)
    plain.compile(keras.optimizers.Adam(), losses, jit_compile=False)
    return plain, [(dense_matrix(rows, model.architecture), *rest) for rows, *rest in batches]


def plain_bilstm(
    model: Model, dataset: Dataset, batches: list[tuple]
) -> tuple[keras.Model, list[tuple]]:
    """Padded to the longest training post, which is the least that a fixed length can be."""
    assert isinstance(model.architecture, BiLSTMQuantile)
    texts = dataset.sample("train", dataset.posts("train"))["text"]
    length = int(tf.reduce_max(model.front_end(texts, texts).row_lengths()))
    plain = Network(model.architecture, model.manifest.layout)
    plain.compile(keras.optimizers.Adagrad(), plain.multitask_losses(), jit_compile=False)
    return plain, [(tf.pad(x, [[0, 0], [0, length - x.shape[1]]]), *rest) for x, *rest in batches]


def training_round(
    network: keras.Model, batches: list[tuple], any_length: bool
) -> Callable[[], object]:
    network.optimizer.build(network.trainable_variables)
    inputs, *rest = tf.nest.map_structure(tf.TensorSpec.from_tensor, batches[0])
    inputs = tf.TensorSpec([None, None], tf.int64) if any_length else inputs
    step = tf.function(network.train_step, input_signature=[(inputs, *rest)])
    return lambda: [step(batch) for batch in batches]
