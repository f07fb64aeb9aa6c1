"""Beam's options, with a default runner that works offline and without the one unsafe mode."""

from collections.abc import Sequence

from apache_beam.options.pipeline_options import (
    DirectOptions,
    PipelineOptions,
    StandardOptions,
    _BeamArgumentParser,
)

from geoglot.errors import GeoglotError

# Beam's own default, DirectRunner, tries to download the Prism binary.
LOCAL_RUNNER = "FnApiRunner"


def pipeline_options(arguments: Sequence[str]) -> PipelineOptions:
    options = PipelineOptions(list(arguments))
    # Beam itself only logs a flag that it does not know, so a misspelt one would do nothing.
    parser = _BeamArgumentParser(add_help=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    if unknown := parser.parse_known_args(arguments)[1]:
        raise GeoglotError(f"neither geoglot nor Beam knows {' '.join(unknown)}; see --help")
    standard = options.view_as(StandardOptions)
    standard.runner = standard.runner or LOCAL_RUNNER
    if options.view_as(DirectOptions).direct_running_mode == "multi_threading":
        raise GeoglotError(
            "--direct_running_mode=multi_threading silently loses records; use multi_processing"
        )
    return options


def runs_in_this_process(options: PipelineOptions) -> bool:
    local = options.view_as(StandardOptions).runner == LOCAL_RUNNER
    return local and options.view_as(DirectOptions).direct_running_mode == "in_memory"
