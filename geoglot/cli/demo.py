"""Run every step on synthetic posts, in a few minutes and with no network."""

import argparse
import os
import shlex
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from geoglot.errors import GeoglotError

_TEXTS = ("Good morning from Sydney", "Hoy llueve en Bogotá", "大阪は今日も雨")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help="keep the files in this new folder")
    parser.add_argument("--posts", type=int, default=8000, metavar="N", help="to train on")
    parser.add_argument("--epochs", default="8", metavar="N")


def run(args: argparse.Namespace) -> None:
    from geoglot.cli.main import main
    from geoglot.pipeline.synthetic import write_synthetic_tweets

    if args.out and os.path.exists(args.out):
        raise GeoglotError(f"{args.out} exists; give --out a new folder")
    with nullcontext(args.out) if args.out else tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        train, test = folder / "synthetic-train.jsonl", folder / "synthetic-test.jsonl"
        dataset, model = folder / "dataset", folder / "model"
        write_synthetic_tweets(train, args.posts, seed=1)
        write_synthetic_tweets(test, 1000, seed=2)
        print(
            "These posts are synthetic: stock phrases around GeoNames city names. "
            "The figures say nothing about real text.",
            flush=True,
        )
        for step in (
            ["prepare", train, "--out", dataset],
            ["train", dataset, "--out", model, "--epochs", args.epochs],
            ["evaluate", test, "--model", model],
            ["export", model, "--out", folder / "serving"],
            ["locate", *_TEXTS, "--model", model],
        ):
            words = [*map(str, step), *["--verbose"] * args.verbose]
            print(f"\n$ geoglot {shlex.join(words)}", flush=True)
            if status := main(words):
                sys.exit(status)
