"""Train with random learning rates and L1 and L2 strengths, and keep the best model."""

import argparse

from geoglot.cli import train

run = train.run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    train.add_arguments(parser)
    parser.add_argument("--trials", type=int, default=20, metavar="N", help="default: %(default)s")
