"""The UnicodeCNN's front end: packed rows of the encoding matrix."""

from typing import Self

import tensorflow as tf

from geoglot.models.architecture import Labels
from geoglot.models.unicodecnn import Small
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.encoding_table import EncodingTable
from geoglot.pipeline.data.records import Records
from geoglot.pipeline.front_ends.base import FrontEnd


class Characters(FrontEnd):
    def __init__(self, architecture: Small, labels: Labels, state: bytes) -> None:
        super().__init__(architecture, labels, state)
        self.rows = architecture.rows
        self.encoder = CharacterEncoder(EncodingTable.from_bytes(state))

    @classmethod
    def fit(cls, architecture: Small, dataset: Dataset, seed: int) -> Self:
        return cls(architecture, dataset.labels, dataset.table.to_bytes())

    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> tf.RaggedTensor:
        return self.encoder(text)[:, : self.rows]

    def from_records(self, records: Records) -> tf.RaggedTensor:
        return records["rows"][:, : self.rows]
