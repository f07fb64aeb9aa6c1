"""Post files to an evaluation."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from geoglot.errors import GeoglotError
from geoglot.pipeline.data.placed import with_a_place
from geoglot.pipeline.evaluation.bootstrap import intervals
from geoglot.pipeline.evaluation.city_protocol import CandidateCities, CityScores
from geoglot.pipeline.evaluation.outcomes import Outcomes, outcomes_of, with_one_answer
from geoglot.pipeline.evaluation.scores import (
    Answered,
    Reliability,
    Scores,
    calibration_error,
    country_reliability,
    error_by_share_answered,
    score,
    scores_by,
)
from geoglot.pipeline.inference.locator import Locator, as_locator
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import StrPath
from geoglot.posts import ReadOptions, Tally, read_posts
from geoglot.posts.authors import with_an_author


@dataclass(frozen=True)
class Evaluation(Scores):
    """With `by_author`, read "author" wherever a figure says "post".

    Attributes:
        level: What `radius_coverage` should be.
        intervals: 95% bootstrap intervals of the headline figures.
        baseline: For the model's one answer with no text, given to every post.
        answered: Error against the share of posts that get a place.
        authors_seen_in_training: Of `authors`. Any at all make the figures too good.
        skipped: What was not scored, by reason.
        outcomes: A row for each post; not in `as_dict`.
    """

    by_author: bool
    level: float
    intervals: dict[str, tuple[float, float]]
    baseline: Scores
    answered: list[Answered]
    country_calibration_error: float | None
    country_reliability: list[Reliability]
    authors: int
    authors_seen_in_training: int
    by_language: dict[str, Scores]
    by_country: dict[str, Scores]
    skipped: dict[str, int]
    cities: CityScores | None
    outcomes: Outcomes = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        figures = dataclasses.asdict(dataclasses.replace(self, outcomes=self.outcomes[:0]))
        del figures["outcomes"]
        return figures


def evaluate(
    inputs: StrPath | Iterable[StrPath],
    model: Locator | StrPath | None = None,
    *,
    by_author: bool = False,
    options: ReadOptions | None = None,
    cities: StrPath | None = None,
) -> Evaluation:
    """Scores the posts that have coordinates or a country.

    Args:
        by_author: Score one prediction for each author, against the most central of their places.
        cities: A table of candidate cities (`name`, `lat`, `lon`), for the WNUT protocol.
    """
    candidates = None if cities is None else CandidateCities(cities)
    locator, tally = as_locator(model), Tally()
    posts = with_a_place(read_posts(find_sources(inputs), options or ReadOptions(), tally), tally)
    if by_author:
        predictions = locator.locate_authors(with_an_author(posts, tally))
    else:
        predictions = locator.locate_posts(posts)
    chunks = [outcomes_of(chunk, fields) for chunk, fields in predictions]
    log.info(tally.summary())
    if not chunks:
        raise GeoglotError("no posts to score; a post needs coordinates or a country")
    outcomes = np.concatenate(chunks)
    located = outcomes[~np.isnan(outcomes["error_km"])]
    if candidates and not len(located):
        raise GeoglotError("--cities needs posts, and a model, with coordinates")

    authors = np.setdiff1d(outcomes["author"], [0])
    if seen := locator.model.authors.count_among(authors):
        log.warning(
            f"{seen:,} of these {len(authors):,} authors are in the model's training data, so the "
            "figures are too good. Test on other authors."
        )
    reliability = country_reliability(outcomes)
    return Evaluation(
        **vars(score(outcomes)),
        by_author=by_author,
        level=locator.predictor.level,
        intervals=intervals(outcomes),
        baseline=score(with_one_answer(outcomes, locator.without_text())),
        answered=error_by_share_answered(outcomes),
        country_calibration_error=calibration_error(reliability),
        country_reliability=reliability,
        authors=len(authors),
        authors_seen_in_training=seen,
        by_language=scores_by(outcomes, "language"),
        by_country=scores_by(outcomes, "country"),
        skipped=dict(tally.skipped),
        cities=candidates.score(located["true"], located["predicted"]) if candidates else None,
        outcomes=outcomes,
    )
