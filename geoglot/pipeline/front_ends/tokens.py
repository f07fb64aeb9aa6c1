"""The BiLSTM's front end: tweet tokens, less stop words, through a TF-IDF filter."""

import numpy as np
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.models.architecture import Layout
from geoglot.models.bilstm import BiLSTMQuantile, TwoBiLSTMs
from geoglot.pipeline.data.cleaning import tweet_tokens
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.front_ends.base import POSTS_FOR_VOCABULARY, FrontEnd, State


class Tokens(FrontEnd):
    """Numbers the tokens of a vocabulary from 1, and drops all others.

    The vocabulary is kept as sorted hashes. The look-up then needs no table to be initialised,
    and the model holds no list of the training posts' words and handles.
    """

    batches_sorted_together = 32

    def __init__(self, architecture: BiLSTMQuantile, layout: Layout, state: State) -> None:
        super().__init__(architecture, layout, state)
        self.hashes = tf.constant(state["hashes"])
        self.vocabulary = len(state["hashes"]) + 1

    @classmethod
    def fit(cls, architecture: BiLSTMQuantile, dataset: Dataset) -> State:
        from sklearn.feature_extraction.text import TfidfVectorizer

        stop_words = _stop_words(architecture.stop_words)
        posts = _training_tokens(dataset).to_list()
        tfidf = TfidfVectorizer(
            analyzer=lambda post: [token for token in post if token not in stop_words],
            min_df=architecture.min_count,
        )
        try:
            weights = tfidf.fit_transform(posts)
        except ValueError:
            raise GeoglotError(
                f"no token is in {architecture.min_count} posts; lower min_count, or add posts"
            ) from None
        # A token's relevance is its mean weight in the posts that have it.
        relevance = np.asarray(weights.sum(axis=0))[0] / weights.getnnz(axis=0)
        kept = relevance >= np.quantile(relevance, architecture.tfidf_drop, method="lower")
        return {"hashes": np.unique(_hashes(list(tfidf.get_feature_names_out()[kept])))}

    def initialize(self, features: TwoBiLSTMs, dataset: Dataset, seed: int) -> None:
        """Starts the embedding from FastText, trained without labels on the filtered posts."""
        from gensim.models import FastText

        tokens = _training_tokens(dataset)
        filtered = tf.ragged.boolean_mask(tokens, tokens.with_values(self._ids(tokens.values) > 0))
        vectors = FastText(
            [[token.decode() for token in post] for post in filtered.to_list()],
            vector_size=self.architecture.embedding_size,
            epochs=self.architecture.fasttext_epochs,
            sg=1,
            min_count=1,
            bucket=200_000,
            seed=seed,
            workers=1,  # with more, the same seed would not give the same vectors
        ).wv
        centred = vectors.vectors - vectors.vectors.mean(axis=0)
        matrix = np.zeros(features.embedding.embeddings.shape, np.float32)
        matrix[self._ids(vectors.index_to_key)] = centred / (centred.std() + 1e-6) * 0.3
        features.embedding.embeddings.assign(matrix)

    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> tf.RaggedTensor:
        tokens = tweet_tokens(text)
        ids = tokens.with_values(self._ids(tokens.values))
        return tf.ragged.boolean_mask(ids, ids > 0)[:, : self.architecture.max_tokens]

    def _ids(self, tokens: tf.Tensor) -> tf.Tensor:
        hashes = _hashes(tokens)
        positions = tf.searchsorted(self.hashes, hashes, out_type=tf.int64)
        positions = tf.minimum(positions, self.vocabulary - 2)
        return tf.where(tf.gather(self.hashes, positions) == hashes, positions + 1, 0)


def _hashes(tokens: tf.Tensor) -> tf.Tensor:
    return tf.strings.to_hash_bucket_fast(tokens, 2**62)


def _training_tokens(dataset: Dataset) -> tf.RaggedTensor:
    return tweet_tokens(dataset.sample("train", POSTS_FOR_VOCABULARY)["text"])


def _stop_words(language: str | None) -> set[bytes]:
    from stop_words import StopWordError, get_stop_words

    if language is None:
        return set()
    try:
        words = get_stop_words(language)
    except StopWordError:
        raise GeoglotError(f"no stop words for {language!r}; give a code such as de") from None
    return set(tweet_tokens(tf.constant(words)).values.numpy())
