"""What callers give as texts and language labels, as chunks of string tensors."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import TypeVar

import tensorflow as tf

from geoglot.posts.values import language_code

Languages = Iterable[str | None] | None
T = TypeVar("T")

_CHUNK = 8192


def chunks_of(items: Iterable[T], size: int = _CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def text_chunks(
    texts: Iterable[str], languages: Languages = None
) -> Iterator[tuple[tf.Tensor, tf.Tensor]]:
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise TypeError(f"expected a list or column of texts, not one {type(texts).__name__}")
    if isinstance(languages, str):
        raise TypeError(f"expected a language for each text, not only {languages!r}")
    if languages is None:
        pairs: Iterable[tuple[str, str | None]] = zip(texts, repeat(None))
    else:
        pairs = zip(texts, languages, strict=True)
    chunks = chunks_of(pairs)
    # No texts give one empty chunk, so that arrays come out with their width.
    for chunk in chain([next(chunks, [])], chunks):
        yield strings([text for text, _ in chunk]), strings([_code(label) for _, label in chunk])


def strings(values: Sequence[object]) -> tf.Tensor:
    return tf.constant(list(map(encoded, values)), tf.string)


def encoded(value: object) -> bytes:
    # A lone surrogate goes through as invalid UTF-8, which the graph replaces.
    return value.encode(errors="surrogatepass") if isinstance(value, str) else _missing(value)


def _code(label: object) -> str | None:
    """As the readers spell it: `pt-BR` is `pt`. Anything that is not a language tag is unknown."""
    try:
        return language_code(label) if isinstance(label, str) else None
    except ValueError:
        return None


def _missing(value: object) -> bytes:
    if value is None or str(value) in ("nan", "<NA>"):
        return b""
    raise TypeError(f"a text must be a str, not the {type(value).__name__} {value!r}")
