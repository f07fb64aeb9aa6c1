"""The FastText BiLSTM double regression from the VarDial 2020 geolocation task, section 4."""

from dataclasses import dataclass
from typing import Any, Literal

from keras import KerasTensor, layers, ops

from geoglot.models.architecture import Architecture, Count, Layout, Positive, Share, Strength
from geoglot.models.layers.quantile import QuantileHead


@dataclass(frozen=True)
class BiLSTMQuantile(Architecture):
    """The paper gives no sizes or thresholds. These were checked on validation data."""

    front_end = "tokens"

    optimizer: Literal["adam", "adagrad"] = "adagrad"
    learning_rate: Positive = 0.1
    l1: Strength = 1e-6
    stop_words: str | None = None
    min_count: Count = 2
    tfidf_drop: Share = 0.0005
    max_tokens: Count = 256
    fasttext_epochs: Count = 10
    embedding_size: Count = 100
    lstm_units: Count = 64
    dense_units: Count = 64
    dropout: Share = 0.3

    def features(self, layout: Layout) -> "TwoBiLSTMs":
        return TwoBiLSTMs(self, layout.vocabulary)

    def heads(self, layout: Layout) -> dict[str, layers.Layer]:
        return {"location": QuantileHead(self.dense_units)} if layout.components else {}


class TwoBiLSTMs(layers.Layer):
    """One trainable embedding, read by a BiLSTM for latitude and another for longitude.

    Shapes: token ids `[batch, steps]` to `features` `[batch, 4 * lstm_units]`, latitude's first.
    """

    def __init__(self, sizes: BiLSTMQuantile, vocabulary: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.embedding = layers.Embedding(vocabulary, sizes.embedding_size)
        self.dropout = layers.Dropout(sizes.dropout)
        # cuDNN's kernel refuses a post with no tokens, and would tie the SavedModel to a GPU.
        self.lstms = [
            layers.Bidirectional(layers.LSTM(sizes.lstm_units, use_cudnn=False)) for _ in range(2)
        ]
        # Keras warns when a layer uses a mask and hands none on, as a final state rightly does.
        for lstm in self.lstms:
            for part in (lstm, lstm.forward_layer, lstm.backward_layer):
                part.supports_masking = True

    def call(self, tokens: KerasTensor, training: bool = False) -> dict[str, KerasTensor]:
        embedded = self.dropout(self.embedding(tokens), training=training)
        states = [lstm(embedded, mask=ops.not_equal(tokens, 0)) for lstm in self.lstms]
        return {"features": ops.concatenate(states, axis=-1)}
