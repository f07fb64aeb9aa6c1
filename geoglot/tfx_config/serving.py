"""Export for TF Serving: a version, the server's configuration, and the command that starts it.

The formats are those of tensorflow.org/tfx/serving/serving_config.
"""

import os
import shlex
from collections.abc import Callable
from functools import partial

from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from geoglot.pipeline.inference.export import write_saved_model
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.model import Model
from geoglot.pipeline.staging import StrPath
from geoglot.prediction import LEVEL, Rule
from geoglot.tfx_config.editable import write_once
from geoglot.tfx_config.versions import add_version, serving_folder

_NAME = "geoglot"
_MOUNT = f"/models/{_NAME}"
_PORTS = (8500, 8501)  # gRPC and REST
_MODELS_FILE = "models.config"
_BATCHING_FILE = "batching.config"

# The server refuses a request above max_batch_size, so that is as large as `geoglot serve` allows.
_BATCHING = """\
# The most texts in a request. A large one is run in parts.
max_batch_size { value: 10000 }
enable_large_batch_splitting { value: true }
max_execution_batch_size { value: 512 }
# How long a text waits for others to share its batch.
batch_timeout_micros { value: 1000 }
# With this many batches waiting, requests are refused.
max_enqueued_batches { value: 100 }
"""


def export(model: StrPath, out: StrPath, *, optimize: Rule = "median", level: float = LEVEL) -> str:
    """Adds the next numbered version under `out`, as TF Serving expects, and returns its folder.

    The SavedModel computes in float32. `geoglot.load` explains `optimize` and `level`.
    """
    serving = serving_folder(out)
    predictor = Predictor(Model.load(model), optimize, level)
    return publish(serving, partial(write_saved_model, predictor))


def publish(serving: str, write: Callable[[str], None]) -> str:
    """Adds the version that `write` makes, and whichever configuration files are missing."""
    version = add_version(serving, write)
    models = ModelServerConfig()
    models.model_config_list.config.add(
        name=_NAME, base_path=_as_the_server_sees(serving), model_platform="tensorflow"
    )
    write_once(serving, _MODELS_FILE, text_format.MessageToString(models))
    write_once(serving, _BATCHING_FILE, _BATCHING)
    return version


def docker_command(serving: str) -> str:
    """The server has no passwords, so its ports are published on loopback only."""
    words = ["docker", "run", "--rm"]
    for port in _PORTS:
        words += ["-p", f"127.0.0.1:{port}:{port}"]
    inside = _as_the_server_sees(serving)
    if inside == _MOUNT:
        # --volume cannot take a path with a colon. --mount takes a line of CSV.
        source = f"source={os.path.abspath(serving)}"
        if set(source) & set(',"\n'):
            source = '"{}"'.format(source.replace('"', '""'))
        words += ["--mount", f"type=bind,{source},target={_MOUNT},readonly"]
    words += [
        "tensorflow/serving",
        f"--model_config_file={os.path.join(inside, _MODELS_FILE)}",
        "--enable_batching",
        f"--batching_parameters_file={os.path.join(inside, _BATCHING_FILE)}",
    ]
    return shlex.join(words)


def _as_the_server_sees(serving: str) -> str:
    """It reads a bucket itself. A local folder is mounted, so its files hold no path of its own."""
    return serving if "://" in serving else _MOUNT
