"""Score a model on posts whose places are known."""

import argparse
import dataclasses
import json
from typing import TYPE_CHECKING

import geoglot
from geoglot.cli.inputs import add_input_arguments, read_options
from geoglot.cli.options import add_model, load_locator

if TYPE_CHECKING:
    from geoglot.pipeline.evaluation import Evaluation, Scores

_LANGUAGES_SHOWN = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_model(parser)
    parser.add_argument("--json", action="store_true", help="print every figure, as JSON")
    parser.add_argument(
        "--cities", metavar="FILE", help="also score the choice among these (name, lat, lon)"
    )


def run(args: argparse.Namespace) -> None:
    result = geoglot.evaluate(
        args.inputs, load_locator(args), options=read_options(args), cities=args.cities
    )
    print(json.dumps(dataclasses.asdict(result), indent=2) if args.json else as_table(result))


def as_table(result: "Evaluation") -> str:
    thresholds = [f"@{km}" for km in result.accuracy_at_km]
    rows = [["", "posts", "median km", "mean km", *thresholds, "in radius", "country", "language"]]
    rows.append(["all", *_cells(result)])
    if len(result.by_language) > 1:
        shown = list(result.by_language.items())[:_LANGUAGES_SHOWN]
        rows += [[language, *_cells(scores)] for language, scores in shown]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    if (hidden := len(result.by_language) - _LANGUAGES_SHOWN) > 0:
        lines.append(f"--json has {hidden} more languages.")
    if cities := result.cities:
        lines.append(
            f"Among {cities.candidates:,} cities: {cities.accuracy:.1%} right, "
            f"median {cities.median_km:,.1f} km, mean {cities.mean_km:,.1f} km."
        )
    return "\n".join(lines)


def _cells(scores: "Scores") -> list[str]:
    shares = [
        *scores.accuracy_at_km.values(),
        scores.radius_coverage,
        scores.country_accuracy,
        scores.language_accuracy,
    ]
    return [
        f"{scores.posts:,}",
        *("-" if km is None else f"{km:,.1f}" for km in (scores.median_km, scores.mean_km)),
        *("-" if share is None else f"{share:.1%}" for share in shares),
    ]
