"""Markdown tables, so that a benchmark's output can go into the docs as it is."""

from collections.abc import Iterable, Sequence
from itertools import chain


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for cells in chain([header, ["---", *["---:"] * (len(header) - 1)]], rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
