"""Trains every architecture on two logical devices, which only a new process can have."""

import sys
from pathlib import Path

import tensorflow as tf

import geoglot
from tests.pipeline.training.interrupting import interrupt_at
from tests.tiny import TINY

# Rounding differs, and training amplifies that, so the runs are short. Dropout draws differ too.
CHANGES = {
    "ngram-mixture": {"dropout": 0},
    "unicodecnn-small": {"dropout": 0, "epochs": 2, "learning_rate": 5e-4},
    "lang-bow": {"online": True, "batch_size": 136},
    "bilstm-quantile": {"dropout": 0, "learning_rate": 0.01, "fasttext_epochs": 1},
}


def options(name):
    short = {"architecture": name, "precision": "float32", "epochs": 1, "batch_size": 442}
    return TINY[name] | short | CHANGES.get(name, {})


if __name__ == "__main__":
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_visible_devices([], "GPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    dataset, out = sys.argv[1], Path(sys.argv[2])
    # So that mirrored weights and running figures are saved and restored too.
    interrupt_at(2, dataset, out / "lang-bow", checkpoint_seconds=0, **options("lang-bow"))
    for name in TINY:
        geoglot.train(dataset, out / name, **options(name))
