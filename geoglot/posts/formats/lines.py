"""Formats with one post a line and no header: plain text, and VarDial's."""

import re
from collections.abc import Iterator

from geoglot.posts.content import Content
from geoglot.posts.formats.columns import RowReader
from geoglot.posts.formats.delimited import is_text_header
from geoglot.posts.intake import Intake, with_columns
from geoglot.posts.post import Post
from geoglot.posts.tally import BAD_WIDTH, BLANK, MAYBE_HEADER

_NUMBER = r" *[-+−]?\d{1,3}([.,]\d+)?(?:[eE][-+]?\d+)? *"
_VARDIAL_LINE = re.compile(rf"{_NUMBER}\t{_NUMBER}\t[^\t]*\t*")
# A spreadsheet that saves the file again quotes the texts that hold a quote.
_REQUOTED = re.compile(r'"([^"]*+(?:""[^"]*+)++)"')


def read_plain_text(content: Content, intake: Intake) -> Iterator[Post | None]:
    options = intake.options
    for intake.line, line in content.lines():
        if intake.line == 1 and content.from_start and is_text_header(line):
            intake.warn(MAYBE_HEADER, repr(line))
        # For prediction a blank line is an empty post, so that row n belongs to line n.
        if options.labels and not line.strip():
            intake.skip(BLANK)
        elif post := intake.post("plain text", line):
            yield with_columns(post, {"text": line}) if options.keep_columns else post


def is_vardial(first_lines: list[str]) -> bool:
    """Whether at least half of the lines are two numbers and a text.

    Whole numbers alone are more likely an id and a class than a place.
    """
    filled = [line for line in first_lines if line.strip()]
    matches = list(filter(None, map(_VARDIAL_LINE.fullmatch, filled)))
    return 2 * len(matches) >= len(filled) and any(match.lastindex for match in matches)


def read_vardial(content: Content, intake: Intake) -> Iterator[Post | None]:
    """Latitude, longitude and text between tabs. A quote is just a character of the text."""
    rows = RowReader("VarDial TSV", ["lat", "lon", "text"], intake, named={})
    for intake.line, line in content.lines():
        cells = line.lstrip("\ufeff").split("\t", 2)
        if not line.strip():
            intake.skip(BLANK)
        elif len(cells) < 3:
            intake.skip(BAD_WIDTH, "expected latitude, longitude and text between tabs")
        else:
            text = cells[2].rstrip("\t")
            if requoted := _REQUOTED.fullmatch(text):
                text = requoted[1].replace('""', '"')
            yield rows.read([*cells[:2], text])
