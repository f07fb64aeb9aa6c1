"""What the records must be like. The user may tighten it in `schema.pbtxt`.

It is declared, since data always fits a schema that SchemaGen has inferred from it.
"""

import tensorflow as tf
from google.protobuf import text_format
from tensorflow_metadata.proto.v0 import schema_pb2

from geoglot.pipeline.data.records import SCHEMA, WITHOUT_ROWS
from geoglot.tfx_config.editable import write_once

# The packed encoding is most of a record's bytes, and its statistics would say nothing.
FEATURES = list(WITHOUT_ROWS)

_TYPES = {tf.string: schema_pb2.BYTES, tf.float32: schema_pb2.FLOAT, tf.int64: schema_pb2.INT}
_MOST_DEGREES = {"lat": 90, "lon": 180}


def schema_file(root: str) -> str:
    schema = schema_pb2.Schema()
    for name in FEATURES:
        feature = schema.feature.add(name=name, type=_TYPES[SCHEMA[name].dtype])
        feature.value_count.min = feature.value_count.max = 1
        feature.presence.min_fraction = float(SCHEMA[name].default_value is None)
        if most := _MOST_DEGREES.get(name):
            feature.float_domain.min, feature.float_domain.max = -most, most
            # The gate compares distances, so countries alone will not do.
            feature.presence.min_count = 1
    return write_once(root, "schema.pbtxt", text_format.MessageToString(schema))
