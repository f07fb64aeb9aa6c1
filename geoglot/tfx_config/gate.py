"""Whether a new SavedModel may replace the one in service. This needs no TFX."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.data.authors import KnownAuthors
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import parse, places
from geoglot.pipeline.evaluation.outcomes import outcomes_of
from geoglot.pipeline.evaluation.scores import score
from geoglot.pipeline.folders import reading
from geoglot.pipeline.inference.export import known_authors
from geoglot.pipeline.inference.signatures import DEFAULT, WITH_LANGUAGE
from geoglot.posts import Post
from geoglot.prediction import FIELDS

_FEWEST_POSTS = 100
_MOST_POSTS = 200_000
_BATCH = 4096


@dataclass(frozen=True)
class Verdict:
    """Median errors on the same `posts`. `in_service` is a version's folder, if there was one."""

    posts: int
    median_km: float
    in_service: str | None
    in_service_median_km: float | None

    @property
    def blessed(self) -> bool:
        return self.in_service_median_km is None or self.median_km <= self.in_service_median_km

    def summary(self) -> str:
        rival = "no model is in service"
        if self.in_service:
            rival = f"{self.in_service} has {self.in_service_median_km:,.1f} km"
        return (
            f"{'Blessed' if self.blessed else 'Refused'}: the new model's median error is "
            f"{self.median_km:,.1f} km on {self.posts:,} held-out posts, and {rival}."
        )


def judge(candidate: str, in_service: str | None, held_out: Dataset) -> Verdict:
    """Scores the SavedModels themselves, so what is judged is what clients would get.

    A validation split could not do as `held_out`: training stops and calibrates on it, and the
    default architecture then counts it into its table.
    """
    models = [candidate, in_service] if in_service else [candidate]
    records = fair_posts(held_out, [known_authors(model) for model in models])
    return Verdict(
        posts=len(records),
        median_km=_median_km(candidate, records),
        in_service=in_service,
        in_service_median_km=_median_km(in_service, records) if in_service else None,
    )


def fair_posts(held_out: Dataset, known: Sequence[KnownAuthors]) -> list[bytes]:
    """Records with coordinates, by authors who are certainly not among any of the `known`."""

    def fair() -> Iterator[bytes]:
        both = held_out.serialized("train").concatenate(held_out.serialized("validation"))
        for batch in both.batch(_BATCH):
            batch = batch[places(parse(batch))[1]]
            for authors in known:
                _, new = authors.known_and_new(batch)
                batch = batch[new]
            yield from batch.numpy()

    with held_out.naming_corrupt_shards():
        records = list(islice(fair(), _MOST_POSTS))
    if len(records) < _FEWEST_POSTS:
        raise GeoglotError(
            f"only {len(records)} posts in {held_out.folder} have coordinates and an author known "
            f"to be new to both models, and a comparison needs {_FEWEST_POSTS}; "
            "hold out more posts, by other authors"
        )
    return records


def _median_km(folder: str, records: Sequence[bytes]) -> float:
    with reading(folder):
        saved = tf.saved_model.load(folder)
    reads_language = WITH_LANGUAGE in saved.signatures
    predict = saved.signatures[WITH_LANGUAGE if reads_language else DEFAULT]
    if "lat" not in predict.structured_outputs:
        raise GeoglotError(
            f"{folder} gives no coordinates, so it has no median error; "
            "use a model that was trained on posts with coordinates"
        )

    inputs = ("text", "language") if reads_language else ("text",)
    chunks = []
    for start in range(0, len(records), _BATCH):
        batch = parse(tf.constant(records[start : start + _BATCH]))
        fields = predict(**{name: batch[name] for name in inputs})
        truths = zip(batch["lat"].numpy(), batch["lon"].numpy(), strict=True)
        posts = [Post(lat=lat, lon=lon) for lat, lon in truths]
        columns = {name: [None] * len(posts) for name in FIELDS}
        columns |= {axis: fields[axis].numpy().tolist() for axis in ("lat", "lon")}
        chunks.append(outcomes_of(posts, columns))
    scores = score(np.concatenate(chunks))
    # A model that answers NaN for the hard posts must not be scored on the easy ones alone.
    if scores.median_km is None or scores.located_posts < len(records):
        raise GeoglotError(f"{folder} gives coordinates that are not numbers; train it again")
    return scores.median_km
