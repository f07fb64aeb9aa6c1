"""Builds the world model: python -m recipe DATA --work DIR --out MODEL

DIR gets the corpus, the held-out tweets, the datasets and the logs, in place of an earlier run's.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import geoglot
from geoglot.cli.noise import import_tensorflow_quietly, set_up_logging
from recipe.corpus import build_corpus
from recipe.phrases import DEBIAN_CLDR
from recipe.shares import Shares

SETTINGS = {
    "epochs": 1,
    "dropout": 0.15,
    "learning_rate": 4e-3,
    "trust_units": 32,
    "place_width": 52,
    "country_width": 44,
    "language_width": 16,
}
_TRIAL_SHARES = Shares(held_out_other_years=0.3)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m recipe", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has world/train and world-extra")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--out", required=True, metavar="MODEL")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing MODEL")
    parser.add_argument("--cldr", type=Path, default=DEBIAN_CLDR, help="CLDR's common folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--trial",
        action="store_true",
        help="never count the held-out tweets, and hold out some of other years, to tune on them",
    )
    args = parser.parse_args(arguments)
    set_up_logging(verbose=False)
    import_tensorflow_quietly()
    try:
        _build(args)
    except geoglot.GeoglotError as error:
        sys.exit(f"recipe: {error}")


def _build(args: argparse.Namespace) -> None:
    from geoglot.models.registry import DEFAULT_ARCHITECTURE
    from geoglot.pipeline.model import ModelManifest
    from recipe.dataset import prepare_dataset
    from recipe.training import WorldRun

    ModelManifest.replaceable(args.out, args.overwrite)
    shares, work = _TRIAL_SHARES if args.trial else Shares(), args.work
    corpus = build_corpus(args.data, args.cldr, shares, args.seed)
    corpus.write(work)
    dataset = prepare_dataset(work / "parts", work / "held-out/tweets.jsonl", work / "dataset")
    run = WorldRun(
        DEFAULT_ARCHITECTURE,
        SETTINGS | {"count_validation": not args.trial},
        seed=args.seed,
        corpus=corpus,
        tweet_copies=shares.tweet_copies,
        votes={
            file.stem: geoglot.prepare(file, file.with_suffix(""), validation_share=0)
            for file in sorted(work.glob("votes/*.jsonl"))
        },
    )
    model = run.model(dataset, work / "logs")
    with ModelManifest.staged(args.out, args.overwrite) as folder:
        model.save(folder)


if __name__ == "__main__":
    main()
