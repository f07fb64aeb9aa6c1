"""Learning for the default architecture: count the table, then fit how far to trust it."""

import math
import time
from collections.abc import Callable, Iterator
from itertools import islice

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.layers.votes import KINDS, Poll, Votes, tally
from geoglot.models.network import Network
from geoglot.models.ngram_mixture import NgramFeatures, NgramMixture
from geoglot.pipeline.data.authors import Panel, runs_of_authors
from geoglot.pipeline.data.dataset import Dataset, Split
from geoglot.pipeline.data.records import Records, parse, parse_all
from geoglot.pipeline.front_ends.ngrams import quorums
from geoglot.pipeline.inference.strings import chunks_of
from geoglot.pipeline.model import Model
from geoglot.pipeline.progress import SECONDS_BETWEEN_LINES, log
from geoglot.pipeline.training.ballots import Ballots, voters
from geoglot.pipeline.training.checkpoints import Checkpoints, Progress
from geoglot.pipeline.training.learner import Learner

_POSTS_COUNTED_TOGETHER = 500_000  # a voter counts once in each such block
_POSTS_READ_TOGETHER = 10_000
_FEWEST_ON_A_PANEL = 500
_OLD_SHARE = 0.1  # of the prior, in a model that goes on training

Blocks = Iterator[tuple[int, list[bytes]]]
"""Records, after the number of the first."""


