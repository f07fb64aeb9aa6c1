"""Pools the posts of each author into one prediction."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.pipeline.inference.batching import Fields
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.model import Pooling

BETWEEN_POSTS = b" | "
_POSTS_AT_ONCE = 4096

Writings = Sequence[tuple[bytes, bytes]]
"""One author's posts: each a text and the platform's language label."""


class AuthorPredictor:
    """Gives the fields of a prediction for each author.

    An author of one post is that post. Authors of more go to the model of whole authors, if there
    is one and they wrote enough for it, and otherwise have their posts' outputs pooled.
    """

    def __init__(self, of_posts: Predictor) -> None:
        self.tiers = [(Pooling(fewest_posts=1), of_posts)]
        for model in filter(None, (of_posts.model, of_posts.model.author_model)):
            pooling = model.manifest.pooling
            predictor = Predictor(model, of_posts.rule, of_posts.level, pooling.calibration)
            self.tiers.append((pooling, predictor))

    def __call__(self, authors: Sequence[Writings]) -> Fields:
        posts = np.array([len(writings) for writings in authors])
        tiers = np.searchsorted([pooling.fewest_posts for pooling, _ in self.tiers], posts, "right")
        positions, parts = [], []
        for number, (pooling, predictor) in enumerate(self.tiers, 1):
            if len(chosen := np.flatnonzero(tiers == number)):
                means = mean_outputs(
                    predictor, [authors[at] for at in chosen.tolist()], pooling.posts_a_text
                )
                parts.append(predictor.fields_of(sharpened(means, posts[chosen], pooling)))
                positions.append(chosen)
        order = np.argsort(np.concatenate(positions))
        return {
            name: tf.gather(tf.concat([part[name] for part in parts], 0), order)
            for name in parts[0]
        }


def mean_outputs(
    predictor: Predictor, authors: Sequence[Writings], posts_a_text: int = 1
) -> Fields:
    """Each author's mean of the network's outputs. Posts are first joined into texts."""
    texts = (
        (number, *text)
        for number, writings in enumerate(authors)
        for text in _joined(writings, posts_a_text)
    )
    totals: Fields = {}
    counts = np.zeros((len(authors), 1), np.float32)
    while chunk := list(islice(texts, max(_POSTS_AT_ONCE // posts_a_text, 1))):
        owners, *strings = zip(*chunk, strict=True)
        np.add.at(counts, list(owners), 1)
        for name, rows in predictor.outputs(*map(tf.constant, strings)).items():
            total = tf.math.unsorted_segment_sum(rows, owners, len(authors))
            totals[name] = totals.get(name, 0.0) + total
    return {name: total / counts for name, total in totals.items()}


def sharpened(means: Fields, posts: NDArray[np.integer], pooling: Pooling) -> Fields:
    """See `Pooling`."""
    pooled = dict(means)
    for name, exponent in pooling.exponents.items():
        usual = np.frombuffer(pooling.usual[name], "<f4")
        strength = np.minimum(posts, pooling.most_posts)[:, None] ** exponent
        pooled[name] = usual + strength.astype(np.float32) * (means[name] - usual)
    return pooled


def _joined(writings: Writings, posts_a_text: int) -> Iterator[tuple[bytes, bytes]]:
    """As few texts as will do, of like size. Sorting makes them the same in any input order."""
    writings, texts = sorted(writings), -(-len(writings) // posts_a_text)
    for first in range(texts):
        part = writings[first::texts]
        yield BETWEEN_POSTS.join(text for text, _ in part), part[0][1]
