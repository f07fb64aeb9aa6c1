"""The hash of an author, apart from the records so that it needs no TensorFlow."""

import hashlib


def stable_hash(text: str) -> int:
    """63 bits that are the same in every process, unlike `hash`."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
