"""The `geoglot` command."""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from geoglot.cli.noise import import_tensorflow_quietly, set_up_logging
from geoglot.errors import GeoglotError

# Each is a module with `add_arguments` and `run`, which imports what is slow only when it runs.
COMMANDS = (
    "prepare",
    "train",
    "tune",
    "evaluate",
    "predict",
    "locate",
    "export",
    "inspect",
    "demo",
)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args, unknown = parser.parse_known_args(argv)
    if hasattr(args, "beam_arguments"):
        args.beam_arguments = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    set_up_logging(args.verbose)
    try:
        if args.command != "inspect" and not args.verbose:
            import_tensorflow_quietly()
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (GeoglotError, OSError) as error:
        if args.verbose:
            raise
        print(f"geoglot {args.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"geoglot {args.command}: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="geoglot", description="Says where a short text was written, from the text alone."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"geoglot.cli.{name}")
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.add_argument(
            "--verbose", action="store_true", help="show tracebacks, and TensorFlow and Beam logs"
        )
        command.set_defaults(run=module.run)
    return parser
