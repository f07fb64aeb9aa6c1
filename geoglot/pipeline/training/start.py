"""The model that training starts from: a new one, or a trained one grown to fit new data."""

import dataclasses
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from geoglot.earth.gazetteer import build_gazetteer
from geoglot.errors import GeoglotError
from geoglot.models.architecture import Architecture, Layout, MixtureArchitecture
from geoglot.models.centres import Centres, city_centres, fit_centres
from geoglot.models.network import Network
from geoglot.models.ngram_mixture import NgramMixture
from geoglot.models.registry import configure
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import places
from geoglot.pipeline.front_ends import front_end_of
from geoglot.pipeline.model import Model, ModelManifest

_POSTS_FOR_CENTRES = 200_000
_MOST_KNOWN_SHARE = 0.75
_AMPLE_FRESH_POSTS = 500
_OF_A_RUN = ("epochs", "minutes", "batch_size")
_SHAPE_FREE = {
    *(field.name for field in dataclasses.fields(MixtureArchitecture)),
    "dropout",
    "count_validation",
    "max_features",
    "ngram_authors",
    "word_authors",
    "trust_units",
}


def new_model(name: str, settings: Mapping[str, object], dataset: Dataset, seed: int) -> Model:
    architecture = configure(name, settings)
    located = _located(dataset)
    centres = _centres(architecture, located, seed)
    layout = Layout(
        countries=tuple(dataset.manifest.countries),
        languages=tuple(dataset.manifest.languages),
        components=len(centres.directions) if centres else min(len(located), 1),
    )
    kind = front_end_of(architecture)
    front_end = kind(architecture, layout, kind.fit(architecture, dataset))
    layout = dataclasses.replace(layout, vocabulary=front_end.vocabulary)
    network = Network(architecture, layout)
    if not network.heads:
        raise GeoglotError(f"{name} needs posts with coordinates, and these have none")
    front_end.initialize(network.features, dataset, seed)
    if layout.components:
        network.heads["location"].start_at(centres or located[:, :3])
    manifest = ModelManifest(architecture=name, settings=architecture.settings, layout=layout)
    return Model(manifest, architecture, front_end, network, build_gazetteer())


def grown_model(old: Model, settings: Mapping[str, object], dataset: Dataset, seed: int) -> Model:
    """`old`, with room for the countries, languages and places that `dataset` adds.

    What is new goes after what is old along each axis, so every old weight keeps its position.
    If `dataset` has no countries, that output goes: the features would drift from under it, and
    Swiss posts be put in the USA. So does the default architecture's language.
    """
    before = old.manifest.layout
    architecture = configure(old.manifest.architecture, {**settings_to_repeat(old), **settings})
    for name, value in architecture.settings.items():
        if name not in _SHAPE_FREE and value != getattr(old.architecture, name):
            raise GeoglotError(f"{name} cannot change in a trained model; leave that setting out")

    located = _located(dataset)
    centres = _centres(architecture, located, seed)
    if centres and before.components:
        centres = old.network.heads["location"].centres().joined_by(centres)
    countries, languages = dataset.manifest.countries, dataset.manifest.languages
    loses_language = before.languages and not languages and isinstance(architecture, NgramMixture)
    layout = Layout(
        countries=tuple(dict.fromkeys([*before.countries, *countries])) if countries else (),
        # Without languages there is no language estimator, and the layers after it differ.
        languages=tuple(dict.fromkeys([*before.languages, *languages]))
        if before.languages and not loses_language
        else (),
        components=len(centres.directions) if centres else before.components,
        inherited_width=architecture.width(before) if isinstance(architecture, NgramMixture) else 0,
    )
    kind = type(old.front_end)
    front_end = kind(architecture, layout, kind.grow(architecture, old.front_end.state, dataset))
    layout = dataclasses.replace(layout, vocabulary=front_end.vocabulary)
    network = Network(architecture, layout)
    if centres:
        network.heads["location"].start_at(centres)
    parts = {"features": network.features, **network.heads}
    lost = set(map(id, old.network.features.language.weights)) if loses_language else set()
    for name, part in {"features": old.network.features, **old.network.heads}.items():
        if name not in parts:
            continue
        kept = [weight for weight in part.weights if id(weight) not in lost]
        # Keras lists trainable weights first, and which are trainable may have changed.
        ours, theirs = (sorted(each, key=lambda w: w.name) for each in (parts[name].weights, kept))
        for weight, learned in zip(ours, theirs, strict=True):
            value = weight.numpy()
            value[tuple(map(slice, learned.shape))] = learned.numpy()
            weight.assign(value)
    manifest = ModelManifest(
        architecture=old.manifest.architecture, settings=architecture.settings, layout=layout
    )
    return Model(manifest, architecture, front_end, network, old.gazetteer, old.authors)


def with_fresh_validation(dataset: Dataset, old: Model) -> Dataset:
    """Leaves out of validation the authors whose posts `old` has counted. It would flatter them."""
    if not isinstance(old.architecture, NgramMixture) or not dataset.posts("validation"):
        return dataset
    held_out = dataset.serialized("validation").batch(_POSTS_FOR_CENTRES).take(1)
    held_out = held_out.get_single_element()
    known, new = old.authors.known_and_new(held_out)
    if known.sum() > _MOST_KNOWN_SHARE * (known | new).sum():
        raise GeoglotError(
            "the model has already learned from most of these posts' authors; "
            "give it only new ones, or train on them all without --from"
        )
    if not known.any():
        return dataset
    # A large model remembers a sample of its authors, so the others may be known to it too.
    fresh = new if new.sum() >= _AMPLE_FRESH_POSTS else ~known
    return dataset.with_records(validation=held_out[fresh].numpy())


def settings_to_repeat(model: Model) -> dict[str, object]:
    """A model's settings, but for those that suit only the dataset that it was trained on."""
    return {key: value for key, value in model.manifest.settings.items() if key not in _OF_A_RUN}


def _located(dataset: Dataset) -> NDArray[np.float64]:
    """Unit vectors and extents, `[posts, 4]`, of a sample of the posts that have coordinates."""
    targets, known = places(dataset.sample("train", _POSTS_FOR_CENTRES))
    return targets[known].numpy().astype(np.float64)


def _centres(architecture: Architecture, located: NDArray[np.float64], seed: int) -> Centres | None:
    if not isinstance(architecture, MixtureArchitecture) or not len(located):
        return None
    if architecture.centres == "cities":
        return city_centres(architecture.components)
    return fit_centres(located[:, :3], located[:, 3], architecture.components, seed)
