"""Builds the world model: python -m recipe DATA --work DIR --out MODEL

DIR gets the corpus, `held-out.jsonl`, the datasets and the logs, in place of an earlier run's.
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

EPOCHS = 1


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m recipe", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has world/train and world-extra")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--out", required=True, metavar="MODEL")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing MODEL")
    parser.add_argument("--cldr", type=Path, default=DEBIAN_CLDR, help="CLDR's common folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--trial", action="store_true", help="never count the held-out tweets, to tune on them"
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
    corpus = build_corpus(args.data, args.cldr, Shares(), args.seed)
    parts, votes, held_out = corpus.write(args.work)
    dataset = prepare_dataset(parts, held_out, args.work / "dataset")
    run = WorldRun(
        DEFAULT_ARCHITECTURE,
        {"epochs": EPOCHS, "count_validation": not args.trial},
        seed=args.seed,
        corpus=corpus,
        votes=geoglot.prepare(votes, args.work / "votes", validation_share=0, overwrite=True),
    )
    model = run.model(dataset, args.work / "logs")
    with ModelManifest.staged(args.out, args.overwrite) as folder:
        model.save(folder)


if __name__ == "__main__":
    main()
