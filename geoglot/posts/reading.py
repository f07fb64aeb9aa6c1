"""Tells each source's format, and streams its posts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import BinaryIO

from geoglot.posts import archives
from geoglot.posts.content import Content
from geoglot.posts.formats import delimited, json_posts, lines, parquet
from geoglot.posts.intake import Intake
from geoglot.posts.options import ReadOptions
from geoglot.posts.post import Post
from geoglot.posts.source import Source, Span
from geoglot.posts.tally import TRUNCATED, Tally

FORMAT_BY_ENDING = {
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
}

_READERS = {
    "json": json_posts.read,
    "csv": delimited.read,
    "tsv": delimited.read,
    "vardial": lines.read_vardial,
    "text": lines.read_plain_text,
}
_JSON_START = re.compile(rb'\s*(?:(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\]\s*\Z)')
_CONTAINERS = re.compile(
    re.escape(archives.ZIP_SIGNATURE) + rb"|\xd0\xcf\x11\xe0|(?s:.){257}ustar[ \0]"
)


def read_posts(sources: Iterable[Source], options: ReadOptions, tally: Tally) -> Iterator[Post]:
    """The posts of each source in turn."""
    for source in sources:
        yield from read_source(source, options, tally)


def read_source(source: Source, options: ReadOptions, tally: Tally) -> Iterator[Post]:
    """Streams one source, and counts each of its records into `tally`.

    Raises GeoglotError for a file that cannot be understood or is mostly skipped. That may only
    show at its end, after some posts have been yielded.
    """
    intake = Intake(source.name, options, tally)
    try:
        yield from filter(None, _read(source, intake))
    except EOFError:
        intake.skip(TRUNCATED, "the file ends early, and the rest is lost")
    except archives.DamageError as error:
        raise intake.error(f"the archive is damaged ({error}). Fetch or copy it again.") from None
    except OSError as error:
        raise intake.error(f"cannot be read: {error.strerror or error}. Check the file.") from None
    intake.check()


def ending(name: str) -> str:
    """A file name's ending in lower case, before any ending for compression."""
    path = PurePosixPath(name.lower())
    return (
        PurePosixPath(path.stem) if path.suffix in archives.COMPRESSION_ENDINGS else path
    ).suffix


def _read(source: Source, intake: Intake) -> Iterator[Post | None]:
    with source.open() as file:
        member, span = source.member, source.span
        start, blocks = archives.peek(member.blocks(file) if member else archives.file_blocks(file))
        if compression := archives.compression(start):
            start, blocks = archives.peek(archives.unpacked(blocks, compression))
        if is_parquet(source, start, intake.options):
            if compression or member or source.is_stdin or not file.seekable():
                yield from parquet.read_copy(blocks, intake)
            else:
                yield from parquet.read(file, intake, span)
            return
        if _CONTAINERS.match(start):
            raise intake.error(
                "this is a workbook, or an archive that cannot be read this way. "
                'Save it as "CSV UTF-8", or unpack it.'
            )
        if span and not span.start:
            blocks = _span_blocks(file, span)
        content = Content(blocks, intake)
        if span and span.start:
            content.jump_to(_span_blocks(file, span))
            intake.name += f" after byte {span.start:,}"
        yield from _READERS[text_format(source, content, intake.options)](content, intake)
        if content.cut:
            raise EOFError


def _span_blocks(file: BinaryIO, span: Span) -> archives.Blocks:
    file.seek(span.start)
    return archives.next_blocks(file, span.stop - span.start)


def is_parquet(source: Source, start: bytes, options: ReadOptions) -> bool:
    stated = options.format or FORMAT_BY_ENDING.get(ending(source.name))
    return stated == "parquet" or start.startswith(parquet.SIGNATURE)


def text_format(source: Source, content: Content, options: ReadOptions) -> str:
    if options.format:
        return options.format
    by_ending = FORMAT_BY_ENDING.get(ending(source.name))
    if by_ending == "json" or _JSON_START.match(content.head):
        return "json"
    first_lines = content.first_lines
    if delimited.has_header(first_lines, options):
        return "csv"
    if lines.is_vardial(first_lines):
        return "vardial"
    if by_ending == "csv" or options.text_column or delimited.has_columns(first_lines):
        return "csv"
    # A TSV with neither a header nor columns is what a VarDial test set looks like.
    if by_ending == "tsv" and (
        delimited.is_text_header(first_lines[0])
        or 2 * sum("\t" in line for line in first_lines) >= max(1, sum(map(bool, first_lines)))
    ):
        return "csv"
    # A file split by size starts in the middle of a record.
    second_line = content.head.partition(b"\n")[2]
    return (
        "json"
        if content.first_lines[0].endswith("}") and _JSON_START.match(second_line)
        else "text"
    )
