"""Write a prediction for every post."""

import argparse
import dataclasses

import geoglot
from geoglot.cli.inputs import add_input_arguments, read_options
from geoglot.cli.jobs import add_job_arguments
from geoglot.cli.options import add_by_author, add_model, add_output, load_locator_for_bulk, loading
from geoglot.errors import GeoglotError
from geoglot.posts import ReadOptions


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
    parser.add_argument(
        "--sharded",
        metavar="FORMAT",
        help="run on Beam, and fill the folder --out with shards in this format, such as parquet",
    )
    add_job_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = dataclasses.replace(read_options(args), keep_columns=args.keep_columns)
    if args.sharded is not None:
        _run_on_beam(args, options)
        return
    if flags := [*args.beam_arguments, *["--task-mb"] * (args.task_bytes is not None)]:
        raise GeoglotError(
            f"{flags[0]} is misspelt, or is for Beam and needs --sharded; see --help"
        )
    geoglot.predict(
        args.inputs,
        load_locator_for_bulk(args),
        args.out,
        by_author=args.by_author,
        options=options,
        overwrite=args.overwrite,
    )


def _run_on_beam(args: argparse.Namespace, options: ReadOptions) -> None:
    if args.by_author:
        raise GeoglotError(
            "an author's posts may be in any shard; use --by-author without --sharded"
        )
    if args.out == "-":
        raise GeoglotError("shards cannot be printed; give --out a folder, or leave out --sharded")
    geoglot.predict_sharded(
        args.inputs,
        args.model,
        args.out,
        format=args.sharded,
        options=options,
        task_bytes=args.task_bytes,
        beam_arguments=args.beam_arguments,
        overwrite=args.overwrite,
        **loading(args),
    )
