"""Writes gzipped TFRecord files.

TensorFlow's writer spends longer in zlib than reading and encoding take together. ISA-L is ten
times as fast, for files that are a fifth larger.
"""

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import BinaryIO

import google_crc32c
from isal import isal_zlib

_GZIP_WINDOW = 16 + isal_zlib.MAX_WBITS


def write_tfrecords(file: BinaryIO, batches: Iterable[Sequence[bytes]]) -> int:
    """Returns the number of records written."""
    gzip, written = isal_zlib.compressobj(isal_zlib.ISAL_BEST_COMPRESSION, wbits=_GZIP_WINDOW), 0
    for records in batches:
        frames = [_header(len(record)) + record + _checksum(record) for record in records]
        file.write(gzip.compress(b"".join(frames)))
        written += len(frames)
    file.write(gzip.flush())
    return written


@lru_cache(maxsize=2**14)
def _header(size_bytes: int) -> bytes:
    length = struct.pack("<Q", size_bytes)
    return length + _checksum(length)


def _checksum(data: bytes) -> bytes:
    """The masked CRC-32C of the TFRecord format."""
    crc = google_crc32c.value(data)
    return (((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF).to_bytes(4, "little")
