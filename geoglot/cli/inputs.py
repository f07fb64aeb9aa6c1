"""The arguments of every command that reads posts."""

import argparse

from geoglot.posts.options import COLUMN_ROLES, FORMATS, ReadOptions


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, folder or glob; - for standard input"
    )
    group = parser.add_argument_group("reading", "Only for files that are not understood as is.")
    group.add_argument(
        "--format", choices=FORMATS, help="default: told from each file's name and first lines"
    )
    group.add_argument(
        "--encoding", default=ReadOptions.encoding, help="such as cp1252 (default: %(default)s)"
    )
    for role, meaning in COLUMN_ROLES.items():
        group.add_argument(f"--{role}-column", metavar="NAME", help=f"the column with {meaning}")


def read_options(args: argparse.Namespace) -> ReadOptions:
    columns = {f"{role}_column": getattr(args, f"{role}_column") for role in COLUMN_ROLES}
    return ReadOptions(encoding=args.encoding, format=args.format, **columns)
