"""Datasets: the character encoder, the record schema and the tf.data input."""
