"""The TFX pipeline. It needs the `tfx` extra."""

import os

# Importing TFX would otherwise switch `tf.keras` to Keras 2, under which importing TFP fails.
os.environ.setdefault("TF_USE_LEGACY_KERAS", "0")
