"""Print the posts as they are read, one JSON object a line."""

import argparse
import sys

import msgspec

from geoglot.cli.inputs import add_input_arguments, read_options
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import Tally, read_posts

_FIELDS = ("id", "text", "lat", "lon", "country", "language", "author")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options, tally = read_options(args), Tally()
    # Bytes, so that the output is UTF-8 whatever the console's code page.
    output = sys.stdout.buffer
    for post in read_posts(find_sources(args.inputs), options, tally):
        output.write(msgspec.json.encode({name: getattr(post, name) for name in _FIELDS}) + b"\n")
    output.flush()
    print(tally.summary(), file=sys.stderr)
