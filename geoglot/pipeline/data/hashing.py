"""The hash of an author, apart from the records so that it needs no TensorFlow."""

import hashlib


def stable_hash(text: str) -> int:
    """63 bits that are the same in every process, unlike `hash`."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def author_hash(author: str | None) -> int:
    """An author as records and outcomes hold one. No author is 0."""
    return stable_hash(author) if author else 0
