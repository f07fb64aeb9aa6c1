"""A Beam worker process that ends when its standard input does, and so never outlives its job."""

import os
import sys
import threading

from apache_beam.runners.worker import sdk_worker_main


def _end_with_the_job() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_job, daemon=True).start()
    sdk_worker_main.main(sys.argv)
