"""Divides a large file into spans that can be read apart and give the same posts."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import BinaryIO

from geoglot.posts import archives
from geoglot.posts.content import Content
from geoglot.posts.formats import delimited, json_records, parquet
from geoglot.posts.intake import Intake
from geoglot.posts.options import ReadOptions
from geoglot.posts.reading import is_parquet, text_format
from geoglot.posts.source import Source, Span
from geoglot.posts.tally import Tally

_SEARCHED_BYTES = 2**18
# A quoted field can hold a line that looks like a row, but hardly so many on end.
_ROWS_ON_EACH_SIDE = 8


def split(source: Source, options: ReadOptions, span_bytes: int) -> list[Source]:
    """Spans of about `span_bytes`, or the source itself if it can only be read from its start."""
    parts = source.size_bytes // span_bytes
    if parts < 2 or source.member:
        return [source]
    try:
        with source.open() as file:
            edges = sorted(set(_edges(file, source, options, parts)))
    except OSError:  # which reading it explains
        return [source]
    if len(edges) < 3:
        return [source]
    return [
        replace(source, size_bytes=source.size_bytes * (b - a) // edges[-1], span=Span(a, b))
        for a, b in pairwise(edges)
    ]


def _edges(file: BinaryIO, source: Source, options: ReadOptions, parts: int) -> list[int]:
    start, blocks = archives.peek(archives.file_blocks(file))
    if archives.compression(start):
        return []
    if is_parquet(source, start, options):
        groups = parquet.row_groups(file)
        return [groups * part // parts for part in range(parts + 1)]
    if not options.is_utf8:
        return []
    content = Content(blocks, Intake(source.name, options, Tally()))
    kind = text_format(source, content, options)
    if content.lines_end_in_cr or (kind == "json" and not json_records.are_lines(content)):
        return []
    is_row = delimited.row_test(content.first_lines, options) if kind in ("csv", "tsv") else None
    # The first span holds all that the format is told from.
    targets = [max(len(content.head), source.size_bytes * n // parts) for n in range(1, parts)]
    found = (_record_start(file, target, is_row) for target in targets)
    return [0, *filter(None, found), source.size_bytes]


def _record_start(file: BinaryIO, after: int, is_row: Callable[[str], bool] | None) -> int | None:
    """Where a record soon after that byte starts, if that is plain."""
    file.seek(after)
    cut, *lines = file.read(_SEARCHED_BYTES).split(b"\n")
    position = after + len(cut) + 1
    if is_row is None:
        return position if lines else None
    starts: list[int] = []
    for line in lines[:-1]:
        starts = [*starts, position] if is_row(line.decode(errors="replace").rstrip("\r")) else []
        if len(starts) == 2 * _ROWS_ON_EACH_SIDE:
            return starts[_ROWS_ON_EACH_SIDE]
        position += len(line) + 1
    return None
