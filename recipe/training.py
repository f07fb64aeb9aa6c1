"""Trains the default architecture with the recipe's own vocabulary, components and name votes."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.earth.gazetteer import build_gazetteer
from geoglot.models.architecture import Layout
from geoglot.models.network import Network
from geoglot.models.ngram_mixture import NgramMixture
from geoglot.pipeline.data.authors import KnownAuthors
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import Records
from geoglot.pipeline.front_ends.ngram_keys import NgramKeys, character_table
from geoglot.pipeline.front_ends.ngrams import Ngrams
from geoglot.pipeline.model import Model, ModelManifest
from geoglot.pipeline.training.ballots import Ballots
from geoglot.pipeline.training.counting import CountingLearner
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.train import Run
from geoglot.posts import Post
from recipe.codes import world_codes
from recipe.components import world_centres
from recipe.corpus import Corpus
from recipe.vocabulary import Vocabulary, choose_vocabulary


class WorldLearner(CountingLearner):
    """A post with no author is fitted to, and not counted.

    So a name in a sentence teaches the network to heed names, and does not give the name's place
    to the words around it.
    """

    def __init__(
        self,
        model: Model,
        strategy: tf.distribute.Strategy,
        dataset: Dataset,
        tweets: Sequence[Post],
        seed: int,
    ) -> None:
        self._tweets = tweets
        super().__init__(model, strategy, "float32", dataset, seed)

    def extra_inputs(self, records: Records) -> tuple[tf.Tensor, tf.Tensor]:
        codes, voters = super().extra_inputs(records)
        return codes, tf.where(records["author"] == 0, tf.constant(-1, tf.int64), voters)

    def count_phrases(self, votes: Dataset) -> None:
        self._count(votes, "train")

    def count_names(self, votes: Dataset, common: NDArray[np.bool_]) -> None:
        """The rows of `common` n-grams stay as they are, or Chinese cities would own "ing"."""
        rows = np.flatnonzero(common) + 1
        variables = self.poll.sums, self.poll.voters
        before = [tf.gather(variable, rows) for variable in variables]
        self._count(votes, "train")
        for variable, values in zip(variables, before, strict=True):
            variable.scatter_update(tf.IndexedSlices(values, rows))

    def _new_ballots(self, dataset: Dataset, seed: int) -> Ballots:
        ballots = super()._new_ballots(dataset, seed)
        for name, labels in ballots.labels.items():
            counts = Counter(getattr(tweet, name) for tweet in self._tweets)
            tweets, width = (
                np.array([counts[each] for each in labels]),
                ballots.codes[name].shape[1],
            )
            ballots.codes[name] = world_codes(ballots.shares[name], tweets, width, seed)
        return ballots


@dataclass(frozen=True, kw_only=True)
class WorldRun(Run):
    corpus: Corpus
    votes: Mapping[str, Dataset]

    def model(self, dataset: Dataset, logs: Path) -> Model:
        """Trained and calibrated. It is to be published, so it keeps no authors' fingerprints."""
        model = self.finish(self.train(dataset, str(logs)), dataset)
        return dataclasses.replace(model, authors=KnownAuthors.nobody())

    @cached_property
    def _sizes(self) -> NgramMixture:
        return NgramMixture(**self.settings)  # type: ignore[arg-type]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        characters = character_table(self._sizes.transliterate)
        keys_of = NgramKeys(characters, self._sizes.longest_ngram, self._sizes.words)
        return choose_vocabulary(self.corpus, keys_of)

    def _first_model(self, dataset: Dataset) -> Model:
        sizes, keys = self._sizes, self._vocabulary.keys
        parts = self.corpus.parts.values()
        centres = world_centres([post for posts in parts for post in posts], self.seed)
        layout = Layout(
            countries=tuple(dataset.manifest.countries),
            languages=tuple(dataset.manifest.languages),
            components=len(centres.directions),
            vocabulary=len(keys) + 1,
        )
        state = {"characters": character_table(sizes.transliterate), "keys": keys}
        network = Network(sizes, layout)
        network.heads["location"].start_at(centres)
        manifest = ModelManifest(
            architecture=self.architecture, settings=vars(sizes), layout=layout
        )
        return Model(manifest, sizes, Ngrams(sizes, layout, state), network, build_gazetteer())

    def _learner(self, model: Model, strategy: tf.distribute.Strategy, dataset: Dataset) -> Learner:
        learner = WorldLearner(model, strategy, dataset, self.corpus.parts["tweets"], self.seed)
        learner.count_phrases(self.votes["phrases"])
        learner.count_names(self.votes["names"], self._vocabulary.common)
        return learner
