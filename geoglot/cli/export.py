"""Write a model as a SavedModel for TF Serving."""

import argparse

import geoglot
from geoglot.cli.options import add_optimize


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder that `geoglot train` wrote")
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="gets the next numbered version"
    )
    add_optimize(parser)


def run(args: argparse.Namespace) -> None:
    print(geoglot.export(args.model, args.out, optimize=args.optimize))
