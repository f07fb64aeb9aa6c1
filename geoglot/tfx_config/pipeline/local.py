"""Runs the pipeline on this machine, and reads from TFX's metadata how it ended."""

import msgspec
from tfx import v1 as tfx
from tfx.orchestration.metadata import Metadata

from geoglot.pipeline.folders import read_file
from geoglot.tfx_config.gate import Verdict
from geoglot.tfx_config.pipeline.components import VERDICT_FILE


def run_locally(pipeline: tfx.dsl.Pipeline) -> tuple[Verdict, str | None]:
    """The gate's verdict, and the new version's folder if the model was pushed."""
    tfx.orchestration.LocalDagRunner().run(pipeline)
    with Metadata(pipeline.metadata_connection_config) as metadata:
        blessing, pushed = (
            max(metadata.store.get_artifacts_by_type(kind), key=lambda artifact: artifact.id)
            for kind in ("ModelBlessing", "PushedModel")
        )
    verdict = msgspec.json.decode(read_file(blessing.uri, VERDICT_FILE), type=Verdict)
    return verdict, pushed.custom_properties["pushed_destination"].string_value or None
