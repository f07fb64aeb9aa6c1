"""Times geoglot's UnicodeCNN beside the same network written plainly, in one run.

    python -m benchmarks.unicodecnn_speed POSTS... [--architecture NAME] [--centres cities]

Both get the same shuffled batches of 256 posts, already encoded and in memory. The plain network
has 280 dense rows, float32, TFP's loss and Keras's Adam. Rounds alternate between the two, and
each figure is the median round.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable

import keras
import tensorflow as tf

import geoglot
from geoglot.models.hardware import computing_in, fastest_precision
from geoglot.models.network import Network
from geoglot.pipeline.training.batches import Batcher
from geoglot.pipeline.training.optimizers import FusedAdam
from geoglot.pipeline.training.start import new_model
from tests.plain_unicodecnn import dense_matrix, plain_losses, plain_network

BATCH = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", nargs="+")
    parser.add_argument("--architecture", default="unicodecnn-small")
    parser.add_argument("--centres", default="fitted")
    parser.add_argument("--batches", type=int, default=8, help="in a round")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        dataset = geoglot.prepare(args.posts, f"{scratch}/dataset")
        model = new_model(args.architecture, {"centres": args.centres}, dataset, seed=0)
        batches = list(Batcher(model, dataset, BATCH).one_pass("train", BATCH * args.batches))
    sizes, layout = model.architecture, model.manifest.layout

    networks = {}
    for precision in dict.fromkeys(["float32", fastest_precision()]):
        with computing_in(precision):
            network = Network(sizes, layout)
        network.set_weights(model.network.get_weights())
        network.compile(FusedAdam(), network.multitask_losses(), jit_compile=False)
        networks[f"geoglot, {precision}"] = network, batches
    plain, _ = plain_network(sizes, layout)
    head = model.network.heads["location"]
    losses = plain_losses(head.directions, head.concentrations)
    plain.compile(keras.optimizers.Adam(), losses, jit_compile=False)
    dense = [(dense_matrix(rows, sizes), *rest) for rows, *rest in batches]
    networks = {"plain": (plain, dense), **networks}

    print(f"{args.architecture}, {layout.components:,} components, posts a second")
    for task, step_of in (("training", training_step), ("inference", inference_step)):
        steps = {name: step_of(network, data[0]) for name, (network, data) in networks.items()}
        seconds: dict[str, list[float]] = {name: [] for name in networks}
        for _ in range(args.rounds + 1):
            for name, (_, data) in networks.items():
                started = time.perf_counter()
                for batch in data:
                    steps[name](batch)
                seconds[name].append(time.perf_counter() - started)
        posts = BATCH * args.batches
        rates = {name: posts / statistics.median(each[1:]) for name, each in seconds.items()}
        for name, rate in rates.items():
            print(f"  {task:10} {name:18} {rate:8,.0f} {rate / rates['plain']:5.1f}×")


def training_step(network: keras.Model, example: tuple) -> Callable:
    network.optimizer.build(network.trainable_variables)
    return tf.function(network.train_step, input_signature=[_signature(example)])


def inference_step(network: keras.Model, example: tuple) -> Callable:
    return tf.function(lambda batch: network(batch[0]), input_signature=[_signature(example)])


def _signature(example: tuple) -> tuple:
    inputs, *rest = tf.nest.map_structure(tf.TensorSpec.from_tensor, example)
    is_packed = inputs.dtype == tf.int64
    return tf.TensorSpec([None, None], tf.int64) if is_packed else inputs, *rest


if __name__ == "__main__":
    main()
