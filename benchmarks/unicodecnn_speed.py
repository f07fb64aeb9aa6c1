"""Times geoglot's UnicodeCNN beside the same network written plainly, in one run.

    python -m benchmarks.unicodecnn_speed POSTS... [--architecture NAME] [--centres cities]

The plain network has 280 dense rows, float32, TFP's loss and Keras's Adam. Both networks train on
the same shuffled batches of 256 posts, encoded and in memory. In inference the plain one gets those
batches again, and geoglot gets the raw strings. Rounds alternate, and each figure is the median.
"""

import argparse
import dataclasses
import statistics
import tempfile
import time
from collections.abc import Callable

import keras
import tensorflow as tf

import geoglot
from geoglot.models.hardware import computing_in, fastest_precision
from geoglot.models.network import Network
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.training.batches import Batcher
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.optimizers import FusedAdam
from geoglot.pipeline.training.start import new_model
from tests.plain_unicodecnn import dense_matrix, plain_losses, plain_network

BATCH = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", nargs="+")
    parser.add_argument("--architecture", default="unicodecnn-small")
    parser.add_argument("--centres", default="fitted")
    parser.add_argument("--batches", type=int, default=12, help="in a round")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    posts = BATCH * args.batches
    with tempfile.TemporaryDirectory() as scratch:
        dataset = geoglot.prepare(args.posts, f"{scratch}/dataset")
        model = new_model(args.architecture, {"centres": args.centres}, dataset, seed=0)
        learner = Learner(model, tf.distribute.get_strategy(), "float32")
        batches = list(Batcher(learner, dataset, BATCH).one_pass("train", posts))
        texts = dataset.sample("train", posts)["text"]
    sizes, layout = model.architecture, model.manifest.layout

    plain, _ = plain_network(sizes, layout)
    head = model.network.heads["location"]
    losses = plain_losses(head.directions, head.concentrations)
    plain.compile(keras.optimizers.Adam(), losses, jit_compile=False)
    dense = [(dense_matrix(rows, sizes), *rest) for rows, *rest in batches]
    forward = tf.function(plain)
    training = {"plain": training_round(plain, dense)}
    inference = {"plain": lambda: [forward(matrix) for matrix, _, _ in dense]}

    for precision in dict.fromkeys(["float32", fastest_precision()]):
        with computing_in(precision):
            network = Network(sizes, layout)
        network.set_weights(model.network.get_weights())
        network.compile(FusedAdam(), network.multitask_losses(), jit_compile=False)
        training[precision] = training_round(network, batches)
        predictor = Predictor(dataclasses.replace(model, network=network))
        for name, function in {"": predictor.outputs, ", to places": predictor.predict}.items():
            inference[precision + name] = lambda run=function: run(texts, tf.zeros_like(texts))

    print(f"{args.architecture}, {layout.components:,} components, posts a second")
    for task, rounds in {"training": training, "inference": inference}.items():
        seconds = time_in_turn(rounds, args.rounds)
        for name, taken in seconds.items():
            print(f"  {task:10} {name:20} {posts / taken:8,.0f} {seconds['plain'] / taken:5.1f}×")


def training_round(network: keras.Model, batches: list[tuple]) -> Callable[[], object]:
    network.optimizer.build(network.trainable_variables)
    inputs, *rest = tf.nest.map_structure(tf.TensorSpec.from_tensor, batches[0])
    if inputs.dtype == tf.int64:  # packed rows, as wide as the batch's longest text
        inputs = tf.TensorSpec([None, None], tf.int64)
    step = tf.function(network.train_step, input_signature=[(inputs, *rest)])
    return lambda: [step(batch) for batch in batches]


def time_in_turn(rounds: dict[str, Callable[[], object]], times: int) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in rounds}
    for _ in range(times + 1):
        for name, run in rounds.items():
            started = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(each[1:]) for name, each in seconds.items()}


if __name__ == "__main__":
    main()
