"""Flags that several commands share."""

import argparse
import os
from typing import TYPE_CHECKING, Any

import geoglot
from geoglot.models.registry import DEFAULT_ARCHITECTURE
from geoglot.prediction import LEVEL, LEVELS, RULES

if TYPE_CHECKING:
    from geoglot.pipeline.inference.locator import Locator


def add_output(parser: argparse.ArgumentParser, metavar: str, meaning: str) -> None:
    parser.add_argument("--out", required=True, metavar=metavar, help=meaning)
    parser.add_argument("--overwrite", action="store_true", help=f"replace an existing {metavar}")


def add_estimate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--optimize",
        choices=RULES,
        default="median",
        help="the point to take from the density: for the lowest median error (the default), "
        "for the lowest mean error, or its maximum",
    )
    parser.add_argument(
        "--level",
        type=float,
        default=LEVEL,
        metavar="SHARE",
        help=f"how often radius_km holds the true place: {LEVELS[0]} to {LEVELS[-1]} "
        "(default: %(default)s)",
    )


def add_by_author(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--by-author", action="store_true", help="one prediction from all of each author's posts"
    )


def add_precision(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--precision",
        choices=("auto", "float32", "bfloat16"),
        default=default,
        help="auto is bfloat16 where the hardware has it (default: %(default)s)",
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="a folder that `geoglot train` wrote (default: the bundled world model)"
    )
    add_estimate(parser)
    parser.add_argument(
        "--max-radius-km",
        type=float,
        metavar="KM",
        help="leave the place empty where the radius is larger",
    )
    add_precision(parser, "float32")


def load_locator(args: argparse.Namespace) -> "Locator":
    return geoglot.load(args.model, **loading(args))


def load_locator_for_bulk(args: argparse.Namespace) -> "Locator":
    """Sets TensorFlow's threads for this process too, if the user has not.

    The default architecture's operations are too small to share, so each core takes whole batches.
    """
    from geoglot.pipeline.model import ModelManifest, model_folder

    folder = model_folder(args.model)
    if ModelManifest.load(folder).architecture == DEFAULT_ARCHITECTURE and not args.by_author:
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    return geoglot.load(folder, **loading(args))


def loading(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `geoglot.load`."""
    return {
        name: getattr(args, name) for name in ("optimize", "level", "max_radius_km", "precision")
    }
