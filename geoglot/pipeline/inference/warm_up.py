"""The requests that TF Serving runs before a version takes traffic.

The server optimizes each signature's graph on its first call, which a client would wait for.
The format is that of tensorflow.org/tfx/serving/saved_model_warmup.
"""

import os
from collections.abc import Mapping

import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from geoglot.pipeline.inference.signatures import Signature

_FILE = "tf_serving_warmup_requests"
_INPUTS = {
    "text": ["Good morning, London https://example.org", "Hoy llueve en Bogotá", "大阪は雨 🌍", ""],
    "language": ["en", "es", "ja", ""],
}


def write_warm_up(extras: str, signatures: Mapping[str, Signature]) -> None:
    """For each signature, a request with one text and a request with several."""
    with tf.io.TFRecordWriter(os.path.join(extras, _FILE)) as file:
        for name, signature in signatures.items():
            for texts in (1, len(_INPUTS["text"])):
                log = PredictionLog()
                request = log.predict_log.request
                request.model_spec.signature_name = name
                for spec in tf.nest.flatten(signature.structured_input_signature):
                    if isinstance(spec, tf.TensorSpec):
                        strings = tf.make_tensor_proto(_INPUTS[spec.name][:texts])
                        request.inputs[spec.name].CopyFrom(strings)
                file.write(log.SerializeToString(deterministic=True))
