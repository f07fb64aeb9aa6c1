"""Settings that shrink each architecture until it learns the synthetic tweets in seconds."""

TINY = {
    "unicodecnn-small": {
        "channels": 32,
        "language_units": 32,
        "mixing_units": 128,
        "dropout": 0.1,
        "learning_rate": 3e-3,
        "batch_size": 32,
        "epochs": 10,
    },
}
