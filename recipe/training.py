"""Trains the default architecture with the recipe's own vocabulary, components and name votes."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import tensorflow as tf

from geoglot.earth.gazetteer import build_gazetteer
from geoglot.models.architecture import Layout
from geoglot.models.network import Network
from geoglot.models.ngram_mixture import NgramMixture
from geoglot.pipeline.data.authors import KnownAuthors
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.front_ends.ngram_keys import NgramKeys, character_table
from geoglot.pipeline.front_ends.ngrams import Ngrams
from geoglot.pipeline.model import Model, ModelManifest
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.train import Run
from recipe.components import world_centres
from recipe.corpus import Corpus
from recipe.learner import WorldLearner
from recipe.vocabulary import Vocabulary, choose_vocabulary


@dataclass(frozen=True, kw_only=True)
class WorldRun(Run):
    corpus: Corpus
    votes: Mapping[str, Dataset]
    tweet_copies: float

    def model(self, dataset: Dataset, logs: Path) -> Model:
        """Trained and calibrated. It is to be published, so it keeps no authors' fingerprints."""
        learner = self.train(dataset, str(logs))
        assert isinstance(learner, WorldLearner)
        learner.correct_rows(dataset, self.tweet_copies)
        return dataclasses.replace(self.finish(learner, dataset), authors=KnownAuthors.nobody())

    @cached_property
    def _sizes(self) -> NgramMixture:
        return NgramMixture(**self.settings)  # type: ignore[arg-type]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        characters = character_table(self._sizes.transliterate)
        keys_of = NgramKeys(characters, self._sizes.longest_ngram, self._sizes.words)
        return choose_vocabulary(self.corpus, keys_of, with_held_out=self._sizes.count_validation)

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
            architecture=self.architecture, settings=sizes.settings, layout=layout
        )
        return Model(manifest, sizes, Ngrams(sizes, layout, state), network, build_gazetteer())

    def _learner(self, model: Model, strategy: tf.distribute.Strategy, dataset: Dataset) -> Learner:
        common = self._vocabulary.common
        return WorldLearner(model, dataset, self.corpus, self.votes, common, self.seed)