class CountingLearner(Learner):
    """Its network has `Votes` where the model's has the finished table."""

    def __init__(
        self,
        model: Model,
        strategy: tf.distribute.Strategy,
        precision: str,
        dataset: Dataset,
        seed: int,
    ) -> None:
        assert isinstance(model.architecture, NgramMixture)
        self.model, self.architecture = model, model.architecture
        self.ballots = self._new_ballots(dataset, seed)
        self.poll = self._empty_poll()
        self.panel: Panel | None = None
        super().__init__(model, strategy, precision)
        self._start_heads()

    def survey(self, dataset: Dataset, checkpoints: Checkpoints, online: bool) -> Dataset:
        """A voter counts once in each block, and a batch could take back only one of those votes.

        So with several blocks, the network is fitted to a panel of authors who are counted only
        afterwards. It is small, and learns no more from more posts.
        """
        if dataset.posts("train") > _POSTS_COUNTED_TOGETHER and not online:
            panel = Panel.of(dataset)
            self.panel = panel if len(panel.records) >= _FEWEST_ON_A_PANEL else None
        wanted = (lambda batch: ~panel.has(batch)) if self.panel else None
        with checkpoints.stage("counts", lambda: [self.poll.sums, self.poll.voters]):
            if checkpoints.progress.seconds_before_fit is None:
                blocks = _blocks(dataset, "train", checkpoints.progress.posts_counted, wanted)
                self._count(blocks, dataset.posts("train"), checkpoints)
        return dataset.with_records(train=self.panel.records) if self.panel else dataset

    def extra_inputs(self, records: Records) -> tuple[tf.Tensor, ...]:
        return () if self.panel else self._ballots_of(records)

    def finish_survey(self, dataset: Dataset, progress: Progress) -> None:
        if self.panel:
            started = time.monotonic()
            blocks = _blocks(dataset, "train", 0, self.panel.has)
            self._count(blocks, dataset.posts("train"), Checkpoints())
            progress.counting_seconds += time.monotonic() - started

    def hand_back(self) -> None:
        super().hand_back()
        self.model.network.features.evidence.set_rows(self.network.features.evidence.table())

    def use_validation(self, dataset: Dataset) -> None:
        if self.architecture.count_validation and dataset.posts("validation"):
            self.count_all(dataset, "validation")
            self.hand_back()

    def count_all(self, dataset: Dataset, split: Split) -> None:
        self._count(_blocks(dataset, split), dataset.posts(split), Checkpoints())

    def _ballots_of(self, records: Records) -> tuple[tf.Tensor, tf.Tensor]:
        return self.ballots(records)

    def _new_ballots(self, dataset: Dataset, seed: int) -> Ballots:
        return Ballots(self.model, dataset, seed)

    def _new_network(self) -> Network:
        sizes, layout = self.architecture, self.model.manifest.layout
        votes = Votes(self.poll, list(sizes.widths(layout).values()), sizes.trust_units)
        return Network(sizes, layout, NgramFeatures(sizes, layout, votes))

    def _shared_weights(self, network: Network) -> list[keras.Variable]:
        own = {id(weight) for weight in network.features.evidence.weights}
        return [weight for weight in network.weights if id(weight) not in own]

    def _empty_poll(self) -> Poll:
        layout, keys = (
            self.model.manifest.layout,
            np.pad(self.model.front_end.state["keys"], (1, 0)),
        )
        inherited = self.model.network.features.evidence.table[:, : layout.inherited_width]
        needed = np.where(tf.reduce_any(inherited != 0, 1), 0, quorums(self.architecture, keys))
        width = self.architecture.width(layout) - layout.inherited_width
        # The table is large and no device changes it, so all share one copy in main memory.
        with tf.device("CPU"):
            columns = (
                tf.zeros((len(keys), width)),
                tf.zeros(len(keys)),
                needed.astype(np.float32),
                (keys % KINDS).astype(np.int32),
                inherited,
            )
            return Poll(*(tf.Variable(values, trainable=False) for values in columns))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def _count_run(self, serialized: tf.Tensor) -> None:
        records = parse(serialized)
        ids = self.model.front_end(records["text"], records["language"])
        distinct, which = tf.unique(ids.values)
        owners = tf.cast(ids.value_rowids(), tf.int32)
        totals = tally(which, owners, *self._ballots_of(records), tf.size(distinct))
        for variable, total in zip((self.poll.sums, self.poll.voters), totals, strict=True):
            variable.scatter_add(tf.IndexedSlices(total, distinct))

    def _count(self, blocks: Blocks, posts: int, checkpoints: Checkpoints) -> None:
        progress, last_line = checkpoints.progress, time.monotonic()
        began = checkpoints.seconds - progress.counting_seconds
        for passed, block in blocks:
            for run in _runs(block):
                passed += len(run)
                if passed > progress.posts_counted:
                    self._count_run(tf.constant([block[at] for at in run.tolist()], tf.string))
                    progress.posts_counted = passed
                    progress.counting_seconds = checkpoints.seconds - began
                    checkpoints.offer()
            block.clear()  # before the next one is read
            if time.monotonic() > last_line + SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                log.info(f"Counted {passed / posts:.1%} of the posts.")

    def _start_heads(self) -> None:
        """Each head starts from the classes' shares, and favours those whose code a sum is like."""
        network, column = self.network, self.model.manifest.layout.inherited_width
        layers = {**network.heads, "language": network.features.language}
        for name, codes in self.ballots.codes.items():
            dense = getattr(layers[name], "dense", layers[name])
            kernel, shares = dense.kernel.numpy(), self.ballots.shares[name]
            kernel[column : column + codes.shape[1]] = codes.T
            column += codes.shape[1]
            if self.model.manifest.layout.inherited_width:
                shares = shares + _OLD_SHARE * tf.nn.softmax(dense.bias.numpy()).numpy()
            dense.set_weights([kernel, np.log(shares)])


def _blocks(
    dataset: Dataset,
    split: Split,
    counted: int = 0,
    wanted: Callable[[tf.Tensor], tf.Tensor] | None = None,
) -> Blocks:
    """From the block that has post number `counted`."""
    first = counted - counted % _POSTS_COUNTED_TOGETHER
    at_once = math.gcd(_POSTS_COUNTED_TOGETHER, _POSTS_READ_TOGETHER)
    batches = iter(dataset.serialized(split, skip=first).batch(at_once))
    for start in range(first, dataset.posts(split), _POSTS_COUNTED_TOGETHER):
        block = []
        for batch in islice(batches, _POSTS_COUNTED_TOGETHER // at_once):
            block.extend((batch[wanted(batch)] if wanted else batch).numpy())
        yield start, block


def _runs(block: list[bytes]) -> list[NDArray[np.int64]]:
    if not block:
        return []
    records = parse_all(map(tf.constant, chunks_of(block)))
    # A short text still costs a row of responsibilities.
    sizes = tf.strings.length(records["text"]).numpy() + 50
    return runs_of_authors(voters(records).numpy(), sizes)
