"""How a post votes in the default architecture's table: its code, and who is voting."""

import numpy as np
import tensorflow as tf

from geoglot.models.codes import label_codes, place_codes
from geoglot.models.ngram_mixture import NgramMixture
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import WIDEST_BOX_KM, Records, classes, parse, places
from geoglot.pipeline.model import Model

_POSTS_FOR_SHARES = 20_000
_POSTS_AT_ONCE = 2048
_IMAGINED_POSTS = 10  # spread evenly, so that no share is zero


class Ballots:
    """Maps records to codes `[batch, width]` and voters `[batch]`.

    Attributes:
        shares: By output, the share of the dataset's posts in each component or class.
        codes: By output, the code of each component or class.
    """

    def __init__(self, model: Model, dataset: Dataset, seed: int) -> None:
        architecture, layout = model.architecture, model.manifest.layout
        assert isinstance(architecture, NgramMixture)
        self.labels = {"country": layout.countries, "language": layout.languages}
        self.shares, self.codes = {}, {}
        counts = {"country": dataset.manifest.countries, "language": dataset.manifest.languages}
        for name, width in architecture.widths(layout).items():
            if name == "location":
                self.head = model.network.heads["location"]
                self.log_priors = tf.constant(self.head.dense.bias.numpy())
                self.shares[name] = self._component_shares(dataset)
                self.codes[name] = place_codes(self.head.centres(), self.shares[name], width, seed)
            else:
                posts = [counts[name].get(label, 0) for label in self.labels[name]]
                self.shares[name] = _shares(np.array(posts))
                self.codes[name] = label_codes(self.shares[name], width, seed)

    def __call__(self, records: Records) -> tuple[tf.Tensor, tf.Tensor]:
        parts = []
        for name, codes in self.codes.items():
            if name == "location":
                parts.append(self._responsibilities(records) @ codes)
            else:
                numbers, known = classes(records[name], self.labels[name])
                parts.append(tf.gather(codes, numbers) * tf.cast(known, tf.float32)[:, None])
        return tf.concat(parts, axis=1), voters(records)

    def _responsibilities(self, records: Records) -> tf.Tensor:
        """How likely each component is to have made each post's place; zeros if it has none."""
        targets, known = places(records, WIDEST_BOX_KM)
        logits = self.log_priors + self.head.log_densities(targets)
        # The floor keeps subnormal numbers, which are slow, out of the product that follows.
        weights = tf.exp(tf.maximum(tf.nn.log_softmax(logits), -40.0))
        return weights * tf.cast(known, tf.float32)[:, None]

    def _component_shares(self, dataset: Dataset) -> np.ndarray:
        batches = dataset.serialized("train").take(_POSTS_FOR_SHARES).batch(_POSTS_AT_ONCE)
        totals = [np.sum(self._responsibilities(parse(batch)), axis=0) for batch in batches]
        return _shares(np.sum(totals, axis=0))


def voters(records: Records) -> tf.Tensor:
    """A hash of the author, or with none of the text, and of the labels: int64 `[batch]`.

    Forty posts by one author in one place are one witness of how that place writes.
    """
    who = tf.where(records["author"] == 0, records["text"], tf.as_string(records["author"]))
    where = [tf.as_string(records[axis], precision=4) for axis in ("lat", "lon")]
    joined = tf.strings.join([who, *where, records["country"], records["language"]], " ")
    return tf.strings.to_hash_bucket_fast(joined, 2**62)


def _shares(posts: np.ndarray) -> np.ndarray:
    posts = posts.astype(np.float64) + _IMAGINED_POSTS / len(posts)
    return posts / posts.sum()
