"""Where a short text was written, from the text alone.

    locator = geoglot.load()
    locator.locate("No me habléis")

Importing this package is quick. TensorFlow and Beam load when a name that needs them is first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from geoglot.api import train as train
    from geoglot.beam_jobs.predict import predict_sharded as predict_sharded
    from geoglot.beam_jobs.prepare import prepare as prepare
    from geoglot.earth.sphere import to_degrees as to_degrees
    from geoglot.earth.sphere import to_vectors as to_vectors
    from geoglot.errors import GeoglotError as GeoglotError
    from geoglot.pipeline.evaluation.evaluate import evaluate as evaluate
    from geoglot.pipeline.inference.locator import Locator as Locator
    from geoglot.pipeline.inference.locator import load as load
    from geoglot.pipeline.inference.predict import predict as predict
    from geoglot.posts import ReadOptions as ReadOptions
    from geoglot.prediction import Prediction as Prediction
    from geoglot.tfx_config.serving import export as export

_HOMES = {
    "GeoglotError": "errors",
    "Locator": "pipeline.inference.locator",
    "Prediction": "prediction",
    "ReadOptions": "posts",
    "evaluate": "pipeline.evaluation.evaluate",
    "export": "tfx_config.serving",
    "load": "pipeline.inference.locator",
    "predict": "pipeline.inference.predict",
    "predict_sharded": "beam_jobs.predict",
    "prepare": "beam_jobs.prepare",
    "to_degrees": "earth.sphere",
    "to_vectors": "earth.sphere",
    "train": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'geoglot' has no attribute {name!r}")
    return getattr(importlib.import_module(f"geoglot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
