"""Front ends turn strings into the integers that a network reads.

They are TensorFlow graph functions, kept outside the Keras model because `fit` under
MirroredStrategy cannot take strings. tf.data runs them in training, and the SavedModel has them
built in.
"""

import pkgutil

from geoglot.models.architecture import Architecture
from geoglot.pipeline.front_ends.base import FrontEnd

_FRONT_ENDS = {
    "ngrams": "ngrams:Ngrams",
    "characters": "characters:Characters",
    "language": "words:Language",
    "words": "words:Words",
    "tokens": "tokens:Tokens",
}


def front_end_of(architecture: Architecture) -> type[FrontEnd]:
    return pkgutil.resolve_name(f"{__name__}.{_FRONT_ENDS[architecture.front_end]}")
