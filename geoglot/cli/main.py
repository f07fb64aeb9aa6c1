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
    "tfx",
    "inspect",
    "serve",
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
    # A scheduler's SIGTERM then tidies up as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if args.command != "inspect" and not args.verbose:
            import_tensorflow_quietly()
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        print(f"geoglot {args.command}: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except Exception as error:
        if args.verbose or not (message := _explanation(error)):
            raise
        print(f"geoglot {args.command}: {message}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0


def _explanation(error: Exception) -> str | None:
    """One line for what the user can put right. None for a fault in geoglot."""
    if isinstance(error, GeoglotError | OSError):
        return str(error)
    # TensorFlow's errors for a full disk, no memory, no permission and an unknown file system.
    kinds = ("ResourceExhaustedError", "PermissionDeniedError", "UnimplementedError")
    if type(error).__name__ in kinds:
        cause = [line for line in str(error).splitlines() if line.strip()][-1]
        return f"{cause.strip()}; check the paths, disk and memory, or see --verbose"
    return None


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print(f"geoglot {version('geoglot')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="geoglot", description="Says where a short text was written, from the text alone."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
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
