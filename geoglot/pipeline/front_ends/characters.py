"""The UnicodeCNN's front end: packed rows of the encoding matrix."""

import tensorflow as tf

from geoglot.models.architecture import Layout
from geoglot.models.unicodecnn import Small
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.encoding_table import EncodingTable
from geoglot.pipeline.data.records import Records
from geoglot.pipeline.front_ends.base import FrontEnd, State


class Characters(FrontEnd):
    def __init__(self, architecture: Small, layout: Layout, state: State) -> None:
        super().__init__(architecture, layout, state)
        self.table = EncodingTable(**state)
        self.encoder = CharacterEncoder(self.table)

    @classmethod
    def fit(cls, architecture: Small, dataset: Dataset) -> State:
        return vars(dataset.table)

    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> tf.RaggedTensor:
        return self.encoder(text)[:, : self.architecture.rows]

    def from_records(self, records: Records, dataset: Dataset) -> tf.RaggedTensor:
        # A model that goes on training may meet a dataset made with another version of Unicode.
        if dataset.manifest.encoding_table != self.table.fingerprint():
            return super().from_records(records, dataset)
        return records["rows"][:, : self.architecture.rows]
