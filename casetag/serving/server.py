"""The HTTP server: TensorFlow Serving's predict call, routes for raw text and transcripts, and a page."""

import json
from collections.abc import Callable, Mapping
from http import HTTPMethod
from itertools import product
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from casetag import limits
from casetag.api.tagger import Tagger
from casetag.errors import CasetagError, InputError, LimitError
from casetag.serving import rest, texts
from casetag.serving.page import page_and_policy
from casetag.serving.queueing import Queue
from casetag.serving.texts import Json
from casetag.transcripts.fields import FieldError

_READING = ["GET", "HEAD"]


def _json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # ASCII, because a lone surrogate in a request has no UTF-8.
    return Response(json.dumps(value, separators=(",", ":")) + "\n", status, headers, "application/json")


def _parse(body: bytes) -> Json:
    """Whatever the content type, since `curl -d` calls everything a form."""
    try:
        request = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the request is not JSON in UTF-8: {error}") from None
    if not isinstance(request, dict):
        raise InputError("the request must be a JSON object")
    return request


async def _check_version(request: Request) -> None:
    rest.check_version(request.path_params.get("version", rest.VERSION))


async def _error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, FieldError):
        return _json({"error": str(error), "fields": error.fields}, 400)
    if isinstance(error, CasetagError | ClientDisconnect):
        return _json({"error": str(error)}, 413 if isinstance(error, LimitError) else 400)
    return _json({"error": "the server failed; its log has the cause"}, 500)


def create_app(tagger: Tagger, name: str) -> FastAPI:
    """The ASGI application for one model.

    Args:
        tagger: Any trained model.
        name: What `/health` and the page call it. Every model name in a URL reaches this model.

    Example:
        >>> uvicorn.run(create_app(casetag.load("en"), "en"), port=8501)
    """
    errors: dict[Any, Any] = dict.fromkeys((CasetagError, HTTPException, ClientDisconnect, Exception), _error)
    # FastAPI's own documentation pages load their scripts from the internet.
    app, queue = FastAPI(openapi_url=None, exception_handlers=errors), Queue()
    page, policy = page_and_policy()
    tagger("Builds the back end now, so that the first client need not wait.")

    async def answer(request: Request, respond: Callable[[Tagger, Json], Json]) -> Response:
        return await queue.answer(request, lambda body: _json(respond(tagger, _parse(body))))

    async def predict(request: Request) -> Response:
        return await answer(request, rest.predict)

    async def refuse(call: str) -> Response:
        raise rest.refusal(call)

    async def metadata(model: str) -> Response:
        return _json(rest.metadata(tagger, model))

    async def status() -> Response:
        return _json(rest.STATUS)

    # In this order, since the status route would take `NAME:predict` for a name.
    calls: list[tuple[str, Callable[..., Any], list[str]]] = [
        (":predict", predict, ["POST"]),
        (":{call}", refuse, list(HTTPMethod)),
        ("/metadata", metadata, _READING),
        ("", status, _READING),
    ]
    for (ending, endpoint, methods), path in product(calls, rest.MODEL_PATHS):
        app.add_api_route(path + ending, endpoint, methods=methods, dependencies=[Depends(_check_version)])

    @app.post("/tag")
    async def tag(request: Request) -> Response:
        return await answer(request, texts.tag)

    @app.post("/restore")
    async def restore(request: Request) -> Response:
        return await answer(request, texts.restore)

    @app.post("/restore/file")
    async def restore_file(request: Request) -> Response:
        def respond(body: bytes) -> Response:
            return _json(texts.restore(tagger, texts.file_request(request.query_params, body)))

        return await queue.answer(request, respond)

    @app.api_route("/health", methods=_READING)
    async def health() -> Response:
        can = {"can_punctuate": tagger.can_punctuate, "has_further_entities": bool(tagger.model.further_entities)}
        about = {"model": name, "columns": tagger.columns, **can, "max_request_bytes": limits.REQUEST_BYTES}
        return _json({"status": "ok", **about})

    @app.api_route("/", methods=_READING)
    async def home() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    return app
