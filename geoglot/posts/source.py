"""One unit of reading: a file or a span of one, a member of a zip archive, or standard input."""

import logging
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import BinaryIO, NamedTuple

from geoglot.errors import GeoglotError
from geoglot.posts.archives import Member, listed_members, surviving_members

STDIN = "-"

_log = logging.getLogger(__name__)


def open_local(path: str) -> BinaryIO:
    return open(path, "rb")


class Span(NamedTuple):
    """Whole records of a file: from one byte to another, or in Parquet from one row group."""

    start: int
    stop: int


@dataclass(frozen=True)
class Source:
    path: str
    size_bytes: int = 0
    """As stored, so compressed; 0 if unknown."""
    opener: Callable[[str], BinaryIO] = field(default=open_local, repr=False)
    """Opens `path`. A module-level function, so that a source can be sent to a worker."""
    member: Member | None = None
    span: Span | None = None
    version: str | None = None
    """Changes when the file does. None for a stream, which can be read only once."""

    @property
    def name(self) -> str:
        if self.is_stdin:
            return "standard input"
        return self.path if self.member is None else f"{self.path}/{self.member.name}"

    @property
    def is_stdin(self) -> bool:
        return self.path == STDIN

    def open(self) -> AbstractContextManager[BinaryIO]:
        """The file as it is stored. For a member, that is its archive."""
        return nullcontext(sys.stdin.buffer) if self.is_stdin else self.opener(self.path)

    def members(self) -> list["Source"]:
        """The files in this zip archive, by name."""
        with self.open() as file:
            members = listed_members(file)
            if members is None:
                members = list(surviving_members(file))
                if not members:
                    raise GeoglotError(
                        f"{self.name} is not a zip archive, or is damaged. Fetch or copy it again."
                    )
                _log.warning(
                    "%s is cut off: anything after %r is lost.", self.name, members[-1].name
                )
        return [
            replace(self, size_bytes=min(member.stored_bytes, self.size_bytes), member=member)
            for member in sorted(members)
            if not member.name.endswith("/")
        ]
