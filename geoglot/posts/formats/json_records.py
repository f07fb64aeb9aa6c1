"""Cuts JSON lines, arrays and indented documents into records, and parses a record."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from geoglot.posts.content import MAX_RECORD_BYTES, Content, too_large, without_surrogates
from geoglot.posts.intake import Intake

MAX_DEPTH = 64

# Each pattern also accepts the end of the buffer in place of its closing mark.
_STRING = rb'"(?:[^"\\]++|\\(?s:.)?)*+(?:"|\Z)'
_SCALAR = re.compile(_STRING + rb'|[^\s,"\[\]{]++')
_GAP = re.compile(rb"[\s,]*+")
# A first line that leaves something open. If it awaits a name and the next line starts another
# object instead, it is just a broken line among JSON lines.
_DOCUMENT_START = re.compile(
    rb"\[ | \{ [^\n]* (?:\[|\},) [ \t\r]*\n | \{ (?:[^\n]*[{,])? [ \t\r]*\n (?!\s*+\{)", re.VERBOSE
)


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the limit is {MAX_DEPTH} levels")


def records(content: Content, intake: Intake) -> Iterator[tuple[int, bytes]]:
    """Each record's line number and bytes. The elements of an outer array are records."""
    return enumerate(content.byte_lines(), 1) if are_lines(content) else _values(content, intake)


def are_lines(content: Content) -> bool:
    """Whether each record has a line to itself."""
    head = content.head.lstrip()
    return not (_DOCUMENT_START.match(head) or _runs_on(head))


def parse(record: bytes, text: str) -> Any:
    """The value of a record, given also as text. Raises ValueError if it is not JSON."""
    brackets = record.count(b"{") + record.count(b"[")
    if brackets > MAX_DEPTH and (start := re.search(rb"[\[{]", record)):
        _container_end(record, start.start())
    if '"$' not in text or not re.search(r'"\$(number|oid)', text):
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError:
            pass
    # What collectors write and the standard forbids: NaN, raw control characters, half an emoji.
    value = json.loads(text.lstrip("\ufeff"), strict=False, object_hook=_from_mongo)
    if re.search(r"\\u[dD]", text):
        return json.loads(without_surrogates(json.dumps(value, ensure_ascii=False)))
    return value


def _from_mongo(value: dict[str, Any]) -> Any:
    """The plain value of one of mongoexport's typed wrappers."""
    if len(value) != 1:
        return value
    match value:
        case {"$numberLong": str(digits)} | {"$numberInt": str(digits)}:
            return int(digits)
        case {"$numberDouble": str(digits)} | {"$numberDecimal": str(digits)}:
            return float(digits)
        case {"$oid": str(digits)}:
            return digits
    return value


def _runs_on(head: bytes) -> bool:
    """Whether another object follows the first on the same line."""
    if not re.match(rb"\{[^\n]*\}[ \t,]*\{", head):
        return False
    first = _container().match(head)
    return bool(first and re.match(rb"[ \t,]*\{", head[first.end() :]))


def _values(content: Content, intake: Intake) -> Iterator[tuple[int, bytes]]:
    """Records wherever their lines break, with no more than about one of them in memory."""
    blocks = content.blocks()
    buffer, at, line, open_arrays, exhausted = b"", 0, 1, 0, False
    while True:
        start = _end(_GAP, buffer, at)
        line += buffer.count(b"\n", at, start)
        mark = buffer[start : start + 1]
        try:
            if mark in (b"[", b"]"):
                open_arrays += 1 if mark == b"[" else -1
                if open_arrays > MAX_DEPTH:
                    raise TooDeepError
                at = start + 1
                continue
            at = _container_end(buffer, start) if mark == b"{" else _end(_SCALAR, buffer, start)
        except TooDeepError as error:
            raise intake.error(f"nested too deeply: {error}. Flatten the data.", line) from None
        if at - start > MAX_RECORD_BYTES:
            raise too_large(intake, line)
        if at == len(buffer) and not exhausted:
            buffer, exhausted = _extended(buffer[start:], blocks)
            at = 0
        elif at == len(buffer) and (content.cut or open_arrays > 0 or not mark):
            content.cut |= open_arrays > 0
            if mark and _is_whole(buffer[start:]):
                yield line, buffer[start:]
            intake.line = line
            return
        else:
            yield line, buffer[start:at]
            line += buffer.count(b"\n", start, at)


def _extended(start: bytes, blocks: Iterator[bytes]) -> tuple[bytes, bool]:
    """`start` and what follows, and whether that is all. Growing by a factor keeps time linear."""
    buffer = bytearray(start)
    for block in blocks:
        buffer += block
        if len(buffer) > min(4 * len(start), MAX_RECORD_BYTES):
            return bytes(buffer), False
    return bytes(buffer), True


def _is_whole(record: bytes) -> bool:
    return record.startswith(b"{") and _container_end(record + b"  ", 0) <= len(record)


def _end(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    match = pattern.match(data, start)
    return match.end() if match else start


def _container_end(data: bytes, start: int) -> int:
    end = _end(_container(), data, start)
    if end == start:
        raise TooDeepError
    return end


@functools.cache
def _container() -> re.Pattern[bytes]:
    """Matches an object or array up to MAX_DEPTH levels deep, without building it."""
    inner = b""
    for _ in range(MAX_DEPTH):
        pattern = rb'[\[{](?:[^"\[\]{}]++|' + _STRING + inner + rb")*+(?:[\]}]|\Z)"
        inner = b"|" + pattern
    return re.compile(pattern)
