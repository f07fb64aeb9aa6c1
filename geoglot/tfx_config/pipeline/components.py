"""TFX components, each a thin wrapper of a plain function of geoglot's."""

import json
import os
from functools import partial
from typing import Any

import msgspec
from tensorflow_metadata.proto.v0.anomalies_pb2 import Anomalies
from tfx import v1 as tfx
from tfx.components.pusher import executor as stock_pusher
from tfx.dsl.components.base.executor_spec import ExecutorClassSpec
from tfx.types.standard_artifacts import ExampleAnomalies, Examples, Model, ModelBlessing
from tfx.utils import io_utils, path_utils
from tfx.v1.dsl.components import InputArtifact, OutputArtifact, Parameter, component

from geoglot.api import train
from geoglot.errors import GeoglotError
from geoglot.pipeline.data.authors import KnownAuthors
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.folders import read_file, write_file
from geoglot.pipeline.inference.export import known_authors, write_saved_model
from geoglot.pipeline.inference.locator import load
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import gfile
from geoglot.tfx_config.gate import fair_posts, judge
from geoglot.tfx_config.serving import publish
from geoglot.tfx_config.versions import in_service

VERDICT_FILE = "verdict.json"


@component
def DataCheck(
    anomalies: InputArtifact[ExampleAnomalies],
    examples: InputArtifact[Examples],
    held_out: InputArtifact[Examples],
    schema_file: Parameter[str],
    serving: Parameter[str],
) -> None:
    """Stops a run before it trains, if the data is anomalous or the gate would lack posts.

    ExampleValidator only records what it finds.
    """
    problems = []
    for split in json.loads(anomalies.split_names):
        found = Anomalies.FromString(read_file(anomalies.uri, f"Split-{split}/SchemaDiff.pb"))
        for name, anomaly in sorted(found.anomaly_info.items()):
            problems.append(f"{name} in {split}: {anomaly.description.strip()}")
        if found.HasField("dataset_anomaly_info"):
            problems.append(f"{split}: {found.dataset_anomaly_info.description.strip()}")
    if problems:
        raise GeoglotError(
            f"{examples.uri} does not fit the schema ({' '.join(problems)}); "
            f"put the data right, or edit {schema_file}"
        )

    known = [KnownAuthors.nobody().joined_by(Dataset.open(examples.uri))]
    if version := in_service(serving):
        known.append(known_authors(version))
    fair_posts(Dataset.open(held_out.uri), known)


@component
def Trainer(
    examples: InputArtifact[Examples],
    model: OutputArtifact[Model],
    work_folder: Parameter[str],
    training_json: Parameter[str],
    optimize: Parameter[str],
    level: Parameter[float],
) -> None:
    """The artifact holds a geoglot model folder, and its SavedModel where TFX looks for one."""
    # Each run gets a new artifact, in which it would not find the last run's checkpoints.
    folder = os.path.join(model.uri, "model")
    gfile.rename(train(examples.uri, work_folder, **json.loads(training_json)), folder)
    locator = load(folder, optimize=optimize, level=level)
    write_saved_model(locator.predictor, path_utils.serving_model_dir(model.uri))


@component
def Gate(
    model: InputArtifact[Model],
    held_out: InputArtifact[Examples],
    blessing: OutputArtifact[ModelBlessing],
    serving: Parameter[str],
) -> None:
    """The rival comes from the serving folder, as TFX's metadata knows of no export or rollback."""
    candidate = path_utils.serving_model_dir(model.uri)
    verdict = judge(candidate, in_service(serving), Dataset.open(held_out.uri))
    log.info(verdict.summary())
    write_file(blessing.uri, VERDICT_FILE, msgspec.json.encode(verdict))
    write_file(blessing.uri, "BLESSED" if verdict.blessed else "NOT_BLESSED", b"")
    blessing.set_int_custom_property("blessed", int(verdict.blessed))


class PusherExecutor(stock_pusher.Executor):
    """Publishes as `export` does.

    TFX's own copies straight into the numbered folder, so a kill would leave half a version there.
    """

    def Do(self, input_dict: dict, output_dict: dict, exec_properties: dict[str, Any]) -> None:
        (pushed,) = output_dict["pushed_model"]
        if not self.CheckBlessing(input_dict):
            self._MarkNotPushed(pushed)
            return
        copy = partial(io_utils.copy_dir, self.GetModelPath(input_dict))
        copy(pushed.uri)
        version = publish(json.loads(exec_properties["custom_config"])["serving"], copy)
        self._MarkPushed(pushed, version, os.path.basename(version))


class Pusher(tfx.components.Pusher):
    EXECUTOR_SPEC = ExecutorClassSpec(PusherExecutor)
