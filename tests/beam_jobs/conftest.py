import pytest

import geoglot
from tests.beam_jobs.outputs import TASK_BYTES


@pytest.fixture(scope="session")
def result(tweets, model, tmp_path_factory):
    """The folder of sharded predictions that the local runner writes."""
    out = tmp_path_factory.mktemp("predicted") / "result"
    geoglot.predict_sharded(tweets, model, out, task_bytes=TASK_BYTES)
    return out
