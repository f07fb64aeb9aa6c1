"""The pipeline's graph.

dataset → StatisticsGen → ExampleValidator → DataCheck → Trainer → Gate → Pusher
                schema.pbtxt ↗                       held-out dataset ↗
"""

import json
import os
from collections.abc import Mapping, Sequence
from typing import get_args

from tensorflow_data_validation import StatsOptions
from tfx import v1 as tfx
from tfx.components.util import examples_utils

from geoglot.beam_jobs.runners import Runner
from geoglot.errors import GeoglotError
from geoglot.pipeline.data.dataset import Dataset, Split
from geoglot.pipeline.inputs import absolute
from geoglot.pipeline.staging import StrPath, folder_path
from geoglot.prediction import LEVEL, Rule, check_estimate
from geoglot.tfx_config.pipeline.components import DataCheck, Gate, Pusher, Trainer
from geoglot.tfx_config.pipeline.schema import FEATURES, schema_file
from geoglot.tfx_config.versions import serving_folder

# Beam's default runner would download a binary, and with no image TFX packages itself for workers.
_LOCAL_BEAM = ("--runner=FnApiRunner", "--sdk_container_image=unused")


def create_pipeline(
    dataset: StrPath,
    held_out: StrPath,
    *,
    root: StrPath,
    out: StrPath,
    training: Mapping[str, object] | None = None,
    optimize: Rule = "median",
    level: float = LEVEL,
    beam_arguments: Sequence[str] = (),
) -> tfx.dsl.Pipeline:
    """Trains on `dataset`, and pushes to `out` unless the model is worse on `held_out`.

    Args:
        held_out: Another prepared dataset, by other authors.
        root: A local folder for TFX's artifacts and metadata, the schema and the checkpoints.
        training: Keywords of `geoglot.train` that JSON can hold.
        beam_arguments: For the statistics.
    """
    root, serving = absolute(folder_path(root)), absolute(serving_folder(out))
    if "://" in root:
        raise GeoglotError(f"TFX's SQLite metadata cannot be in {root}; give a local --root")
    check_estimate(optimize, level)  # export would notice too, but only after training
    Runner(beam_arguments)  # refuses misspelt flags, and the mode that loses records
    if not any(argument.partition("=")[0] == "--runner" for argument in beam_arguments):
        beam_arguments = [*_LOCAL_BEAM, *beam_arguments]

    examples, held = _imported("Dataset", dataset), _imported("HeldOut", held_out)
    statistics = tfx.components.StatisticsGen(
        examples=examples.outputs["result"],
        # Exact counts of values would shuffle every text.
        stats_options=StatsOptions(
            feature_allowlist=FEATURES, experimental_use_sketch_based_topk_uniques=True
        ),
    )
    declared = schema_file(root)
    schema = tfx.components.ImportSchemaGen(schema_file=declared)
    validator = tfx.components.ExampleValidator(
        statistics=statistics.outputs["statistics"], schema=schema.outputs["schema"]
    )
    check = DataCheck(
        anomalies=validator.outputs["anomalies"],
        examples=examples.outputs["result"],
        held_out=held.outputs["result"],
        schema_file=declared,
        serving=serving,
    )
    trainer = Trainer(
        examples=examples.outputs["result"],
        work_folder=os.path.join(root, "training"),
        training_json=json.dumps(dict(training or {})),
        optimize=optimize,
        level=level,
    )
    trainer.add_upstream_node(check)
    gate = Gate(model=trainer.outputs["model"], held_out=held.outputs["result"], serving=serving)
    pusher = Pusher(
        model=trainer.outputs["model"],
        model_blessing=gate.outputs["blessing"],
        custom_config={"serving": serving},
    )
    return tfx.dsl.Pipeline(
        pipeline_name="geoglot",
        pipeline_root=os.path.join(root, "artifacts"),
        metadata_connection_config=tfx.orchestration.metadata.sqlite_metadata_connection_config(
            os.path.join(root, "metadata.sqlite")
        ),
        components=[examples, held, statistics, schema, validator, check, trainer, gate, pusher],
        beam_pipeline_args=list(beam_arguments),
        # The schema's file and the model in service change without TFX's knowing.
        enable_cache=False,
    )


def _imported(name: str, folder: StrPath) -> tfx.dsl.Importer:
    """The shards, where they lie. ExampleGen would copy and shuffle them all again."""
    dataset = Dataset.open(folder)
    splits = [split for split in get_args(Split) if dataset.posts(split)]
    patterns = {split: f"{split}-*.tfrecord.gz" for split in splits}
    return tfx.dsl.Importer(
        source_uri=absolute(dataset.folder),
        artifact_type=tfx.types.standard_artifacts.Examples,
        reimport=True,
        properties={"split_names": json.dumps(splits)},
        custom_properties={
            examples_utils.CUSTOM_SPLIT_PATTERN_PROPERTY_NAME: json.dumps(patterns),
            "payload_format": "FORMAT_TF_EXAMPLE",
        },
    ).with_id(name)
