"""A stream as UTF-8 blocks and lines of bounded size.

Lines stay bytes until a reader needs text: msgspec parses bytes, and most of a tweet is never
decoded.
"""

import codecs
import io
import itertools
from collections.abc import Iterator

from geoglot.errors import GeoglotError
from geoglot.posts.archives import BLOCK_BYTES, Blocks
from geoglot.posts.intake import Intake

MAX_RECORD_BYTES = 32 * 2**20

_FIRST_LINES = 30


class Content:
    """The text of one source. It can be looked at through `head`, and then read once."""

    def __init__(self, blocks: Blocks, intake: Intake) -> None:
        self.cut = False
        """Whether the stream ended in the middle of its compression or of a character."""
        self.from_start = True
        """Whether `blocks` begin with `head`, rather than further into the file."""
        self._intake = intake
        self._rest = self._as_utf8(blocks)
        head = bytearray()
        while len(head) < BLOCK_BYTES and (block := next(self._rest, None)):
            head += block
        self.head = bytes(head.removeprefix(codecs.BOM_UTF8))
        self.lines_end_in_cr = b"\r\n" not in head and head.count(b"\r") > head.count(b"\n")
        if self.lines_end_in_cr:  # Excel's Macintosh CSV
            self.head = self.head.replace(b"\r", b"\n")
            self._rest = (block.replace(b"\r", b"\n") for block in self._rest)
        # UTF-16 without a byte-order mark can be valid UTF-8, with every other character NUL.
        if head.count(0) > max(8, len(head) / 3):
            raise self._not_text(1)
        whole = self.head[: _whole_characters(self.head)].split(b"\n")[:_FIRST_LINES]
        self.first_lines = [self.decode(line, n).rstrip("\r") for n, line in enumerate(whole, 1)]

    def jump_to(self, blocks: Blocks) -> None:
        """Reads these later lines of the file instead. `head` goes on telling its format."""
        self.from_start, self._rest = False, self._as_utf8(blocks)

    def blocks(self) -> Blocks:
        return itertools.chain([self.head] if self.head and self.from_start else [], self._rest)

    def byte_lines(self) -> Iterator[bytes]:
        """Whole lines with their endings. Only LF ends a line: not U+2028, a form feed or NUL."""
        count, unfinished = 0, bytearray()
        for block in self.blocks():
            lines = io.BytesIO(block).readlines()
            unfinished += lines[0]
            if len(unfinished) > MAX_RECORD_BYTES:
                raise too_large(self._intake, count + 1)
            if unfinished.endswith(b"\n"):
                lines[0] = bytes(unfinished)
                unfinished = bytearray(b"" if lines[-1].endswith(b"\n") else lines.pop())
                count += len(lines)
                yield from lines
        self.cut |= _whole_characters(unfinished) < len(unfinished)
        if self.cut:
            self._intake.line = count + 1
        elif unfinished:
            yield bytes(unfinished)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines without their endings."""
        for number, line in enumerate(self.byte_lines(), 1):
            yield number, self.decode(line, number).rstrip("\r\n")

    def decode(self, data: bytes, line: int) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            try:
                text = data.decode(errors="surrogatepass")
            except UnicodeDecodeError:
                raise self._not_text(line) from None
        return without_surrogates(text)

    def _as_utf8(self, blocks: Blocks) -> Blocks:
        encoding = self._intake.options.encoding
        if not self._intake.options.is_utf8:
            texts = codecs.iterdecode(blocks, encoding)
            blocks = (text.encode(errors="surrogatepass") for text in texts)
        try:
            yield from blocks
        except EOFError:
            self.cut = True
        except UnicodeError:
            raise self._not_text(0) from None

    def _not_text(self, line: int) -> GeoglotError:
        return self._intake.error(
            f"this is not {self._intake.options.encoding} text. Save the file as UTF-8, or give "
            "its encoding with --encoding, such as cp1252 or utf-16.",
            line,
        )


def too_large(intake: Intake, line: int) -> GeoglotError:
    return intake.error(
        f"a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MiB. "
        "Write one post or one page a line.",
        line,
    )


def without_surrogates(text: str) -> str:
    """Joins surrogate pairs, and replaces a lone half, such as a cut emoji leaves, by U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _whole_characters(data: bytes | bytearray) -> int:
    """The length of `data` without an unfinished character at its end."""
    return codecs.utf_8_decode(data, "ignore", False)[1]
