"""The server's bounded queue, with a lane for each size of request so that small ones pass large ones."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from casetag import limits
from casetag.errors import LimitError

T = TypeVar("T")

#: What the bodies in one lane may add up to, from the first byte of each until its answer is ready.
LANE_BYTES = 16_000_000
#: A body holds its place while it arrives, so one that stalls must lose it.
UPLOAD_SECONDS = 60


class Lane:
    """The requests of up to `size` bytes, of which `workers` are tagged at once."""

    def __init__(self, size: int, workers: int, retry_seconds: int) -> None:
        self.size, self.retry_seconds = size, retry_seconds
        self.requests: set[int] = set()
        self.turns = anyio.CapacityLimiter(workers)


class Queue:
    """Reads each request, and has it answered in a thread when its turn comes."""

    def __init__(self) -> None:
        self.lanes = Lane(32_000, 4, 1), Lane(250_000, 2, 2), Lane(limits.REQUEST_BYTES, 1, 10)

    def _leave(self, request: Request) -> None:
        for lane in self.lanes:
            lane.requests.discard(id(request))

    def _enter(self, request: Request, size: int) -> Lane:
        self._leave(request)
        lane = next((lane for lane in self.lanes if size <= lane.size), None)
        if lane is None:
            raise LimitError(f"a request may have at most {limits.REQUEST_BYTES:,} bytes; send the text in parts")
        if len(lane.requests) >= LANE_BYTES // lane.size:
            headers = {"Retry-After": str(lane.retry_seconds)}
            raise HTTPException(503, "too many requests of this size are waiting; try again shortly", headers)
        lane.requests.add(id(request))
        return lane

    async def _read(self, request: Request) -> tuple[bytes, Lane]:
        body, lane = bytearray(), self._enter(request, int(request.headers.get("content-length", 0)))
        with anyio.move_on_after(UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                # A chunked request does not say its length, and so changes lane as it grows.
                if len(body) > lane.size:
                    lane = self._enter(request, len(body))
            return bytes(body), lane
        raise HTTPException(408, f"the request did not arrive within {UPLOAD_SECONDS} seconds", {"Connection": "close"})

    async def answer(self, request: Request, respond: Callable[[bytes], T]) -> T:
        """`respond` to the request's body.

        Raises:
            HTTPException: 503 if its lane is full, and 408 if its body stalls.
            LimitError: If it is too large for any lane.
            ClientDisconnect: If its client leaves before its turn.
        """
        try:
            body, lane = await self._read(request)
            # After the body, the only message that can come is that the client has gone.
            with anyio.CancelScope() as waiting:
                gone = asyncio.ensure_future(request.receive())
                gone.add_done_callback(lambda _: waiting.cancel())
                try:
                    return await anyio.to_thread.run_sync(respond, body, limiter=lane.turns)
                finally:
                    gone.cancel()
            raise ClientDisconnect
        finally:
            self._leave(request)
