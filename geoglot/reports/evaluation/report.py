"""Fills in the template, which escapes everything that it is given."""

import base64
import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import jinja2
import numpy as np

from geoglot.pipeline.evaluation.evaluate import Evaluation
from geoglot.pipeline.evaluation.outcomes import Outcomes
from geoglot.reports.evaluation.curves import charts
from geoglot.reports.evaluation.tables import FEW_POSTS, headlines, table
from geoglot.reports.maps.errors import COLOURS, error_edges_km, errors_png
from geoglot.reports.wording import country_name, one_line

_INPUTS_NAMED = 3


def report_html(
    evaluation: Evaluation, *, model: str | None = None, inputs: Sequence[str] = ()
) -> str:
    """`model` and `inputs` are paths to name in the heading. Their folders are left out."""
    unit = "author" if evaluation.by_author else "post"
    located = evaluation.outcomes[~np.isnan(evaluation.outcomes["error_km"])]
    countries = {
        f"{code} {country_name(code)}": scores for code, scores in evaluation.by_country.items()
    }
    groups = {"language": evaluation.by_language, "country": countries}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    return templates.get_template("report.html").render(
        unit=unit,
        subject=_subject(f"{evaluation.posts:,} {unit}s", model, inputs),
        headlines=headlines(evaluation),
        warnings=_warnings(evaluation, unit),
        error_map=_error_map(located) if len(located) else None,
        charts=charts(evaluation, located, unit),
        tables=[table(noun, scores, evaluation) for noun, scores in groups.items() if scores],
        few_posts=FEW_POSTS,
        skipped=", ".join(f"{count:,} {why}" for why, count in evaluation.skipped.items()),
    )


def _subject(scored: str, model: str | None, inputs: Sequence[str]) -> str:
    names = [_name(path) for path in inputs[:_INPUTS_NAMED]]
    if len(inputs) > _INPUTS_NAMED:
        names.append(f"{len(inputs) - _INPUTS_NAMED:,} more")
    source = f" from {', '.join(names)}" if names else ""
    return f"{scored}{source}" + (f", placed by the model {_name(model)}" if model else "")


def _name(path: str) -> str:
    return "standard input" if path == "-" else one_line(Path(os.path.abspath(path)).name, 80)


def _warnings(evaluation: Evaluation, unit: str) -> list[str]:
    warnings = []
    if seen := evaluation.authors_seen_in_training:
        warnings.append(
            f"{seen:,} of these {evaluation.authors:,} authors are in the model's training data, "
            "so the figures are too good."
        )
    if evaluation.located_posts < evaluation.baseline.located_posts:
        warnings.append(
            f"Distances are over the {evaluation.located_posts:,} of "
            f"{evaluation.baseline.located_posts:,} {unit}s that got a place, "
            "but those with no text are over all."
        )
    return warnings


def _error_map(located: Outcomes) -> dict[str, object]:
    edges = [f"{km:,g}" for km in error_edges_km(located["error_km"])]
    labels = [f"up to {edges[0]}", *(f"{a} to {b}" for a, b in pairwise(edges))]
    return {
        "png": base64.b64encode(errors_png(located["true"], located["error_km"])).decode(),
        "legend": list(zip(COLOURS, [*labels, f"over {edges[-1]} km"], strict=True)),
    }
