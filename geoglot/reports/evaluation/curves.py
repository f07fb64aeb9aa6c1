"""The report's charts. Each has a fixed number of points, however many posts were scored."""

import numpy as np

from geoglot.pipeline.evaluation.evaluate import Evaluation
from geoglot.pipeline.evaluation.outcomes import Outcomes
from geoglot.pipeline.evaluation.scores import covered
from geoglot.reports.evaluation.charts import Chart, Line, log_km_axis, share_axis

_CURVE_POINTS = 120
_RADIUS_GROUPS = 10


def charts(evaluation: Evaluation, located: Outcomes, unit: str) -> list[Chart]:
    """Those that the model's outputs and the posts' labels allow. `unit` is post or author."""
    found = []
    if len(located):
        found += [
            _error_curve(evaluation, located, unit),
            _answered(evaluation, unit),
            _radius_calibration(evaluation, located, unit),
        ]
    if evaluation.country_reliability:
        found.append(_country_calibration(evaluation))
    return found


def _error_curve(evaluation: Evaluation, located: Outcomes, unit: str) -> Chart:
    errors = np.sort(located["error_km"])
    x = log_km_axis("Error, km", np.quantile(errors, 0.03), errors[-1])
    distances = np.geomspace(x.ticks[0], x.end, _CURVE_POINTS)
    shares = np.searchsorted(errors, distances, "right") / len(errors)
    lines = [Line("This model", list(zip(distances, shares, strict=True)))]
    guessed = [
        (km, share)
        for km, share in evaluation.baseline.accuracy_at_km.items()
        if share is not None and x.ticks[0] <= km <= x.end
    ]
    if guessed:
        lines.append(Line("No text", guessed, "reference", dots=True))
    caption = f"The share of {unit}s placed within each distance. Higher is better."
    return Chart("Error curve", caption, x, share_axis(f"Share of {unit}s"), lines)


def _answered(evaluation: Evaluation, unit: str) -> Chart:
    medians = [(step.share, step.median_km) for step in evaluation.answered]
    means = [(step.share, step.mean_km) for step in evaluation.answered]
    errors = [km for _, km in medians + means]
    return Chart(
        "Error against share answered",
        f"The error if only the {unit}s with the smallest radii get a place.",
        share_axis(f"Share of {unit}s answered"),
        log_km_axis("Error, km", min(errors), max(errors)),
        [Line("Median", medians, dots=True), Line("Mean", means, "second", dots=True)],
    )


def _radius_calibration(evaluation: Evaluation, located: Outcomes, unit: str) -> Chart:
    radii, inside = located["radius_km"], covered(located)
    edges = np.quantile(radii, np.arange(1, _RADIUS_GROUPS) / _RADIUS_GROUPS)
    groups = np.searchsorted(edges, radii)
    points = [
        (float(np.median(radii[groups == group])), float(inside[groups == group].mean()))
        for group in np.unique(groups)
    ]
    x = log_km_axis("Radius, km", points[0][0], points[-1][0])
    promised = [(x.ticks[0], evaluation.level), (x.end, evaluation.level)]
    return Chart(
        "Calibration of the radius",
        f"How often the true place is inside, for each tenth of the {unit}s by radius.",
        x,
        share_axis("Inside the radius"),
        [Line("This model", points, dots=True), Line("Promised", promised, "reference")],
    )


def _country_calibration(evaluation: Evaluation) -> Chart:
    points = [(each.probability, each.accuracy) for each in evaluation.country_reliability]
    return Chart(
        "Calibration of the country",
        "How often the country is right, by its probability. "
        f"The mean gap is {evaluation.country_calibration_error:.1%}.",
        share_axis("Probability given"),
        share_axis("Right country"),
        [Line("This model", points, dots=True), Line("Perfect", [(0, 0), (1, 1)], "reference")],
    )
