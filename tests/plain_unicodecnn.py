"""The paper's network written plainly: 280 dense rows, stock Keras layers, float32, TFP's loss.

The tests hold geoglot's network equal to it, and the speed benchmark times the two side by side.
"""

import keras
import tensorflow as tf
from keras import layers
from tensorflow_probability import distributions as tfd

from geoglot.models.layers.packed_rows import unpack_rows


def plain_network(sizes, layout):
    matrix = keras.Input((sizes.rows, sizes.encoding_size))
    weighted = []

    def apply(layer, values):
        weighted.append(layer)
        return layer(values)

    def two_hidden(units, values):
        for _ in range(2):
            values = layers.Dropout(sizes.dropout)(apply(layers.Dense(units, "relu"), values))
        return values

    values = matrix
    for width, pooling in [(7, 3), (7, 3), (3, None), (3, None), (3, None), (3, 3)]:
        values = apply(layers.Conv1D(sizes.channels, width, activation="relu"), values)
        if pooling:
            values = layers.MaxPooling1D(pooling)(values)
    patterns = layers.Flatten()(values)
    hidden = two_hidden(sizes.language_units, patterns)
    language = apply(layers.Dense(len(layout.languages)), hidden)
    mixed = layers.Concatenate()([patterns, layers.Softmax()(language)])
    features = two_hidden(sizes.mixing_units, mixed)
    outputs = {
        "language": language,
        "location": apply(layers.Dense(layout.components), features),
        "country": apply(layers.Dense(len(layout.countries)), features),
    }
    return keras.Model(matrix, outputs), [weight for layer in weighted for weight in layer.weights]


def plain_losses(directions, concentrations):
    components = tfd.VonMisesFisher(directions, concentrations)

    def location(places, logits):
        return -tfd.MixtureSameFamily(tfd.Categorical(logits), components).log_prob(places[:, :3])

    def cross_entropy(classes, logits):
        return keras.losses.sparse_categorical_crossentropy(classes, logits, from_logits=True)

    return {"location": location, "country": cross_entropy, "language": cross_entropy}


def dense_matrix(rows, sizes):
    rows = rows[:, : sizes.rows]
    padded = tf.pad(rows, [[0, 0], [0, sizes.rows - tf.shape(rows)[1]]])
    return tf.ensure_shape(
        unpack_rows(padded, sizes.encoding_size), [None, sizes.rows, sizes.encoding_size]
    )
