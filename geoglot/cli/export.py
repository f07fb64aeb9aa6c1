"""Write a model as a SavedModel for TF Serving."""

import argparse
import os
import sys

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
    announce(geoglot.export(args.model, args.out, optimize=args.optimize, level=args.level))


def announce(version: str) -> None:
    from geoglot.tfx_config.serving import docker_command

    serving, number = os.path.split(version)
    print(f"Saved version {number}. To serve it:\n{docker_command(serving)}", file=sys.stderr)
    print(version)
