"""Times every feature through each interface, beside its peer in the same run.

    python -m benchmarks.speed DATA [--only PART...]

Run it on a quiet machine. It needs the `fasttext` command and the `fasttext-wheel` package.
"""

import argparse
import importlib
import tempfile
from pathlib import Path

from geoglot.cli.noise import import_tensorflow_quietly, set_up_logging

PARTS = (
    "starting",
    "predicting",
    "kinds",
    "features",
    "reading",
    "preparing",
    "networks",
    "learning",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    set_up_logging(verbose=False)
    import_tensorflow_quietly()
    for part in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            importlib.import_module(f"benchmarks.speed.{part}").run(args.data, Path(scratch))


if __name__ == "__main__":
    main()
