"""The Python face of a trained model."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.errors import GeoglotError
from geoglot.models.layers.mixture import MixtureHead
from geoglot.pipeline.inference.points import Rule
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.inference.transfer import FeatureLayer
from geoglot.pipeline.model import Model
from geoglot.pipeline.staging import StrPath
from geoglot.posts import Post
from geoglot.posts.values import language_code
from geoglot.prediction import FIELDS, Prediction, Predictions

if TYPE_CHECKING:
    from tensorflow_probability import distributions

Columns = dict[str, list[Any]]
Languages = Iterable[str | None] | None
T = TypeVar("T")

_CHUNK = 8192
_DECIMALS = {"lat": 4, "lon": 4, "radius_km": 1, "country_probability": 4}


class Locator:
    """Says where texts were written. A missing value (None, NaN, `pandas.NA`) is an empty text.

    `language` and `languages` are the platform's labels. Only the `lang` baselines use them.
    """

    def __init__(self, model: Model, optimize: Rule = "median") -> None:
        self.model = model
        self.predictor = Predictor(model, optimize)

    def locate(self, text: str, language: str | None = None) -> Prediction:
        return self.locate_many([text], [language])[0]

    def locate_many(self, texts: Iterable[str], languages: Languages = None) -> Predictions:
        predictions = Predictions()
        for chunk in _text_chunks(texts, languages):
            predictions.extend(map(Prediction, *self._columns(*chunk).values()))
        return predictions

    def locate_posts(self, posts: Iterable[Post]) -> Iterator[tuple[list[Post], Columns]]:
        """Streams chunks of posts, each with the fields of its predictions as columns."""
        for chunk in _chunks(posts):
            texts, languages = [post.text for post in chunk], [post.language for post in chunk]
            yield chunk, self._columns(_strings(texts), _strings(languages))

    def embed(self, texts: Iterable[str], languages: Languages = None) -> NDArray[np.float32]:
        """The features that the heads read, `[texts, width]`, for transfer learning."""
        return self._stacked(self.predictor.embed, "features", texts, languages)

    def distribution(
        self, texts: Iterable[str], languages: Languages = None
    ) -> "distributions.MixtureSameFamily":
        """The calibrated mixture of each text, in float64, over unit vectors.

        `geoglot.to_vectors` and `geoglot.to_degrees` convert to and from coordinates.
        """
        from geoglot.models.distribution import mixture_distribution

        head = self.model.network.heads.get("location")
        if not isinstance(head, MixtureHead):
            raise GeoglotError("this model has no density over places; train one with a mixture")
        logits = self._stacked(self.predictor.outputs, "location", texts, languages)
        logits /= self.predictor.calibration.location_temperature
        return mixture_distribution(logits, head.directions, head.concentrations)

    def encode(self, texts: Iterable[str], languages: Languages = None) -> NDArray[np.int64]:
        """The network's input for `feature_layer`: `[texts, longest]`, padded with 0."""
        front_end = self.model.front_end
        sequences = [front_end(*chunk) for chunk in _text_chunks(texts, languages)]
        return front_end.pad(tf.concat(sequences, axis=0)).numpy()

    def feature_layer(self) -> FeatureLayer:
        """The features as a trainable Keras layer, to put under a new head."""
        return FeatureLayer(self.model)

    def _columns(self, texts: tf.Tensor, languages: tf.Tensor) -> Columns:
        fields = self.predictor.predict(texts, languages)
        columns: Columns = {name: [None] * len(texts) for name in FIELDS}
        for name, tensor in fields.items():
            values = tensor.numpy()
            if name in _DECIMALS:
                columns[name] = values.astype(np.float64).round(_DECIMALS[name]).tolist()
            else:
                columns[name] = [value.decode() for value in values]
        return columns

    def _stacked(
        self, function: Any, name: str, texts: Iterable[str], languages: Languages
    ) -> NDArray[np.float32]:
        chunks = _text_chunks(texts, languages)
        return np.concatenate([function(*chunk)[name] for chunk in chunks])


def load(
    model: StrPath | None = None, *, optimize: Rule = "median", precision: str = "float32"
) -> Locator:
    """Opens a model folder.

    Args:
        optimize: Which point to take from the density: the one for the lowest `median` error, for
            the lowest `mean` error, or of the highest `likelihood`.
        precision: `bfloat16`, or `auto` for that where it is native, is faster. Its rounding moves
            some predictions, and depends on which texts share a batch.
    """
    if model is None:
        raise GeoglotError("no model given; name a folder from `geoglot train` with --model")
    return Locator(Model.load(model, precision), optimize)


def as_locator(model: Locator | StrPath | None) -> Locator:
    return model if isinstance(model, Locator) else load(model)


def _chunks(items: Iterable[T]) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, _CHUNK)):
        yield chunk


def _text_chunks(
    texts: Iterable[str], languages: Languages = None
) -> Iterator[tuple[tf.Tensor, tf.Tensor]]:
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise TypeError(f"expected a list or column of texts, not one {type(texts).__name__}")
    if isinstance(languages, str):
        raise TypeError(f"expected a language for each text, not only {languages!r}")
    if languages is None:
        pairs: Iterable[tuple[str, str | None]] = zip(texts, repeat(None))
    else:
        pairs = zip(texts, languages, strict=True)
    chunks = _chunks(pairs)
    # No texts give one empty chunk, so that arrays come out with their width.
    for chunk in chain([next(chunks, [])], chunks):
        yield _strings([text for text, _ in chunk]), _strings([_code(label) for _, label in chunk])


def _strings(values: Sequence[object]) -> tf.Tensor:
    # A lone surrogate goes through as invalid UTF-8, which the graph replaces.
    encoded = [
        value.encode(errors="surrogatepass") if isinstance(value, str) else _missing(value)
        for value in values
    ]
    return tf.constant(encoded, tf.string)


def _code(label: object) -> str | None:
    """As the readers spell it: `pt-BR` is `pt`. Anything that is not a language tag is unknown."""
    try:
        return language_code(label) if isinstance(label, str) else None
    except ValueError:
        return None


def _missing(value: object) -> bytes:
    if value is None or str(value) in ("nan", "<NA>"):
        return b""
    raise TypeError(f"a text must be a str, not the {type(value).__name__} {value!r}")
