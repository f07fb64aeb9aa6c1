"""The architectures by name. Importing this module does not import Keras."""

import dataclasses
import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec

from geoglot.errors import GeoglotError

if TYPE_CHECKING:
    from geoglot.models.architecture import Architecture

ARCHITECTURES = {
    "ngram-mixture": "geoglot.models.ngram_mixture:NgramMixture",
    "unicodecnn-small": "geoglot.models.unicodecnn:Small",
    "unicodecnn-large": "geoglot.models.unicodecnn:Large",
    "unicodecnn-huge": "geoglot.models.unicodecnn:Huge",
    "lang": "geoglot.models.baselines:Lang",
    "lang-bow": "geoglot.models.baselines:LangBow",
    "bilstm-quantile": "geoglot.models.bilstm:BiLSTMQuantile",
}
DEFAULT_ARCHITECTURE = "ngram-mixture"


def configure(name: str, settings: Mapping[str, object]) -> "Architecture":
    """The named architecture with some settings changed. Values may be given as strings."""
    if name not in ARCHITECTURES:
        raise GeoglotError(f"no architecture {name!r}; choose from {', '.join(ARCHITECTURES)}")
    kind = pkgutil.resolve_name(ARCHITECTURES[name])
    known = [field.name for field in dataclasses.fields(kind)]
    for setting in settings:
        if setting not in known:
            raise GeoglotError(f"{name} has no setting {setting!r}; it has {', '.join(known)}")
    for setting, value in settings.items():
        try:
            msgspec.convert({setting: value}, kind, strict=False)
        except msgspec.ValidationError as error:
            expected = str(error).partition(" - at ")[0].replace("`", "")
            raise GeoglotError(f"{setting} cannot be {value!r} in {name}. {expected}.") from None
    return msgspec.convert(dict(settings), kind, strict=False)
