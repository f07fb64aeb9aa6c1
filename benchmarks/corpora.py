"""The four sets that the default architecture is measured on."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Path
    dev: Path
    by_author: bool = False


def corpora(data: Path, names: list[str] | None = None) -> list[Corpus]:
    every = [
        Corpus("ch", data / "ch/train.tsv", data / "ch/dev.tsv"),
        Corpus("bcms", data / "bcms/train.tsv", data / "bcms/dev.tsv"),
        Corpus("world", data / "world/train", data / "world/dev.jsonl.gz"),
        Corpus(
            "us-authors", data / "us-authors/train.csv.gz", data / "us-authors/dev.csv.gz", True
        ),
    ]
    return [corpus for corpus in every if not names or corpus.name in names]
