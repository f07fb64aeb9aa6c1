"""Prepares the corpus as a dataset whose validation split is the held-out tweets."""

import shutil
from pathlib import Path

from msgspec.structs import replace

import geoglot
from geoglot.pipeline.data.dataset import Dataset


def prepare_dataset(corpus: Path, held_out: Path, out: Path) -> Dataset:
    """Training stops and calibrates on the validation split, so that must be real tweets only."""
    # An earlier run left its held-out shards in here, which `prepare` would refuse to replace.
    shutil.rmtree(out, ignore_errors=True)
    training = geoglot.prepare(corpus, out, validation_share=0)
    tweets = geoglot.prepare(held_out, out / "held-out", validation_share=0)
    validation = [
        replace(shard, file=f"held-out/{shard.file}", split="validation")
        for shard in tweets.manifest.shards
    ]
    manifest = replace(
        training.manifest,
        read=training.manifest.read + tweets.manifest.written,
        written=training.manifest.written + tweets.manifest.written,
        shards=training.manifest.shards + validation,
    )
    manifest.write(training.folder)
    return Dataset.open(out)
