"""Settings that shrink each architecture until it learns the synthetic tweets in seconds."""

TINY = {
    "ngram-mixture": {"epochs": 4, "batch_size": 32},
    "unicodecnn-small": {
        "channels": 32,
        "language_units": 32,
        "mixing_units": 128,
        "dropout": 0.1,
        "learning_rate": 3e-3,
        "batch_size": 32,
        "epochs": 10,
    },
    "lang": {"epochs": 6, "batch_size": 64},
    "lang-bow": {"buckets": 4096, "epochs": 6, "batch_size": 64, "learning_rate": 0.05},
    "bilstm-quantile": {"embedding_size": 16, "lstm_units": 16, "epochs": 6, "batch_size": 64},
}
