"""The bodies of TF Serving's predict call (tensorflow.org/tfx/serving/api_rest), without HTTP."""

import base64
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from geoglot.errors import GeoglotError

if TYPE_CHECKING:
    from geoglot.pipeline.inference.locator import Locator

MOST_TEXTS = 10_000


@dataclass(frozen=True)
class PredictRequest:
    """`by_row` is true for `instances`, and false for `inputs`."""

    texts: list[str]
    languages: list[str] | None
    by_row: bool


def predict(locator: "Locator", body: bytes) -> dict[str, Any]:
    """Answers the SavedModel's prediction signatures, with the fields that the model has."""
    signatures = {"serving_default": ["text"]}
    if locator.model.front_end.reads_language:
        signatures["with_language"] = ["text", "language"]
    request = parse(body, signatures)
    predictions = locator.locate_many(request.texts, request.languages)
    names = locator.predictor.field_names
    if request.by_row:
        return {
            "predictions": [{name: getattr(row, name) for name in names} for row in predictions]
        }
    return {"outputs": {name: [getattr(row, name) for row in predictions] for name in names}}


def parse(body: bytes, signatures: dict[str, list[str]]) -> PredictRequest:
    """`signatures` has the names of each one's inputs."""
    try:
        request = msgspec.json.decode(body, type=dict)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise GeoglotError(
            f'the body is not a JSON object ({error}); send {{"instances": ["a text"]}}'
        ) from None
    signature = request.get("signature_name") or "serving_default"
    if not isinstance(signature, str) or signature not in signatures:
        raise GeoglotError(
            f"this server has no such signature_name; use {' or '.join(signatures)}, "
            "or for components and features an exported model"
        )
    if ("instances" in request) == ("inputs" in request):
        raise GeoglotError('the body needs either "instances" or "inputs"; give one of them')

    names, by_row = signatures[signature], "instances" in request
    if by_row:
        rows = [_by_name(row, names) for row in _batch(request["instances"], "instances")]
        columns = [[row[name] for row in rows] for name in names]
    else:
        inputs = _by_name(request["inputs"], names)
        columns = [_batch(inputs[name], name) for name in names]
    if len(set(map(len, columns))) > 1:
        raise GeoglotError("the inputs differ in length; give a language for each text")
    texts, *languages = ([_string(value) for value in column] for column in columns)
    return PredictRequest(texts, languages[0] if languages else None, by_row)


def _batch(values: object, name: str) -> list[object]:
    if not isinstance(values, list) or not values:
        raise GeoglotError(f'"{name}" is not a list with something in it; give one value a text')
    if len(values) > MOST_TEXTS:
        raise GeoglotError(f"{len(values):,} texts are too many; send {MOST_TEXTS:,} at a time")
    return values


def _by_name(value: object, names: list[str]) -> dict[str, object]:
    """A signature's only input may go without its name."""
    named = value if isinstance(value, dict) and "b64" not in value else {names[0]: value}
    if named.keys() != set(names):
        raise GeoglotError(f"the inputs are not the signature's; give just {' and '.join(names)}")
    return named


def _string(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and value.keys() == {"b64"} and isinstance(value["b64"], str):
        try:
            return base64.b64decode(value["b64"], validate=True).decode(errors="replace")
        except ValueError:
            raise GeoglotError('a "b64" value is not Base64; encode it, with padding') from None
    raise GeoglotError('a value is not a string; give each as "..." or {"b64": "..."}')
