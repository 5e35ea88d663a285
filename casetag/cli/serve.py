"""`casetag serve`: answer HTTP requests with a model."""

import logging
import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from casetag.errors import SettingsError


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None) or 0
        cause = os.strerror(code) if code > 0 else "no such host"
        raise SettingsError(f"cannot listen on {host}, port {port}: {cause}; choose another --host or --port") from None
    # Connections inherit this. Without it, a kept-alive client waits 40 ms for each answer's body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def serve(
    model: Annotated[str, typer.Argument(metavar="[MODEL]", help="A zoo name or a model folder.")] = "en",
    host: Annotated[str, typer.Option(help="The address to listen on. There is no authentication.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8501,
    entities: Annotated[str, typer.Option(help="names, or all for dates, amounts and more.")] = "names",
) -> None:
    """Serve a model over HTTP, with a page to try it on."""
    import uvicorn

    from casetag.api.tagger import load
    from casetag.serving.connections import TimedConnection
    from casetag.serving.server import create_app

    # What was left unchanged is for the client to hear, in its answer.
    logging.getLogger("casetag.api.restoring").setLevel(logging.ERROR)
    app = create_app(load(model, entities=entities), Path(model).absolute().name)
    with _listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        print(f"serving {model} at http://{address}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        uvicorn.Server(uvicorn.Config(app, http=TimedConnection, log_level="warning")).run([listener])
