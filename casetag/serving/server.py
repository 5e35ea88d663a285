"""The HTTP server: TensorFlow Serving's predict call, a route for raw text, and a page."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Mapping
from http import HTTPMethod
from importlib.resources import files
from itertools import product
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from casetag.api.tagger import Tagger
from casetag.errors import CasetagError, InputError, LimitError
from casetag.serving import rest
from casetag.serving.queueing import Queue

Json = dict[str, Any]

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


def _tag_text(tagger: Tagger, request: Json) -> Json:
    if not isinstance(request.get("text"), str) or not request.keys() <= {"text", "keep_capitals"}:
        raise InputError('the request must be {"text": "..."}, with keep_capitals as its only option')
    if not isinstance(keep_capitals := request.get("keep_capitals", True), bool):
        raise InputError("keep_capitals must be true or false")
    return tagger(request["text"], keep_capitals=keep_capitals).to_json()


def _page_policy(page: str) -> str:
    """Lets the browser run the page's own script and style, and load nothing."""

    def source(element: str) -> str:
        (content,) = re.findall(f"<{element}>(.*?)</{element}>", page, re.DOTALL)
        return f"{element}-src 'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"

    return f"default-src 'none'; connect-src 'self'; img-src data:; {source('script')}; {source('style')}"


async def _check_version(request: Request) -> None:
    rest.check_version(request.path_params.get("version", rest.VERSION))


async def _error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, error.headers)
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
    errors = dict.fromkeys((CasetagError, HTTPException, ClientDisconnect, Exception), _error)
    # FastAPI's own documentation pages load their scripts from the internet.
    app, queue = FastAPI(openapi_url=None, exception_handlers=errors), Queue()
    page = (files("casetag.serving") / "page.html").read_text(encoding="utf-8")
    policy = _page_policy(page)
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
    calls = (":predict", predict, ["POST"]), (":{call}", refuse, list(HTTPMethod)), ("/metadata", metadata, _READING)
    for (ending, endpoint, methods), path in product([*calls, ("", status, _READING)], rest.MODEL_PATHS):
        app.add_api_route(path + ending, endpoint, methods=methods, dependencies=[Depends(_check_version)])

    @app.post("/tag")
    async def tag(request: Request) -> Response:
        return await answer(request, _tag_text)

    @app.api_route("/health", methods=_READING)
    async def health() -> Response:
        return _json({"status": "ok", "model": name, "columns": tagger.columns})

    @app.api_route("/", methods=_READING)
    async def home() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    return app
