"""One unit of reading."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    path: str
    size_bytes: int = 0

    @property
    def name(self) -> str:
        return self.path

    @property
    def is_stdin(self) -> bool:
        return self.path == "-"
