"""TensorFlow Serving's REST API, answered as it would answer with the exported SavedModel."""

import base64
import re
from collections.abc import Sequence
from typing import Any

from starlette.exceptions import HTTPException

from casetag import limits
from casetag.api import inputs
from casetag.api.annotation import label
from casetag.api.tagger import Tagger
from casetag.errors import InputError, LimitError
from casetag.serving.signatures import DEFAULT, INPUTS, SPLITTING, name_outputs

Rows = list[list[Any]]

VERSION = "1"
STATUS = {
    "model_version_status": [
        {"version": VERSION, "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    ]
}
_PATH = re.compile(
    r"/(?P<model>[^/:]+)(/versions/(?P<version>[0-9]+)|/labels/[^/:]+)?"
    r"(?P<call>|/metadata|:predict|:classify|:regress)/?"
)


def parse_call(method: str, path: str) -> tuple[str, str]:
    """The model's name, and the call: "" for the status, "/metadata" or ":predict".

    Args:
        method: The HTTP method.
        path: What follows `/v1/models` in the URL.
    """
    if not (match := _PATH.fullmatch(path)):
        raise InputError("the path must be /v1/models/NAME[/versions/NUMBER|/labels/LABEL][/metadata|:predict]")
    model, version, call = match.group("model", "version", "call")
    allowed = ("POST",) if call.startswith(":") else ("GET", "HEAD")
    if method not in allowed:
        raise HTTPException(405, f"this call takes {allowed[0]}", {"Allow": ", ".join(allowed)})
    if version and version.lstrip("0") != VERSION:
        raise HTTPException(404, f"there is no version {version} of the model {model}, only version {VERSION}")
    if call in (":classify", ":regress"):
        raise InputError(f"a tagger has no {call[1:]} signature; use :predict")
    return model, call


def _tensors(dtypes: dict[str, str], rank: int) -> dict[str, Any]:
    shape = {"dim": [{"size": "-1", "name": ""}] * rank, "unknown_rank": False}
    return {name: {"dtype": dtype, "tensor_shape": shape, "name": f"{name}:0"} for name, dtype in dtypes.items()}


def metadata(tagger: Tagger, model: str) -> dict[str, Any]:
    """The signatures, as the JSON of a `GetModelMetadataResponse`."""
    outputs = name_outputs(tagger.columns, [("DT_STRING", "DT_FLOAT")] * len(tagger.columns))
    signatures = {
        name: {
            "inputs": _tensors({INPUTS[name]: "DT_STRING"}, rank),
            "outputs": _tensors(outputs | more, 2),
            "method_name": "tensorflow/serving/predict",
        }
        for name, rank, more in ((DEFAULT, 2, {}), (SPLITTING, 1, {"tokens": "DT_STRING"}))
    }
    return {
        "model_spec": {"name": model, "signature_name": "", "version": VERSION},
        "metadata": {"signature_def": {"signature_def": signatures}},
    }


def _string(value: object, name: str) -> str:
    if isinstance(value, dict) and value.keys() == {"b64"}:
        try:
            return base64.b64decode(value["b64"], validate=True).decode(errors="replace")
        except (ValueError, TypeError):
            raise InputError("b64 must be a string in Base64") from None
    if not isinstance(value, str):
        hint = "a list of strings for each sentence" if name == INPUTS[DEFAULT] else "one string for each sentence"
        raise InputError(f"{name} must be {hint}")
    return value


def _unnamed(value: object, name: str) -> object:
    """The one input may be given with its name or without."""
    if not isinstance(value, dict) or value.keys() == {"b64"}:
        return value
    if value.keys() != {name}:
        raise InputError(f"this signature has one input, {name}")
    return value[name]


def _input_rows(request: dict[str, Any], name: str) -> list[Any]:
    if ("instances" in request) == ("inputs" in request):
        raise InputError("a request has either instances or inputs")
    rows = request["instances"] if "instances" in request else _unnamed(request["inputs"], name)
    if not isinstance(rows, list):
        raise InputError("the input must be a list with one item for each sentence")
    return [_unnamed(row, name) for row in rows] if "instances" in request else rows


def _tokens(row: object) -> list[str]:
    if not isinstance(row, list):
        raise InputError(f"tokens must be a list for each sentence; for strings, set signature_name to {SPLITTING}")
    return [_string(token, INPUTS[DEFAULT]) for token in row]


def _without_padding(tokens: list[str]) -> list[str]:
    return tokens[: next((at for at in range(len(tokens), 0, -1) if tokens[at - 1]), 0)]


def _padded(rows: Sequence[Sequence[Any]], widths: Sequence[int], padding: object) -> Rows:
    return [[*row, *[padding] * (width - len(row))] for row, width in zip(rows, widths, strict=True)]


def _outputs(tagger: Tagger, batch: list[list[str]], widths: Sequence[int]) -> dict[str, Rows]:
    answers = []
    for found in label(tagger, batch, tagger.outputs(), keep_capitals=True, confidence=True):
        tags = [prediction.labels for prediction in found]
        # A baseline has no probabilities.
        confidence: Rows = [list(one.confidence or (None,) * len(one.labels)) for one in found]
        answers.append((_padded(tags, widths, ""), _padded(confidence, widths, 0.0)))
    return name_outputs(tagger.columns, answers)


def predict(tagger: Tagger, request: dict[str, Any]) -> dict[str, Any]:
    """The response to a request in row form (`instances`) or in column form (`inputs`)."""
    signature = request.get("signature_name", "")
    if signature not in ("", *INPUTS):
        raise InputError(f"signature_name must be {' or '.join(INPUTS)}")
    name = INPUTS[signature or DEFAULT]
    rows = _input_rows(request, name)
    if signature == SPLITTING:
        batch = [_string(row, name).split() for row in rows]
        widths = [max(map(len, batch), default=0)] * len(batch)
    else:
        given = list(map(_tokens, rows))
        batch, widths = list(map(_without_padding, given)), list(map(len, given))
    # One long sentence among many short ones would make a small request's answer huge.
    if sum(widths) > limits.REQUEST_BYTES // 2:
        raise LimitError(f"the padded batch has over {limits.REQUEST_BYTES // 2:,} tokens; send it in parts")
    outputs = _outputs(tagger, inputs.token_lists(batch), widths)
    if signature == SPLITTING:
        outputs["tokens"] = _padded(batch, widths, "")
    if "inputs" in request:
        return {"outputs": outputs}
    return {"predictions": [dict(zip(outputs, row, strict=True)) for row in zip(*outputs.values(), strict=True)]}
