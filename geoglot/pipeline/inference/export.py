"""Writes a model as a SavedModel that takes raw strings."""

import os

import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.data.authors import AUTHORS_FILE, KnownAuthors
from geoglot.pipeline.folders import reading
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.inference.signatures import signatures_of
from geoglot.pipeline.inference.warm_up import write_warm_up
from geoglot.pipeline.staging import gfile

_EXTRAS = "assets.extra"


def write_saved_model(predictor: Predictor, folder: str) -> None:
    """The SavedModel needs only the ops of TensorFlow and tensorflow-text."""
    signatures = signatures_of(predictor)
    root = tf.Module()
    root.weights = [weight for each in signatures.values() for weight in each.variables]
    root.resources = list(predictor.model.front_end.resources)
    tf.saved_model.save(root, folder, signatures)

    extras = os.path.join(folder, _EXTRAS)
    gfile.makedirs(extras)
    write_warm_up(extras, signatures)
    predictor.model.authors.write(extras)


def known_authors(folder: str) -> KnownAuthors:
    """Whom a SavedModel learned from, so that it can be compared fairly with its successor."""
    extras = os.path.join(folder, _EXTRAS)
    if not gfile.exists(os.path.join(extras, AUTHORS_FILE)):
        raise GeoglotError(
            f"{folder} does not say which authors it learned from; "
            "remove it, or put a newer version beside it with `geoglot export`"
        )
    with reading(folder):
        return KnownAuthors.read(extras)
