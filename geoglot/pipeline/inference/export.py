"""Writes a model as a SavedModel that takes raw strings."""

import os

import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.inference.predictor import Fields, Predictor
from geoglot.pipeline.model import Model
from geoglot.pipeline.staging import StrPath, entries, folder_path, gfile, staged
from geoglot.prediction import LEVEL, Rule


def export(model: StrPath, out: StrPath, *, optimize: Rule = "median", level: float = LEVEL) -> str:
    """Adds the next numbered version under `out`, as TF Serving expects, and returns its folder.

    The SavedModel computes in float32, and needs only the ops of TensorFlow and tensorflow-text.
    """
    out = folder_path(out)
    if gfile.exists(out) and not gfile.isdir(out):
        raise GeoglotError(f"{out} is a file; give --out a folder")
    predictor = Predictor(Model.load(model), optimize, level)
    predict = predictor.predict

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "text")], autograph=False)
    def serve(text: tf.Tensor) -> Fields:
        return predict(text, tf.zeros_like(text))

    signatures = {"serving_default": serve.get_concrete_function()}
    if predictor.model.front_end.reads_language:
        signatures["with_language"] = predict.get_concrete_function()
    root = tf.Module()
    root.weights = list(signatures["serving_default"].variables)
    root.resources = list(predictor.model.front_end.resources)

    version = 1 + max((int(name) for name in entries(out) if name.isdecimal()), default=0)
    folder = os.path.join(out, str(version))
    # TF Serving watches for numbered folders, so this one gets its number only when it is whole.
    with staged(out) as staging:
        tf.saved_model.save(root, os.path.join(staging, str(version)), signatures)
    return folder
