"""The Python face of a trained model."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.errors import GeoglotError
from geoglot.models.layers.mixture import MixtureHead
from geoglot.pipeline.inference.authors import AuthorPredictor, Writings
from geoglot.pipeline.inference.batching import Fields
from geoglot.pipeline.inference.explain import Word, explain
from geoglot.pipeline.inference.mixture import Mixture
from geoglot.pipeline.inference.overlap import overlapped
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.inference.strings import Languages, chunks_of, encoded, strings, text_chunks
from geoglot.pipeline.inference.transfer import FeatureLayer
from geoglot.pipeline.model import Model
from geoglot.pipeline.staging import StrPath
from geoglot.posts import Post
from geoglot.posts.authors import gathered
from geoglot.prediction import FIELDS, LEVEL, Area, Prediction, Predictions, Rule

if TYPE_CHECKING:
    from tensorflow_probability import distributions

Columns = dict[str, list[Any]]

_AUTHORS_AT_ONCE = 1024
_DECIMALS = {"lat": 4, "lon": 4, "radius_km": 1, "country_probability": 4}
_SPREADS_IN_AN_AREA = 2  # in a smaller disc, even a sure answer has little of its mass
_AREAS_IN_A_WINDOW = 8  # across; on world tweets that makes an area about 100 km in radius


class Locator:
    """Says where texts were written. A missing value (None, NaN, `pandas.NA`) is an empty text.

    `language` and `languages` are the platform's labels. Only the `lang` baselines use them.
    `geoglot.load` explains the arguments.
    """

    def __init__(
        self,
        model: Model,
        optimize: Rule = "median",
        level: float = LEVEL,
        max_radius_km: float | None = None,
    ) -> None:
        if max_radius_km is not None and not max_radius_km > 0:
            raise GeoglotError(f"the largest radius must be above 0 km, not {max_radius_km}")
        self.model, self.max_radius_km = model, max_radius_km
        self.predictor = Predictor(model, optimize, level)

    def locate(self, text: str, language: str | None = None) -> Prediction:
        prediction = self.locate_many([text], [language])[0]
        object.__setattr__(prediction, "_level", self.predictor.level)
        if self.has_density:
            object.__setattr__(prediction, "_density", partial(self.mixture, text, language))
        return prediction

    def locate_many(self, texts: Iterable[str], languages: Languages = None) -> Predictions:
        predictions = Predictions()
        for _, fields in overlapped(self.predictor.predict, text_chunks(texts, languages), tuple):
            predictions.extend(map(Prediction, *self._columns(fields).values()))
        return predictions

    def locate_author(self, texts: Iterable[str], languages: Languages = None) -> Prediction:
        """One prediction from all of an author's texts."""
        chunks = text_chunks(texts, languages)
        writings = [pair for chunk in chunks for pair in zip(*map(np.array, chunk), strict=True)]
        columns = self._columns(self._by_author([writings or [(b"", b"")]]))
        return Prediction(*(column[0] for column in columns.values()))

    def without_text(self) -> Prediction:
        """The answer for an empty text, however wide its radius."""
        given = _as_lists(self.predictor.predict(strings([""]), strings([""])))
        return Prediction(*(given.get(name, [None])[0] for name in FIELDS))

    def locate_posts(self, posts: Iterable[Post]) -> Iterator[tuple[list[Post], Columns]]:
        """Streams chunks of posts, each with the fields of its predictions as columns."""

        def inputs(chunk: list[Post]) -> tuple[tf.Tensor, tf.Tensor]:
            return strings([p.text for p in chunk]), strings([p.language for p in chunk])

        for chunk, fields in overlapped(self.predictor.predict, chunks_of(posts), inputs):
            yield chunk, self._columns(fields)

    def locate_authors(self, posts: Iterable[Post]) -> Iterator[tuple[list[Post], Columns]]:
        """Like `locate_posts`, with a post for each author that has their name and true place."""
        for chunk in chunks_of(gathered(posts), _AUTHORS_AT_ONCE):
            writings: list[Writings] = [
                [(encoded(post.text), encoded(post.language)) for post in own] for _, own in chunk
            ]
            yield [author for author, _ in chunk], self._columns(self._by_author(writings))

    def places(
        self, text: str, top: int = 5, language: str | None = None, radius_km: float | None = None
    ) -> list[Area]:
        """The likeliest discs that do not overlap. By default their size suits the model's data."""
        if radius_km is None:
            spread_km = EARTH_RADIUS_KM / np.sqrt(np.median(self._components[1]))
            window_km = self.predictor.calibration.near_km / _AREAS_IN_A_WINDOW
            radius_km = float(f"{max(window_km, _SPREADS_IN_AN_AREA * spread_km):.1g}")
        if not radius_km > 0 or top < 1:
            raise GeoglotError(f"top and radius_km must be above 0, not {top} and {radius_km}")
        discs = islice(self.mixture(text, language).discs(radius_km), top)
        centres, masses = zip(*discs, strict=True)
        named = _as_lists(self.predictor.place_names(tf.constant(np.stack(centres), tf.float32)))
        largest = [self.model.gazetteer.largest_within(centre, radius_km) for centre in centres]
        rows = zip(named["lat"], named["lon"], largest, named["place"], masses, strict=True)
        return [
            Area(lat, lon, radius_km, city or nearest, round(mass, 4))
            for lat, lon, city, nearest, mass in rows
        ]

    def countries(self, text: str, top: int = 5, language: str | None = None) -> dict[str, float]:
        """The likeliest countries and their probabilities; none if the model knows no countries."""
        logs = self.log_probabilities([text], [language]).get("country", np.zeros((1, 0)))[0]
        names = self.model.manifest.layout.countries
        return {names[at]: round(float(np.exp(logs[at])), 4) for at in np.argsort(-logs)[:top]}

    def explain(self, text: str, language: str | None = None) -> list[Word]:
        """For each word, what leaving it out does to the answer."""
        return explain(self, text, language)

    def log_probabilities(
        self, texts: Iterable[str], languages: Languages = None
    ) -> dict[str, NDArray[np.float32]]:
        """Calibrated, `[texts, n]`: of the components of `location`, and of each `country`."""
        calibration, outputs = (
            self.predictor.calibration,
            self._stacked("outputs", texts, languages),
        )
        temperatures = {"country": calibration.country_temperature}
        if self.has_density:
            temperatures["location"] = calibration.location_temperature
        return {
            name: tf.nn.log_softmax(outputs[name] / temperature).numpy()
            for name, temperature in temperatures.items()
            if name in outputs
        }

    @property
    def has_density(self) -> bool:
        return isinstance(self.model.network.heads.get("location"), MixtureHead)

    def mixture(self, text: str, language: str | None = None) -> Mixture:
        """The calibrated density of one text, as plain arrays."""
        directions, concentrations = self._components
        weights = np.exp(self.log_probabilities([text], [language])["location"][0], dtype=float)
        return Mixture(weights / weights.sum(), directions, concentrations)

    def distribution(
        self, texts: Iterable[str], languages: Languages = None
    ) -> "distributions.MixtureSameFamily":
        """The calibrated mixture of each text, in float64, over unit vectors.

        `geoglot.to_vectors` and `geoglot.to_degrees` convert to and from coordinates.
        """
        from geoglot.models.distribution import mixture_distribution

        components = self._components
        logits = self.log_probabilities(texts, languages)["location"]
        return mixture_distribution(logits, *components)

    def embed(self, texts: Iterable[str], languages: Languages = None) -> NDArray[np.float32]:
        """The features that the heads read, `[texts, width]`, for transfer learning."""
        return self._stacked("embed", texts, languages)["features"]

    def encode(self, texts: Iterable[str], languages: Languages = None) -> NDArray[np.int64]:
        """The network's input for `feature_layer`: `[texts, longest]`, padded with 0."""
        front_end = self.model.front_end
        sequences = [front_end(*chunk) for chunk in text_chunks(texts, languages)]
        return front_end.pad(tf.concat(sequences, axis=0)).numpy()

    def feature_layer(self) -> FeatureLayer:
        """The features as a trainable Keras layer, to put under a new head."""
        return FeatureLayer(self.model)

    @cached_property
    def _by_author(self) -> AuthorPredictor:
        return AuthorPredictor(self.predictor)

    @cached_property
    def _components(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        if not self.has_density:
            raise GeoglotError("this model has no density over places; train one with a mixture")
        centres = self.model.network.heads["location"].centres()
        directions = centres.directions / np.linalg.norm(centres.directions, axis=1, keepdims=True)
        return directions, np.exp(centres.log_concentrations)

    def _columns(self, fields: Fields) -> Columns:
        given = _as_lists(fields)
        count = len(next(iter(given.values())))
        columns = {name: given.get(name, [None] * count) for name in FIELDS}
        if self.max_radius_km is not None and "radius_km" in given:
            for row in np.flatnonzero(np.greater(given["radius_km"], self.max_radius_km)):
                columns["lat"][row] = columns["lon"][row] = columns["place"][row] = None
        return columns

    def _stacked(
        self, function: str, texts: Iterable[str], languages: Languages
    ) -> dict[str, NDArray[np.float32]]:
        parts = [getattr(self.predictor, function)(*each) for each in text_chunks(texts, languages)]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def load(
    model: StrPath | None = None,
    *,
    optimize: Rule = "median",
    level: float = LEVEL,
    max_radius_km: float | None = None,
    precision: str = "float32",
) -> Locator:
    """Opens a model folder or, with none, the bundled world model.

    Args:
        optimize: Which point to take from the density: the one for the lowest `median` error, for
            the lowest `mean` error, or of the highest `likelihood`.
        level: How often the true place is to be within `radius_km`, from 0.5 to 0.99.
        max_radius_km: Leave `lat`, `lon` and `place` empty where the radius is larger.
        precision: `bfloat16`, or `auto` for that where it is native, is faster. Its rounding moves
            some predictions, and depends on which texts share a batch.
    """
    return Locator(Model.load(model, precision), optimize, level, max_radius_km)


def as_locator(model: Locator | StrPath | None) -> Locator:
    return model if isinstance(model, Locator) else load(model)


def _as_lists(fields: Fields) -> Columns:
    return {
        name: np.asarray(values, np.float64).round(_DECIMALS[name]).tolist()
        if name in _DECIMALS
        else [value.decode() for value in np.asarray(values)]
        for name, values in fields.items()
    }
