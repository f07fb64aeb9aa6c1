"""Beam's local runner with several processes, made safe to kill.

With its own workers it waits for ever for one that has died, finishes the stage before it heeds
Ctrl-C, and lets every worker's TensorFlow take all the cores and write to the terminal.
"""

import logging
import os
import subprocess
import sys
import threading
from typing import Any

import grpc
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.portability.fn_api_runner.worker_handlers import (
    GrpcWorkerHandler,
    WorkerHandler,
)
from google.protobuf import json_format

from geoglot.errors import GeoglotError
from geoglot.pipeline.cores import cores

_ENVIRONMENT = "geoglot:env:local_worker:v1"
_MEMORY_BYTES_PER_WORKER = 2 * 2**30


def most_workers() -> int:
    """One for each core, as far as the memory goes."""
    memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores(), memory_bytes // _MEMORY_BYTES_PER_WORKER))


class ProcessRunner(FnApiRunner):
    def run_via_runner_api(self, pipeline_proto: Any, options: Any) -> Any:
        for environment in pipeline_proto.components.environments.values():
            environment.urn = _ENVIRONMENT
            environment.payload = b"%d" % max(1, cores() // self._num_workers)
        report = threading.excepthook

        def report_unless_hung_up(failure: threading.ExceptHookArgs) -> None:
            if not isinstance(failure.exc_value, grpc.RpcError):
                report(failure)

        threading.excepthook = report_unless_hung_up
        try:
            return super().run_via_runner_api(pipeline_proto, options)
        finally:
            threading.excepthook = report


@WorkerHandler.register_environment(_ENVIRONMENT, bytes)
class _Worker(GrpcWorkerHandler):
    def __init__(self, threads: bytes, *connections: Any) -> None:
        super().__init__(*connections)
        self._threads = threads.decode()
        self._closed = threading.Event()

    def start_worker(self) -> None:
        shares = {
            "TF_NUM_INTRAOP_THREADS": self._threads,
            "TF_NUM_INTEROP_THREADS": self._threads,
            "TF_FORCE_GPU_ALLOW_GROWTH": "true",
        }
        options = self.provision_info.provision_info.pipeline_options
        job = {
            "CONTROL_API_SERVICE_DESCRIPTOR": f'url: "{self.control_address}"',
            "PIPELINE_OPTIONS": json_format.MessageToJson(options),
            "WORKER_ID": self.worker_id,
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        verbose = logging.getLogger().isEnabledFor(logging.INFO)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "geoglot.beam_jobs.local_worker"],
            stdin=subprocess.PIPE,
            stderr=None if verbose else subprocess.DEVNULL,
            env=shares | dict(os.environ) | job,
        )
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        error = GeoglotError(
            f"a worker process ended with status {self._process.wait()}, perhaps for lack of "
            "memory; run the command again to go on, with a lower --direct_num_workers or --verbose"
        )
        # The runner may yet send requests, and would wait for their answers.
        while not self._closed.wait(0.1):
            for request in list(self.control_conn._futures_by_id.values()):
                request.abort(error)

    def close(self) -> None:
        self.data_conn.close()
        self.stop_worker()
        self.control_conn.close()
        for request in list(self.control_conn._futures_by_id.values()):
            request.abort(GeoglotError("the job was stopped"))

    def stop_worker(self) -> None:
        self._closed.set()
        self._process.kill()
        self._process.communicate()
