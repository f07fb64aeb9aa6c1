"""Encode post files into a dataset of sharded TFRecords."""

import argparse

import geoglot
from geoglot.cli.inputs import add_input_arguments, read_options
from geoglot.cli.jobs import add_job_arguments
from geoglot.cli.options import add_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_output(parser, "DATASET", "the folder to write")
    parser.add_argument("--shards", type=int, help="default: 4 to 1,024, by the size of the posts")
    parser.add_argument(
        "--validation-share",
        type=float,
        metavar="SHARE",
        help="of authors, to hold out (default: 0.1, or less of a large input)",
    )
    add_job_arguments(parser)


def run(args: argparse.Namespace) -> None:
    geoglot.prepare(
        args.inputs,
        args.out,
        options=read_options(args),
        shards=args.shards,
        validation_share=args.validation_share,
        task_bytes=args.task_bytes,
        beam_arguments=args.beam_arguments,
        overwrite=args.overwrite,
    )
