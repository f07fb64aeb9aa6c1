"""Counts of what was read, and of what was skipped and why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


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
    skipped: Counter[str] = field(default_factory=Counter)
    formats: Counter[str] = field(default_factory=Counter)
    """Posts by the name of their format."""
    examples: dict[str, Example] = field(default_factory=dict)
    """The first case of each reason."""

    @property
    def read(self) -> int:
        return self.posts + self.skipped.total()

    def add(self, other: "Tally") -> None:
        self.posts += other.posts
        self.located += other.located
        self.skipped += other.skipped
        self.formats += other.formats
        self.examples = other.examples | self.examples

    def summary(self) -> str:
        return f"Read {self.posts:,} posts, {self.located:,} with coordinates; skipped {dict(self.skipped)}."
