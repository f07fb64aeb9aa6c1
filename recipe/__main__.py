"""Builds the world model: python -m recipe DATA --work DIR --out MODEL

DIR gets `corpus/`, `held-out.jsonl` and `dataset/`, in place of those of an earlier run.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import geoglot
from geoglot.cli.noise import import_tensorflow_quietly, set_up_logging
from recipe.corpus import build_corpus
from recipe.phrases import DEBIAN_CLDR
from recipe.shares import Shares

# Changes to the default architecture's settings, as keywords of `geoglot.train`.
SETTINGS: dict[str, Any] = {}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m recipe", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has world/train and world-extra")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--out", metavar="MODEL", help="without it, stop at the dataset")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing MODEL")
    parser.add_argument("--cldr", type=Path, default=DEBIAN_CLDR, help="CLDR's common folder")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(arguments)
    set_up_logging(verbose=False)
    import_tensorflow_quietly()
    from geoglot.pipeline.model import ModelManifest
    from recipe.dataset import prepare_dataset

    try:
        if args.out:
            ModelManifest.replaceable(args.out, args.overwrite)
        files = build_corpus(args.data, args.cldr, Shares(), args.seed).write(args.work)
        dataset = prepare_dataset(*files, args.work / "dataset")
        if args.out:
            geoglot.train(dataset, args.out, seed=args.seed, overwrite=args.overwrite, **SETTINGS)
    except geoglot.GeoglotError as error:
        sys.exit(f"recipe: {error}")


if __name__ == "__main__":
    main()
