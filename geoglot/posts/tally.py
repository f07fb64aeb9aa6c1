"""Counts of what was read, and of what was skipped and why."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from geoglot.posts.post import Post

# Records that a sound file has besides its posts.
BLANK = "blank line"
HEADING = "title, total or repeated header"
NOTICE = "notice or event, not a post"
EXPECTED = frozenset({BLANK, HEADING, NOTICE})

# Records that should have been posts.
TRUNCATED = "cut off"
BAD_JSON = "not valid JSON"
TOO_DEEP = "nested too deeply"
BAD_FIELD = "field of the wrong type"
NO_TEXT = "no text field"
BAD_QUOTES = "stray or unclosed quote"
BAD_WIDTH = "wrong number of fields"
BAD_COORDINATES = "unreadable coordinates"
OUT_OF_RANGE = "coordinates out of range"
SWAPPED = "latitude out of range, as if swapped with longitude"

# Doubtful values in posts that are kept.
EMPTY_TEXT = "empty text"
NULL_ISLAND = "(0, 0) is not a place, ignored"
UNKNOWN_COUNTRY = "unknown country, ignored"
UNKNOWN_LANGUAGE = "not a language code, ignored"
MAYBE_NOT_NAMIBIA = "country NA read as Namibia; empty the cell if it means no value"
MAYBE_HEADER = "first line read as a post; if it is a header, use --format csv"
MAYBE_SWAPPED = "in its country only if latitude and longitude are swapped"
UNREAD_LOCATION = (
    "coordinates not read; name them with --lat-column and --lon-column, "
    "--latlon-column or --lonlat-column"
)
ROUNDED_ID = "id has lost digits to a spreadsheet or a float"


class Example(NamedTuple):
    file: str
    line: int
    detail: str

    def __str__(self) -> str:
        where = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{where}: {self.detail}" if self.detail else where


@dataclass
class Tally:
    posts: int = 0
    located: int = 0
    """Posts with coordinates."""
    country_only: int = 0
    """Posts with a country and no coordinates."""
    formats: Counter[str] = field(default_factory=Counter)
    """Posts by the name of their format."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Records that gave no post, by reason."""
    warnings: Counter[str] = field(default_factory=Counter)
    """Doubtful values in posts that were kept, by reason."""
    examples: dict[str, Example] = field(default_factory=dict)
    """The first case of each reason."""
    labels_ignored: bool = False
    """Whether locations went unread, so that their counts say nothing."""

    @property
    def read(self) -> int:
        return self.posts + self.skipped.total()

    def keeping(
        self, posts: Iterable[Post], is_wanted: Callable[[Post], object], reason: str
    ) -> Iterator[Post]:
        """The wanted posts. The others, which were counted as read, move to the skipped.

        They move only at the end, as a reader weighs a file's faults against its count of posts.
        """
        dropped = located = country_only = 0
        for post in posts:
            if is_wanted(post):
                yield post
            else:
                dropped += 1
                located += post.lat is not None
                country_only += post.lat is None and post.country is not None
        self.posts -= dropped
        self.located -= located
        self.country_only -= country_only
        self.skipped += Counter({reason: dropped})

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

    def add(self, other: "Tally") -> None:
        self.posts += other.posts
        self.located += other.located
        self.country_only += other.country_only
        self.formats += other.formats
        self.skipped += other.skipped
        self.warnings += other.warnings
        self.examples = other.examples | self.examples
        self.labels_ignored |= other.labels_ignored

    def summary(self) -> str:
        """A few lines for standard error."""
        line = f"Read {self.posts:,} post{'' if self.posts == 1 else 's'}"
        formats = [
            name if len(self.formats) == 1 else f"{count:,} {name}"
            for name, count in self.formats.most_common()
        ]
        if formats:
            line += f" ({', '.join(formats)})"
        if not self.labels_ignored:
            line += f": {self.located:,} with coordinates"
            line += f", {self.country_only:,} with only a country" if self.country_only else ""
        lines = [f"{line}." if self.skipped else f"{line}. Nothing skipped."]
        if self.skipped:
            lines += [f"Skipped {self.skipped.total():,}:", *self._reasons(self.skipped)]
        if self.warnings:
            lines += ["Kept with a warning:", *self._reasons(self.warnings)]
        return "\n".join(lines)

    def _reasons(self, counts: Counter[str]) -> list[str]:
        return [
            f"  {count:,} × {reason}"
            + (f" (first: {self.examples[reason]})" if reason in self.examples else "")
            for reason, count in counts.most_common()
        ]
