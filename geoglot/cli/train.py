"""Train a model on a dataset, or on post files."""

import argparse
import sys

import geoglot
from geoglot.cli.inputs import add_input_arguments, read_options
from geoglot.cli.options import add_output, add_precision
from geoglot.models.registry import ARCHITECTURES, DEFAULT_ARCHITECTURE, configure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_output(parser, "MODEL", "the folder to write")
    parser.add_argument(
        "--architecture",
        choices=ARCHITECTURES,
        default=DEFAULT_ARCHITECTURE,
        metavar="NAME",
        help="%(choices)s (default: %(default)s)",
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
    add_precision(parser, "auto")


def run(args: argparse.Namespace) -> None:
    geoglot.train(args.inputs, args.out, **training_options(args))
    print(f"Saved the model in {args.out}.", file=sys.stderr)


def training_options(args: argparse.Namespace) -> dict:
    settings = dict(args.set)
    if args.epochs is not None:
        settings["epochs"] = args.epochs
    configure(args.architecture, settings)
    return {
        "architecture": args.architecture,
        "seed": args.seed,
        "precision": args.precision,
        "options": read_options(args),
        "overwrite": args.overwrite,
        **settings,
    }


def _setting(argument: str) -> tuple[str, str]:
    name, equals, value = argument.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {argument!r}")
    return name.strip().replace("-", "_"), value.strip()
