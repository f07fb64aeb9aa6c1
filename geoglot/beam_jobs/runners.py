"""Beam's options, with a default runner that works offline and without the one unsafe mode."""

import importlib
import importlib.util
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    DirectOptions,
    PipelineOptions,
    StandardOptions,
    _BeamArgumentParser,
)

from geoglot.beam_jobs.local_runner import ProcessRunner, most_workers
from geoglot.errors import GeoglotError
from geoglot.pipeline.cores import cores

# Beam's own default, DirectRunner, tries to download the Prism binary.
_LOCAL = "FnApiRunner"
_DASK = "apache_beam.runners.dask.dask_runner"


class Runner:
    """Where a job runs, as its Beam arguments say."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._arguments = list(arguments)
        options = PipelineOptions(self._arguments)
        self._name = options.view_as(StandardOptions).runner or _LOCAL
        if self._is("dask"):
            if not importlib.util.find_spec("distributed"):
                raise GeoglotError(
                    "Dask is not installed; in geoglot's folder, run: pip install '.[dask]'"
                )
            importlib.import_module(_DASK)  # which declares its flags
            # By default 128 tasks share a partition, and so a worker.
            if not self._given("--dask_npartitions", "--dask_partition_size"):
                self._arguments.append("--dask_partition_size=1")
        _check_known(self._arguments)
        direct = options.view_as(DirectOptions)
        if direct.direct_running_mode == "multi_threading":
            raise GeoglotError(
                "--direct_running_mode=multi_threading silently loses records; use multi_processing"
            )
        if direct.direct_num_workers < 0:
            raise GeoglotError("--direct_num_workers must be 1 or more, or 0 for every core")
        self._workers: int | None = None
        """On the local runner, as the user chose. None leaves it to the size of the work."""
        if self._given("--direct_num_workers"):
            self._workers = direct.direct_num_workers or cores()
        elif self._given("--direct_running_mode"):
            self._workers = 1 if direct.direct_running_mode == "in_memory" else most_workers()

    @property
    def can_run_in_this_process(self) -> bool:
        return self._is("fnapi") and self._workers in (None, 1)

    def pipeline(self, tasks: int, is_large: bool) -> beam.Pipeline:
        """A pipeline for so many tasks. Only for large work do processes repay their start."""
        if not self._is("fnapi"):
            name = f"{_DASK}.DaskRunner" if self._is("dask") else self._name
            try:
                runner = beam.runners.create_runner(name)
            except (ValueError, ImportError) as error:
                raise GeoglotError(f"cannot use --runner={self._name}: {error}") from None
            return beam.Pipeline(runner, PipelineOptions(self._arguments))
        workers = min(tasks, self._workers or (most_workers() if is_large else 1))
        options = PipelineOptions(
            self._arguments,
            direct_num_workers=workers,
            direct_running_mode="multi_processing" if workers > 1 else "in_memory",
        )
        return beam.Pipeline(ProcessRunner() if workers > 1 else _LOCAL, options)

    def _is(self, short_name: str) -> bool:
        return self._name.rpartition(".")[2].lower().removesuffix("runner") == short_name

    def _given(self, *flags: str) -> bool:
        return any(argument.partition("=")[0] in flags for argument in self._arguments)


def _check_known(arguments: Sequence[str]) -> None:
    """Beam itself only logs a flag that it does not know, so a misspelt one would do nothing."""
    parser = _BeamArgumentParser(add_help=False, allow_abbrev=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    if unknown := parser.parse_known_args(arguments)[1]:
        raise GeoglotError(f"neither geoglot nor Beam knows {' '.join(unknown)}; see --help")
