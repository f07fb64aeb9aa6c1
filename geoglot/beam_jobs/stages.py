"""Runs the unfinished tasks of one stage of a job, as a Beam pipeline.

    Create(tasks) -> Map(run)

This shape runs on every runner. Beam's text source, TFRecord sink and metrics do not, and on the
local runner its shuffle is in memory. So posts and counts go through files in the work folder.
"""

import pickle
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import apache_beam as beam

from geoglot.beam_jobs.runners import Runner
from geoglot.errors import GeoglotError
from geoglot.pipeline.portions import Portion
from geoglot.pipeline.progress import SECONDS_BETWEEN_LINES, log
from geoglot.pipeline.tasks import RECEIPT, Receipt, Report, Task, WorkFolder

# Each runner wraps a worker's exception in its own way, but all keep its text.
_MARK = "<geoglot>"
_MARKED = re.compile(f"{_MARK}(.+?){_MARK}")


@dataclass(frozen=True)
class Stage:
    action: str
    """A verb phrase, for the runner's console and for progress."""
    runner: Runner
    work: WorkFolder

    def run(self, tasks: Sequence[Task[Report]], is_large: bool) -> list[Receipt[Report]]:
        """Each task's receipt, from an earlier run where there is one."""
        pending = [
            task for task, kept in zip(tasks, self._receipts(tasks), strict=True) if not kept
        ]
        if kept := len(tasks) - len(pending):
            log.info(f"{self.action}: kept {kept:,} of {len(tasks):,} tasks from an earlier run.")
        if pending:
            with self._reporting(tasks):
                self._launch(pending, is_large)
        receipts = list(filter(None, self._receipts(tasks)))
        if lost := len(tasks) - len(receipts):
            raise GeoglotError(
                f"the runner ended without the results of {lost:,} of {len(tasks):,} tasks; see "
                f"that every worker can write {self.work.path}, and run the same command again"
            )
        return receipts

    def _receipts(self, tasks: Sequence[Task[Report]]) -> list[Receipt[Report] | None]:
        sizes = self.work.sizes()
        return [task.receipt(self.work, sizes) for task in tasks]

    def _launch(self, tasks: Sequence[Task], is_large: bool) -> None:
        pipeline = self.runner.pipeline(len(tasks), is_large)
        _ = (
            pipeline
            | "List tasks" >> beam.Create([pickle.dumps(task) for task in tasks])
            | self.action >> beam.Map(_run_task, self.work.path)
        )
        result = None
        try:
            result = pipeline.run()
            result.wait_until_finish()
        except Exception as error:
            if _was_interrupted(error):
                raise KeyboardInterrupt from None
            if marked := _MARKED.search(str(error)):
                raise GeoglotError(marked[1]) from None
            raise
        finally:
            # Dask's runner leaves its connection open, and with it the tasks of a failed job.
            if client := getattr(result, "client", None):
                client.close()

    @contextmanager
    def _reporting(self, tasks: Sequence[Task]) -> Iterator[None]:
        ended = threading.Event()

        def report() -> None:
            while not ended.wait(SECONDS_BETWEEN_LINES):
                with suppress(OSError):
                    done = self.work.sizes().keys() & {task.name + RECEIPT for task in tasks}
                    log.info(f"{self.action}: {len(done):,} of {len(tasks):,} tasks done.")

        threading.Thread(target=report, daemon=True).start()
        try:
            yield
        finally:
            ended.set()


def check_counts(read: int, written: int, skipped: Counter[str]) -> None:
    if written + skipped.total() != read:
        raise GeoglotError(
            f"the runner lost or repeated records: {read:,} read, but {written:,} written "
            f"and {skipped.total():,} skipped; use another runner and another --out"
        )


def repays_processes(portions: Sequence[Portion], runner: Runner, large_bytes: int) -> bool:
    """Whether the input is large, with no stream in it. Only this process can read one."""
    streams = [s for portion in portions for s in portion.sources if s.version is None]
    if streams and not runner.can_run_in_this_process:
        raise GeoglotError(f"Beam's workers cannot read {streams[0].name}; save it to a file first")
    return not streams and sum(portion.size_bytes for portion in portions) >= large_bytes


def _was_interrupted(error: BaseException | None) -> bool:
    """Beam turns a Ctrl-C that comes during a task of this process into a RuntimeError."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def _run_task(task: bytes, folder: str) -> None:
    try:
        pickle.loads(task).run(WorkFolder(folder))
    except GeoglotError as error:
        raise RuntimeError(_MARK + " ".join(str(error).splitlines()) + _MARK) from error
