"""The arguments of every command that runs a Beam job."""

import argparse


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task-mb",
        dest="task_bytes",
        type=megabytes,
        metavar="MB",
        help="the input that one Beam task reads (default: by the size of the whole)",
    )
    parser.epilog = (
        "Other flags, such as --direct_num_workers=4 or --runner=DaskRunner, are passed on to Beam."
    )
    parser.set_defaults(beam_arguments=[])


def megabytes(argument: str) -> int:
    try:
        return int(float(argument) * 2**20)
    except OverflowError:
        raise ValueError(argument) from None
