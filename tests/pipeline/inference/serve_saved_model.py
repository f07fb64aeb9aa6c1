"""Answers texts from a SavedModel as TF Serving would: by session, and without geoglot."""

import json
import sys

import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers the ops that the stock server links)

with tf.compat.v1.Session(graph=tf.Graph()) as session:
    graph = tf.compat.v1.saved_model.load(session, ["serve"], sys.argv[1])
    signature, inputs = graph.signature_def[sys.argv[2]], json.load(sys.stdin)
    assert set(signature.inputs) == set(inputs)
    outputs = session.run(
        {name: output.name for name, output in signature.outputs.items()},
        {
            signature.inputs[name].name: [each.encode(errors="surrogatepass") for each in strings]
            for name, strings in inputs.items()
        },
    )
assert "geoglot" not in sys.modules
json.dump(
    {name: values.tolist() for name, values in outputs.items()}, sys.stdout, default=bytes.decode
)
