"""Train a model on a dataset, or on post files."""

import argparse
import sys
from typing import Any

import geoglot
from geoglot.cli.inputs import add_input_arguments, read_options
from geoglot.cli.options import add_output, add_precision
from geoglot.errors import GeoglotError
from geoglot.models.registry import ARCHITECTURES, DEFAULT_ARCHITECTURE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_output(parser, "MODEL", "the folder to write")
    add_architecture(parser)
    parser.add_argument(
        "--from",
        dest="start_from",
        metavar="MODEL",
        help="a trained model to go on from, or world for the bundled one",
    )
    parser.add_argument(
        "--online", action="store_true", help="one pass; score each batch before learning from it"
    )
    add_precision(parser, "auto")
    parser.add_argument(
        "--checkpoint-seconds",
        type=float,
        metavar="S",
        help="between checkpoints (default: 10, or 30 times what one takes)",
    )
    parser.set_defaults(trials=None)


def add_architecture(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--architecture",
        choices=ARCHITECTURES,
        metavar="NAME",
        help=f"%(choices)s (default: {DEFAULT_ARCHITECTURE})",
    )
    parser.add_argument("--epochs", type=int, metavar="N", help="the most passes over the data")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change a setting of the architecture, such as centres=cities; may be repeated",
    )


def settings_of(args: argparse.Namespace) -> dict[str, Any]:
    settings = dict(args.set)
    if args.epochs is not None:
        settings["epochs"] = args.epochs
    return settings


def run(args: argparse.Namespace) -> None:
    settings = settings_of(args)
    flags = {
        "architecture": args.architecture,
        "start_from": args.start_from,
        "trials": args.trials,
        "online": args.online,
        "seed": args.seed,
        "precision": args.precision,
        "options": read_options(args),
        "overwrite": args.overwrite,
        "progress": True,
        "checkpoint_seconds": args.checkpoint_seconds,
    }
    if clashes := settings.keys() & {*flags, "inputs", "out"}:
        raise GeoglotError(f"{clashes.pop()} is not a setting for --set; see --help for its flag")
    geoglot.train(args.inputs, args.out, **flags, **settings)
    print(f"Saved the model in {args.out}.", file=sys.stderr)


def _setting(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {argument!r}")
    return name.strip().replace("-", "_"), value.strip()
