"""The race of `predicting`, on short and long texts in Latin and in CJK scripts."""

from pathlib import Path

from benchmarks.speed.predicting import HEADER, INTERFACES, TITLE, Race
from benchmarks.speed.texts import kinds
from benchmarks.tables import print_table

# A command on a small file is all start-up, which is the same for every kind. Beyond 100,000
# posts the time a post no longer changes, so a million is only for the ratio.
TIMED = {
    1: ("Python", "SavedModel"),
    1000: ("Python", "SavedModel"),
    100_000: INTERFACES,
    1_000_000: ("fastText", "Command"),
}


def run(data: Path, work: Path) -> None:
    race, pools = Race(data, work), kinds(data)
    rows = (
        race.row(kind, pool, size, only)
        for size, only in TIMED.items()
        for kind, pool in pools.items()
    )
    print_table(TITLE, HEADER, rows)
