"""Trains the default architecture on each set, as a user would, and scores it on the dev files.

    python -m benchmarks.default_model DATA --work FOLDER [--seeds N...] [--only NAME...]

Seconds are those of `prepare` and `train` together. `benchmarks.peers` runs the peers.
"""

import argparse
import sys
from pathlib import Path

import geoglot
from benchmarks.corpora import Corpus, corpora
from benchmarks.scaling import Cost, measure
from benchmarks.tables import print_table
from geoglot.cli.noise import set_up_logging
from geoglot.pipeline.inference.locator import Locator
from geoglot.pipeline.model import Model

HEADER = [
    *("Set", "Seed", "`median` rule", "`mean` rule", "In radius", "Surest tenth"),
    *("Country", "Its calibration error", "Seconds", "Peak GB"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--only", nargs="+")
    args = parser.parse_args()
    set_up_logging(verbose=False)
    rows = (
        row
        for corpus in corpora(args.data, args.only)
        for row in runs(corpus, args.work, args.seeds)
    )
    print_table("Median / mean km on dev", HEADER, rows)


def runs(corpus: Corpus, work: Path, seeds: list[int]) -> list[list[object]]:
    dataset, rows = work / corpus.name / "dataset", []
    preparing = command("prepare", corpus.train, "--out", dataset)
    for seed in seeds:
        folder = work / corpus.name / f"seed-{seed}"
        training = command("train", dataset, "--out", folder, "--seed", seed)
        model = Model.load(folder)
        median, mean = (
            geoglot.evaluate(corpus.dev, Locator(model, rule), by_author=corpus.by_author)
            for rule in ("median", "mean")
        )
        has_countries = median.country_accuracy is not None
        rows.append(
            [
                corpus.name,
                seed,
                *(f"{each.median_km:,.1f} / {each.mean_km:,.1f}" for each in (median, mean)),
                f"{median.radius_coverage:.1%}, {mean.radius_coverage:.1%}",
                f"{median.answered[0].median_km:,.1f}",
                f"{median.country_accuracy:.1%}" if has_countries else "",
                f"{median.country_calibration_error:.3f}" if has_countries else "",
                f"{preparing.seconds + training.seconds:.0f}",
                f"{max(preparing.peak_bytes, training.peak_bytes) / 1e9:.1f}",
            ]
        )
    return rows


def command(*words: object) -> Cost:
    return measure(0, [sys.executable, "-m", "geoglot", *map(str, words), "--overwrite"])


if __name__ == "__main__":
    main()
