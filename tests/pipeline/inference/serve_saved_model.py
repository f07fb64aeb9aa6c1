"""Runs a SavedModel as TF Serving would: by session, warm-up first, and without geoglot.

Takes pickled inputs, and gives a pickled report of its ops and of each signature's answers.
"""

import importlib
import pickle
import sys
from pathlib import Path

import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.framework import op_def_registry
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

folder, inputs = Path(sys.argv[1]), pickle.load(sys.stdin.buffer)

(saved,) = SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs
functions = saved.graph_def.library.function
nodes = [*saved.graph_def.node, *(node for function in functions for node in function.node_def)]
ops = {node.op for node in nodes} - {function.signature.name for function in functions}
report = {
    "ops": ops,
    "ops_beyond_tensorflow": {op for op in ops if op_def_registry.get(op) is None},
    "needs_xla": any(
        "_XlaMustCompile" in each.attr and each.attr["_XlaMustCompile"].b
        for each in [*nodes, *functions]
    ),
    "warmed_up": set(),
    "answers": {},
}
# Only now, or its ops would have counted as TensorFlow's own.
importlib.import_module("tensorflow_text")

warm_up = tf.data.TFRecordDataset(str(folder / "assets.extra/tf_serving_warmup_requests"))
requests = [PredictionLog.FromString(log.numpy()).predict_log.request for log in warm_up]

with tf.compat.v1.Session(graph=tf.Graph()) as session:
    signatures = tf.compat.v1.saved_model.load(session, ["serve"], str(folder)).signature_def

    def run(name, given):
        signature = signatures[name]
        assert signature.method_name == "tensorflow/serving/predict"
        assert set(signature.inputs) == set(given)
        return session.run(
            {key: output.name for key, output in signature.outputs.items()},
            {signature.inputs[key].name: strings for key, strings in given.items()},
        )

    for request in requests:
        name = request.model_spec.signature_name
        run(name, {key: tf.make_ndarray(tensor) for key, tensor in request.inputs.items()})
        report["warmed_up"].add(name)

    for name in set(signatures) - {"__saved_model_init_op"}:
        keys = ["text", "language"] if name.endswith("with_language") else ["text"]
        batches = [
            {key: inputs[key] for key in keys},
            dict.fromkeys(keys, (b"",)),
            dict.fromkeys(keys, ()),
        ]
        report["answers"][name] = [(len(batch["text"]), run(name, batch)) for batch in batches]

assert "geoglot" not in sys.modules
pickle.dump(report, sys.stdout.buffer)
