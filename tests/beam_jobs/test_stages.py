import os
import signal
from dataclasses import dataclass

import pytest

from geoglot import GeoglotError
from geoglot.beam_jobs.local_runner import most_workers
from geoglot.beam_jobs.runners import Runner
from geoglot.beam_jobs.stages import Stage, repays_processes
from geoglot.pipeline.portions import Portion
from geoglot.pipeline.tasks import Receipt, Task, WorkFolder
from geoglot.posts import ReadOptions, Source


@dataclass(frozen=True)
class Where(Task[int]):
    number: int
    report_type = int

    def perform(self, work):
        if self.number < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return Receipt(os.getpid(), {})


class Boasting(Where):
    def perform(self, work):
        return Receipt(0, {"never written": 1})


class Interrupted(Where):
    def perform(self, work):
        signal.default_int_handler(signal.SIGINT, None)


class Mistaken(Where):
    def perform(self, work):
        raise GeoglotError("posts.csv is wrong; mend it")


def processes(folder, tasks, arguments=(), is_large=False):
    stage = Stage("Ask where", Runner(arguments), WorkFolder(str(folder)))
    return {receipt.report for receipt in stage.run(tasks, is_large)}


def test_only_large_work_takes_every_core(tmp_path):
    assert processes(tmp_path, [Where(1), Where(2)]) == {os.getpid()}
    assert processes(tmp_path, [Where(3), Where(4)], ["--direct_num_workers=1"], True) == {
        os.getpid()
    }
    assert len(processes(tmp_path, [Where(5), Where(6)], is_large=True)) == min(2, most_workers())


def test_a_dead_worker_ends_the_job_instead_of_hanging_it(tmp_path):
    with pytest.raises(GeoglotError, match="a worker process ended with status -9"):
        processes(tmp_path, [Where(1), Where(-1)], ["--direct_num_workers=2"])


def test_a_mistake_in_another_process_is_one_line(tmp_path):
    with pytest.raises(GeoglotError, match=r"^posts\.csv is wrong; mend it$"):
        processes(tmp_path, [Where(1), Mistaken(2)], ["--direct_num_workers=2"])


def test_ctrl_c_during_a_task_is_no_crash(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        processes(tmp_path, [Interrupted(1)])


def test_a_task_without_its_files_is_not_finished(tmp_path):
    with pytest.raises(GeoglotError, match="without the results of 1 of 2 tasks"):
        processes(tmp_path, [Where(1), Boasting(2)])


def test_standard_input_stays_in_this_process():
    parts = [Portion((Source("-"), Source("large.txt", 10**9, version="1")), ReadOptions())]
    assert not repays_processes(parts, Runner([]), 1)
    with pytest.raises(GeoglotError, match="cannot read standard input"):
        repays_processes(parts, Runner(["--direct_num_workers=2"]), 1)
