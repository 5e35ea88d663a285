"""The HTTP server: TensorFlow Serving's predict call, a route for raw text, and a page."""

import asyncio
import base64
import hashlib
import json
import re
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from casetag import limits
from casetag.api.tagger import Tagger
from casetag.errors import InputError, LimitError
from casetag.serving import rest

Json = dict[str, Any]

#: Requests that are tagged at once, which bounds memory. The others wait their turn.
_WORKERS = 4
_AVAILABLE = {"version": "1", "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}


async def _read_body(request: Request) -> bytes:
    too_large = LimitError(f"a request may have at most {limits.REQUEST_BYTES:,} bytes; send the text in parts")
    if int(request.headers.get("content-length", 0)) > limits.REQUEST_BYTES:
        raise too_large
    body = bytearray()
    # A chunked request does not say its length.
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise too_large
    return bytes(body)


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


async def _error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 413 if isinstance(error, LimitError) else 400)


def create_app(tagger: Tagger, name: str) -> FastAPI:
    """The ASGI application for one model. `name` is only shown: every model name in a URL reaches this model."""
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(
        openapi_url=None, exception_handlers=dict.fromkeys((InputError, HTTPException, ClientDisconnect), _error)
    )
    page, turns = (files("casetag.serving") / "page.html").read_text(encoding="utf-8"), asyncio.Semaphore(_WORKERS)
    policy = _page_policy(page)
    tagger("Builds the back end now, so that the first client need not wait.")

    async def answer(request: Request, respond: Callable[[Tagger, Json], Json]) -> Response:
        body = await _read_body(request)
        async with turns:
            # ASCII, because a lone surrogate in a request has no UTF-8.
            text = await run_in_threadpool(lambda: json.dumps(respond(tagger, _parse(body)), separators=(",", ":")))
        return Response(text + "\n", media_type="application/json")

    @app.post("/v1/models/{model}:predict")
    @app.post("/v1/models/{model}/versions/{version}:predict")
    @app.post("/v1/models/{model}/labels/{label}:predict")
    async def predict(request: Request) -> Response:
        return await answer(request, rest.predict)

    @app.post("/tag")
    async def tag(request: Request) -> Response:
        return await answer(request, _tag_text)

    @app.get("/v1/models/{model}")
    @app.get("/v1/models/{model}/versions/{version}")
    async def status() -> Json:
        return {"model_version_status": [_AVAILABLE]}

    @app.get("/health")
    async def health() -> Json:
        return {"status": "ok", "model": name, "columns": tagger.columns}

    @app.get("/")
    async def home() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    return app
