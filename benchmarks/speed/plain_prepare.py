"""A plain Beam job: `json`, a row for each character, and one dense matrix a record.

python -m benchmarks.speed.plain_prepare PATTERN OUT
"""

import json
import sys
import unicodedata
import zlib

import apache_beam as beam
import numpy as np
import tensorflow as tf
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from unidecode import unidecode

ROWS, COLUMNS = 280, 128


def matrix_of(text: str) -> np.ndarray:
    """As much work as the paper's encoding, with columns in an order of its own."""
    matrix, row = np.zeros((ROWS, COLUMNS), np.float32), 0
    for character in unicodedata.normalize("NFKC", text):
        category = unicodedata.category(character)
        for letter in (category[0] == "L" and unidecode(character).lower()) or "?":
            if row == ROWS:
                return matrix
            matrix[row, "LMNPSZC".index(category[0])] = 1
            matrix[row, 7 + zlib.crc32(unicodedata.bidirectional(character).encode()) % 5] = 1
            matrix[row, 12] = character.isupper()
            matrix[row, 13 + ord(letter) % 26] = 1
            matrix[row, 39 + ord(character) % 89] = 1
            row += 1
    return matrix


def record_of(line: str) -> bytes:
    tweet = json.loads(line)
    record = tf.train.Example()
    fields = record.features.feature
    fields["matrix"].bytes_list.value.append(matrix_of(tweet["text"]).tobytes())
    fields["country"].bytes_list.value.append((tweet["place"] or {}).get("country", "").encode())
    fields["language"].bytes_list.value.append(tweet["lang"].encode())
    return record.SerializeToString()


if __name__ == "__main__":
    with beam.Pipeline(FnApiRunner()) as pipeline:
        _ = (
            pipeline
            | beam.io.ReadFromText(sys.argv[1])
            | beam.Map(record_of)
            | beam.io.WriteToTFRecord(sys.argv[2], file_name_suffix=".gz")
        )
