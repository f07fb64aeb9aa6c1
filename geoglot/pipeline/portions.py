"""Cuts and joins sources into portions of like size, each the input of one task."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from geoglot.errors import GeoglotError
from geoglot.pipeline.inputs import absolute, has_changed
from geoglot.posts import Post, ReadOptions, Source, Tally, read_source
from geoglot.posts.splitting import split

_AMPLE_PORTIONS = 1024


@dataclass(frozen=True)
class Portion:
    sources: tuple[Source, ...]
    options: ReadOptions
    stream: str = ""
    """Random if a source is a stream, since no two readings of one are known to be the same."""

    @property
    def size_bytes(self) -> int:
        return sum(source.size_bytes for source in self.sources)

    def read(self, tally: Tally) -> Iterator[Post]:
        for source in self.sources:
            yield from read_source(source, self.options, tally)
            if has_changed(source):
                raise GeoglotError(
                    f"{source.path} changed while the job ran; "
                    "run it again once nothing writes to that file"
                )


def portions(
    sources: Sequence[Source], options: ReadOptions, portion_bytes: int | None, least_bytes: int
) -> list[Portion]:
    """All the posts, in order. The result does not depend on the runner or the number of workers.

    Without `portion_bytes`, a portion has `least_bytes`, or more if there would be over a thousand.
    """
    if portion_bytes is None:
        # Doubling leaves the portions as they were when one file is mended or added.
        portion_bytes, total = least_bytes, sum(source.size_bytes for source in sources)
        while total > portion_bytes * _AMPLE_PORTIONS:
            portion_bytes *= 2
    elif portion_bytes < 1:
        raise GeoglotError("the size of a task must be more than 0; see --task-mb")
    groups: list[list[Source]] = []
    room = 0
    for source in sources:
        for span in split(_from_anywhere(source), options, portion_bytes):
            if not groups or span.size_bytes > room:
                groups.append([])
                room = portion_bytes
            groups[-1].append(span)
            room -= span.size_bytes
    return [Portion(tuple(group), options, _stream_mark(group)) for group in groups]


def _from_anywhere(source: Source) -> Source:
    return source if source.is_stdin else replace(source, path=absolute(source.path))


def _stream_mark(sources: list[Source]) -> str:
    return secrets.token_hex(8) if any(source.version is None for source in sources) else ""
