"""How the world model's table is counted and corrected."""

from collections import Counter
from collections.abc import Mapping
from random import Random

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.network import Network
from geoglot.models.ngram_mixture import NgramFeatures
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import Records
from geoglot.pipeline.model import Model
from geoglot.pipeline.training.ballots import Ballots
from geoglot.pipeline.training.batches import Batcher
from geoglot.pipeline.training.checkpoints import Checkpoints
from geoglot.pipeline.training.counting import CountingLearner
from recipe.codes import world_codes
from recipe.corpus import Corpus
from recipe.corrections import CorrectedVotes, correct

_CORRECTED_TOGETHER = 256


class WorldLearner(CountingLearner):
    """A post with no author is fitted to, and not counted.

    So a name in a sentence teaches the network to heed names, and does not give the name's place
    to the words around it.

    Args:
        votes: The corpus's, prepared.
        common: Whether each key is too common for names to vote on.
    """

    def __init__(
        self,
        model: Model,
        dataset: Dataset,
        corpus: Corpus,
        votes: Mapping[str, Dataset],
        common: NDArray[np.bool_],
        seed: int,
    ) -> None:
        self._corpus, self._votes, self._common, self._seed = corpus, votes, common, seed
        super().__init__(model, tf.distribute.get_strategy(), "float32", dataset, seed)

    def survey(self, dataset: Dataset, checkpoints: Checkpoints, online: bool) -> Dataset:
        self.count_all(dataset.with_records(train=list(_copies(dataset))), "train")
        self.count_all(self._votes["phrases"], "train")
        rows = np.flatnonzero(self._common) + 1
        variables = self.poll.sums, self.poll.voters
        before = [tf.gather(variable, rows) for variable in variables]
        self.count_all(self._votes["names"], "train")
        for variable, values in zip(variables, before, strict=True):
            variable.scatter_update(tf.IndexedSlices(values, rows))
        return dataset

    def _ballots_of(self, records: Records) -> tuple[tf.Tensor, tf.Tensor]:
        codes, voters = super()._ballots_of(records)
        return codes, tf.where(records["author"] == 0, tf.constant(-1, tf.int64), voters)

    def correct_rows(self, dataset: Dataset, tweet_copies: float) -> None:
        """Meets each tweet once, so as not to learn it by heart, and other posts in proportion."""
        fitted, votes = self.network, self.network.features.evidence
        sizes, layout = self.architecture, self.model.manifest.layout
        self.network = Network(sizes, layout, NgramFeatures(sizes, layout, CorrectedVotes(votes)))
        for source, target in zip(*map(self._shared_weights, (fitted, self.network)), strict=True):
            target.assign(source)

        chance = Random(self._seed)
        once = [
            record
            for record, copies in _copies(dataset).items()
            if copies > 1 or chance.random() < 1 / tweet_copies
        ]
        chance.shuffle(once)
        batcher = Batcher(self, dataset.with_records(train=once), _CORRECTED_TOGETHER)
        correct(self.network, batcher.one_pass("train", len(once)))
        self.hand_back()

    def _new_ballots(self, dataset: Dataset, seed: int) -> Ballots:
        ballots = super()._new_ballots(dataset, seed)
        for name, labels in ballots.labels.items():
            counts = Counter(getattr(tweet, name) for tweet in self._corpus.parts["tweets"])
            tweets = np.array([counts[label] for label in labels])
            width = ballots.codes[name].shape[1]
            ballots.codes[name] = world_codes(name, ballots.shares[name], tweets, width, seed)
        return ballots


def _copies(dataset: Dataset) -> Counter[bytes]:
    """How often the training split has each record."""
    records = dataset.serialized("train").batch(dataset.posts("train")).get_single_element()
    return Counter(records.numpy())
