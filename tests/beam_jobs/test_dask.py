"""Both jobs on a real cluster: a scheduler, and two worker processes on loopback."""

import os
import signal
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

import geoglot
from tests.beam_jobs.outputs import TASK_BYTES, contents
from tests.killing import die_on_entering


class Cluster:
    def __init__(self, client, folder):
        self.client, self.folder, self.processes = client, folder, {}
        self.arguments = [
            "--runner=DaskRunner",
            f"--dask_client_address={client.scheduler.address}",
        ]

    def have_two_workers(self):
        while sum(process.poll() is None for process in self.processes.values()) < 2:
            name = f"worker-{len(self.processes)}"
            flags = "--host 127.0.0.1 --nthreads 1 --memory-limit 0 --no-nanny --no-dashboard"
            command = [sys.executable, "-m", "distributed.cli.dask_worker", "--name", name]
            self.processes[name] = subprocess.Popen(
                [*command, *flags.split(), self.client.scheduler.address],
                cwd=self.folder,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self.client.wait_for_workers(2, timeout=600)

    def doom_a_worker(self, function_name):
        name = next(name for name, process in self.processes.items() if process.poll() is None)
        # As a task, this reaches the one thread that runs the worker's tasks.
        self.client.submit(die_on_entering, function_name, workers=name).result()
        return self.processes[name]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    scheduler = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    with scheduler, Client(scheduler, set_as_default=False) as client:
        cluster = Cluster(client, tmp_path_factory.mktemp("workers"))
        yield cluster
        for process in cluster.processes.values():
            process.kill()
            process.wait()


@pytest.fixture
def cluster(running):
    running.have_two_workers()
    return running


def test_prepare_outlives_a_worker_killed_inside_a_spill(cluster, tweets, dataset, tmp_path):
    doomed = cluster.doom_a_worker("_write_spill")
    geoglot.prepare(tweets, tmp_path, task_bytes=TASK_BYTES, beam_arguments=cluster.arguments)
    assert doomed.wait(60) == -signal.SIGKILL
    assert contents(tmp_path) == contents(dataset.folder)


def test_prepare_writes_what_the_local_runner_does(cluster, tweets, dataset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs = os.path.relpath(tweets)
    geoglot.prepare(inputs, "dataset", task_bytes=TASK_BYTES, beam_arguments=cluster.arguments)
    assert contents("dataset") == contents(dataset.folder)


def test_predict_does_too_and_each_worker_loads_the_model_once(
    cluster, tweets, model, result, tmp_path
):
    def loads_and_reuses():
        from geoglot.beam_jobs.saved_locator import _load

        return _load.cache_info().misses, _load.cache_info().hits

    manifest = geoglot.predict_sharded(
        tweets, model, tmp_path, task_bytes=TASK_BYTES, beam_arguments=cluster.arguments
    )
    assert contents(tmp_path) == contents(result)
    loads, reuses = zip(*cluster.client.run(loads_and_reuses).values(), strict=True)
    assert loads == (1, 1)
    assert sum(reuses) == len(manifest.shards) - 2 > 0


def test_a_mistake_on_a_worker_is_one_line(cluster, tmp_path):
    (tmp_path / "posts.csv").write_text("text,lat,lon\n" + "a,139,35\n" * 5)
    with pytest.raises(geoglot.GeoglotError, match=r"^\S+posts.csv: latitude and .*-column\.$"):
        geoglot.prepare(tmp_path / "posts.csv", tmp_path / "out", beam_arguments=cluster.arguments)


def test_predict_outlives_a_worker_killed_inside_a_shard(cluster, tweets, model, result, tmp_path):
    doomed = cluster.doom_a_worker("_write_rows")
    geoglot.predict_sharded(
        tweets, model, tmp_path, task_bytes=TASK_BYTES, beam_arguments=cluster.arguments
    )
    assert doomed.wait(60) == -signal.SIGKILL
    assert contents(tmp_path) == contents(result)
