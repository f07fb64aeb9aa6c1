"""Score a model on posts whose places are known."""

import argparse
import json
from typing import TYPE_CHECKING

import geoglot
from geoglot.cli.inputs import add_input_arguments, read_options
from geoglot.cli.options import add_by_author, add_model, load_locator_for_bulk
from geoglot.reports.files import check_target, write_file

if TYPE_CHECKING:
    from geoglot.pipeline.evaluation.evaluate import Evaluation
    from geoglot.pipeline.evaluation.scores import Scores

_LANGUAGES_SHOWN = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_model(parser)
    add_by_author(parser)
    parser.add_argument("--json", action="store_true", help="print every figure, as JSON")
    parser.add_argument(
        "--cities", metavar="FILE", help="also score the choice among these (name, lat, lon)"
    )
    parser.add_argument("--report", metavar="FILE.html", help="also write charts, a map and tables")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing FILE.html")


def run(args: argparse.Namespace) -> None:
    if args.report is not None:
        check_target(args.report, ".html", args.overwrite)
    result = geoglot.evaluate(
        args.inputs,
        load_locator_for_bulk(args),
        by_author=args.by_author,
        options=read_options(args),
        cities=args.cities,
    )
    print(json.dumps(result.as_dict(), indent=2) if args.json else as_table(result))
    if args.report is not None:
        from geoglot.reports.evaluation import report_html

        html = report_html(result, model=args.model, inputs=args.inputs)
        write_file(args.report, html.encode(), args.overwrite)


def as_table(result: "Evaluation") -> str:
    thresholds = [f"@{km}" for km in result.accuracy_at_km]
    unit = "authors" if result.by_author else "posts"
    rows = [["", unit, "median km", "mean km", *thresholds, "in radius", "country", "language"]]
    rows.append(["all", *_cells(result)])
    for side, name in enumerate(("95% from", "to") if result.intervals else ()):
        bounds = {figure: interval[side] for figure, interval in result.intervals.items()}
        distances = (_km(bounds.get(figure)) for figure in ("median_km", "mean_km"))
        shares = (_share(bounds.get(figure)) for figure in ("radius_coverage", "country_accuracy"))
        rows.append([name, "", *distances, *[""] * len(thresholds), *shares, ""])
    rows.append(["no text", *_cells(result.baseline)])
    if len(result.by_language) > 1:
        shown = list(result.by_language.items())[:_LANGUAGES_SHOWN]
        rows += [[language, *_cells(scores)] for language, scores in shown]
    lines = _aligned(rows)
    if (hidden := len(result.by_language) - _LANGUAGES_SHOWN) > 0:
        lines.append(f"--json has {hidden} more languages.")
    if result.located_posts < result.baseline.located_posts:
        lines.append(
            f"Distances are over the {result.located_posts:,} of {result.baseline.located_posts:,} "
            f"{unit} that got a place."
        )
    if result.answered:
        lines += ["", *_aligned(_answered(result))]
    if result.country_calibration_error is not None:
        lines.append(f"Country calibration error: {result.country_calibration_error:.3f}.")
    if cities := result.cities:
        lines.append(
            f"Among {cities.candidates:,} cities: {cities.accuracy:.1%} right, "
            f"median {cities.median_km:,.1f} km, mean {cities.mean_km:,.1f} km."
        )
    return "\n".join(lines)


def _answered(result: "Evaluation") -> list[list[str]]:
    return [
        ["answered", *(f"{step.share:.0%}" for step in result.answered)],
        ["max radius km", *(_km(step.max_radius_km) for step in result.answered)],
        ["median km", *(_km(step.median_km) for step in result.answered)],
        ["mean km", *(_km(step.mean_km) for step in result.answered)],
    ]


def _cells(scores: "Scores") -> list[str]:
    shares = [
        *scores.accuracy_at_km.values(),
        scores.radius_coverage,
        scores.country_accuracy,
        scores.language_accuracy,
    ]
    return [f"{scores.posts:,}", _km(scores.median_km), _km(scores.mean_km), *map(_share, shares)]


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]


def _km(km: float | None) -> str:
    return "-" if km is None else f"{km:,.1f}"


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
