"""The report's figures, as text."""

from collections.abc import Mapping
from dataclasses import dataclass

from geoglot.pipeline.evaluation.evaluate import Evaluation
from geoglot.pipeline.evaluation.scores import Scores
from geoglot.reports.wording import km, one_line

FEW_POSTS = 30
_MOST_ROWS = 250


@dataclass(frozen=True)
class Headline:
    name: str
    value: str
    interval: str | None
    beside: str | None


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[str]
    few: bool


@dataclass(frozen=True)
class Table:
    id: str
    title: str
    headings: list[str]
    rows: list[Row]
    left_out: int


# By field of `Scores`.
_NAMES = {
    "median_km": "Median error",
    "mean_km": "Mean error",
    "country_accuracy": "Right country",
    "radius_coverage": "Inside the radius",
    "language_accuracy": "Right language",
}


def headlines(evaluation: Evaluation) -> list[Headline]:
    found = []
    for field, name in _NAMES.items():
        if (value := getattr(evaluation, field)) is None:
            continue
        interval = beside = None
        if (ends := evaluation.intervals.get(field)) is not None:
            interval = f"{_figure(field, ends[0]).removesuffix(' km')} to {_figure(field, ends[1])}"
        if field == "radius_coverage":
            beside = f"Promised: {evaluation.level * 100:g}%"
        elif (guess := getattr(evaluation.baseline, field, None)) is not None:
            beside = f"No text: {_figure(field, guess)}"
        found.append(Headline(name, _figure(field, value), interval, beside))
    return found


def table(noun: str, groups: Mapping[str, Scores], overall: Evaluation) -> Table:
    """A row for each of the first groups, and a column for each figure that `overall` has."""
    fields = [field for field in _NAMES if getattr(overall, field) is not None]
    rows = [
        Row(
            one_line(label, 60),
            [f"{scores.posts:,}", *(_figure(field, getattr(scores, field)) for field in fields)],
            few=scores.posts < FEW_POSTS,
        )
        for label, scores in list(groups.items())[:_MOST_ROWS]
    ]
    headings = [
        noun.capitalize(),
        "Authors" if overall.by_author else "Posts",
        *(_NAMES[field] for field in fields),
    ]
    return Table(f"by-{noun}", f"By {noun}", headings, rows, len(groups) - len(rows))


def _figure(field: str, value: float | None) -> str:
    if value is None:
        return "–"
    return km(value) if field.endswith("_km") else f"{value:.1%}"
