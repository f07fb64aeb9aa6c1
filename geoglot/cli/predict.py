"""Write a prediction for every post."""

import argparse
import dataclasses

import geoglot
from geoglot.cli.inputs import add_input_arguments, read_options
from geoglot.cli.options import add_by_author, add_model, add_output, load_locator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_model(parser)
    add_by_author(parser)
    add_output(
        parser, "FILE", ".jsonl, .csv, .parquet, .geojson or .tsv (VarDial); - prints JSON lines"
    )
    parser.add_argument(
        "--keep-columns", action="store_true", help="carry the input's other columns along"
    )


def run(args: argparse.Namespace) -> None:
    options = dataclasses.replace(read_options(args), keep_columns=args.keep_columns)
    geoglot.predict(
        args.inputs,
        load_locator(args),
        args.out,
        by_author=args.by_author,
        options=options,
        overwrite=args.overwrite,
    )
