"""Closes the connections of clients that have gone silent, which uvicorn does only just after an answer."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

#: How long a client has to send a request's headers, or to take some more of its answer.
SILENT_SECONDS = 20.0


class TimedConnection(H11Protocol):
    """uvicorn's HTTP/1.1 protocol, with a time limit for whenever it is the client's turn.

    A stalled body is not handled here: `casetag.serving.queueing` answers it with 408.
    """

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_for_client()

    def on_response_complete(self) -> None:
        self._wait_for_client()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        super().connection_lost(exc)

    def _wait_for_client(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(SILENT_SECONDS, self._check, self.transport.get_write_buffer_size())

    def _check(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_our_turn = self.cycle and not self.cycle.response_complete and not unsent
        if is_our_turn or 0 < unsent != unsent_before:
            self._wait_for_client()
        else:
            # `close` would wait for the client to read what is left.
            self.transport.abort()
