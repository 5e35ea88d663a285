"""TensorFlow Serving's REST API, answered as it would answer with the exported SavedModel."""

import base64
from collections import Counter
from collections.abc import Sequence
from typing import Any

from starlette.exceptions import HTTPException

from casetag import limits
from casetag.api import inputs
from casetag.api.raw_text import rewrite_all
from casetag.api.tagger import Tagger
from casetag.errors import InputError, LimitError
from casetag.serving.signatures import DEFAULT, SENTENCES, SPLITTING, TEXT, TOKENS, Signature, signatures
from casetag.serving.texts import foreign_notice

Rows = list[list[Any]]

VERSION = "1"
STATUS = {
    "model_version_status": [
        {"version": VERSION, "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    ]
}
#: The three ways to name a model, each of which a call may follow.
MODEL_PATHS = "/v1/models/{model}", "/v1/models/{model}/versions/{version}", "/v1/models/{model}/labels/{label}"


def check_version(version: str) -> None:
    """Refuse any version but the one that is served."""
    if not (version.isascii() and version.isdecimal()):
        raise InputError(f"a version is a number, such as {VERSION}")
    if version.lstrip("0") != VERSION:
        raise HTTPException(404, f"there is no version {version} of this model, only version {VERSION}")


def refusal(call: str) -> Exception:
    """The error for anything after a colon but a POST to `:predict`."""
    if call == "predict":
        return HTTPException(405, "this call takes POST", {"Allow": "POST"})
    return InputError(f"a tagger has no {call} signature; use :predict")


def _tensors(dtypes: dict[str, str], rank: int) -> dict[str, Any]:
    shape = {"dim": [{"size": "-1", "name": ""}] * rank, "unknown_rank": False}
    return {name: {"dtype": dtype, "tensor_shape": shape, "name": f"{name}:0"} for name, dtype in dtypes.items()}


def metadata(tagger: Tagger, model: str) -> dict[str, Any]:
    """The signatures, as the JSON of a `GetModelMetadataResponse`."""
    dtypes = {output.column: ("DT_STRING", "DT_FLOAT") for output in tagger.model.outputs}
    definitions = {
        name: {
            "inputs": _tensors({signature.input: "DT_STRING"}, 2 if signature.input == TOKENS else 1),
            "outputs": _tensors({TEXT: "DT_STRING"}, 1)
            if signature.input == TEXT
            else _tensors(signature.name_outputs(dtypes, "DT_STRING"), 2),
            "method_name": "tensorflow/serving/predict",
        }
        for name, signature in signatures(tagger).items()
    }
    return {
        "model_spec": {"name": model, "signature_name": "", "version": VERSION},
        "metadata": {"signature_def": {"signature_def": definitions}},
    }


def _string(value: object, name: str) -> str:
    if isinstance(value, dict) and value.keys() == {"b64"}:
        try:
            return base64.b64decode(value["b64"], validate=True).decode(errors="replace")
        except (ValueError, TypeError):
            raise InputError("b64 must be a string in Base64") from None
    if not isinstance(value, str):
        hint = "a list of strings for each sentence" if name == TOKENS else "one string for each sentence"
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
    return [_string(token, TOKENS) for token in row]


def _without_padding(tokens: list[str]) -> list[str]:
    return tokens[: next((at for at in range(len(tokens), 0, -1) if tokens[at - 1]), 0)]


def _padded(rows: Sequence[Sequence[Any]], widths: Sequence[int], padding: object) -> Rows:
    return [[*row, *[padding] * (width - len(row))] for row, width in zip(rows, widths, strict=True)]


def _outputs(tagger: Tagger, signature: Signature, batch: list[list[str]], widths: Sequence[int]) -> dict[str, Rows]:
    answers = {}
    by_column = tagger.pipeline(columns=signature.columns, confidence=True).label(batch)
    for column, found in zip(signature.columns, by_column, strict=True):
        tags = [prediction.labels for prediction in found]
        # A baseline has no probabilities.
        confidence: Rows = [list(one.confidence or (None,) * len(one.labels)) for one in found]
        answers[column] = _padded(tags, widths, ""), _padded(confidence, widths, 0.0)
    return signature.name_outputs(answers, _padded(batch, widths, ""))


def _punctuated(tagger: Tagger, texts: Sequence[str]) -> tuple[list[str], Counter[str]]:
    """The texts made readable, and how many in each other language were left as they were."""
    foreign = Counter[str]()
    return rewrite_all(tagger.pipeline(tags=False, punctuate=True, skip_foreign=True), texts, None, foreign), foreign


def predict(tagger: Tagger, request: dict[str, Any]) -> dict[str, Any]:
    """The response to a request in row form (`instances`) or in column form (`inputs`)."""
    name, known = request.get("signature_name", ""), signatures(tagger)
    if name not in ("", *known):
        raise InputError(f"signature_name must be {' or '.join(known)}")
    signature = known[name or DEFAULT]
    rows = _input_rows(request, signature.input)
    if signature.input == TEXT:
        texts, foreign = _punctuated(tagger, [_string(row, TEXT) for row in rows])
        # TensorFlow Serving leaves out the name of an only output.
        return {"outputs" if "inputs" in request else "predictions": texts} | foreign_notice(foreign)
    if signature.input == SENTENCES:
        batch = [_string(row, SENTENCES).split() for row in rows]
        widths = [max(map(len, batch), default=0)] * len(batch)
    else:
        given = list(map(_tokens, rows))
        batch, widths = list(map(_without_padding, given)), list(map(len, given))
    # One long sentence among many short ones would make a small request's answer huge.
    if sum(widths) > limits.REQUEST_BYTES // 2:
        raise LimitError(f"the padded batch has over {limits.REQUEST_BYTES // 2:,} tokens; send it in parts")
    outputs = _outputs(tagger, signature, inputs.token_lists(batch), widths)
    if "inputs" in request:
        return {"outputs": outputs}
    return {"predictions": [dict(zip(outputs, row, strict=True)) for row in zip(*outputs.values(), strict=True)]}
