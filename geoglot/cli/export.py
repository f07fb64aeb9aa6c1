"""Write a model as a SavedModel for TF Serving."""

import argparse

import geoglot
from geoglot.cli.options import add_estimate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL",
        help="a folder that `geoglot train` wrote, or world for the bundled model",
    )
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="gets the next numbered version"
    )
    add_estimate(parser)


def run(args: argparse.Namespace) -> None:
    print(geoglot.export(args.model, args.out, optimize=args.optimize, level=args.level))
