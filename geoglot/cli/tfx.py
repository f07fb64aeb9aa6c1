"""Validate a dataset, train on it, and push the model unless the one in service is better."""

import argparse
from importlib.util import find_spec

from geoglot.cli.export import announce
from geoglot.cli.options import add_estimate
from geoglot.cli.train import add_architecture, settings_of
from geoglot.errors import GeoglotError
from geoglot.models.registry import DEFAULT_ARCHITECTURE, configure

_OF_TRAINING = ("architecture", "seed", "overwrite")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="a folder that `geoglot prepare` wrote")
    parser.add_argument(
        "--held-out",
        required=True,
        metavar="DATASET",
        help="another, by other authors, to compare the two models on",
    )
    parser.add_argument(
        "--root", required=True, metavar="DIR", help="for TFX's artifacts, metadata and schema"
    )
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="the folder that TF Serving watches"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="discard the checkpoints of a different run"
    )
    add_architecture(parser)
    add_estimate(parser)
    parser.epilog = "Other flags are passed on to Beam, for the statistics."
    parser.set_defaults(beam_arguments=[])


def run(args: argparse.Namespace) -> None:
    if not find_spec("tfx"):
        raise GeoglotError(
            "the tfx extra is not installed; in geoglot's folder, run: pip install '.[tfx]'"
        )
    settings = settings_of(args)
    configure(args.architecture or DEFAULT_ARCHITECTURE, settings)  # before hours of statistics
    from geoglot.tfx_config.pipeline.definition import create_pipeline
    from geoglot.tfx_config.pipeline.local import run_locally

    pipeline = create_pipeline(
        args.dataset,
        args.held_out,
        root=args.root,
        out=args.out,
        training={name: getattr(args, name) for name in _OF_TRAINING} | settings,
        optimize=args.optimize,
        level=args.level,
        beam_arguments=args.beam_arguments,
    )
    _, version = run_locally(pipeline)
    if version:
        announce(version)
