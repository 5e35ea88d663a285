"""The chief: keras-tuner's gRPC service in front of the oracle.

keras-tuner's own `start_server` waits for a dead worker for ever, and shares its port with whatever else has it.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from keras_tuner.src import protos
from keras_tuner.src.distribute.oracle_chief import OracleServicer

from casetag.errors import SettingsError
from casetag.search.oracle import DurableOracle

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 5


class Chief(OracleServicer):
    """Hands out trials and takes in results. `port` is where it listens."""

    port: int
    _failure: OSError | None = None

    def EndTrial(self, request: Any, context: Any) -> Any:
        try:
            return super().EndTrial(request, context)
        except OSError as error:
            self._failure = error
            context.abort(grpc.StatusCode.ABORTED, f"it could not save a trial: {error}")

    def wait_until(self, is_done: Callable[[], bool]) -> None:
        """Serve until `is_done`, or until a trial cannot be saved."""
        try:
            while not (self._failure or is_done()):
                time.sleep(_POLL_SECONDS)
        finally:
            # It is also the cause of any worker's error that `is_done` raised.
            if self._failure:
                raise self._failure from None


@contextmanager
def serving(oracle: DurableOracle, host: str, port: int) -> Iterator[Chief]:
    """Listen on this address alone. The port 0 stands for any free one."""
    chief = Chief(oracle)
    with ThreadPoolExecutor(max_workers=1) as one_thread:
        server = grpc.server(one_thread, options=[("grpc.so_reuseport", 0)])
        protos.get_service_grpc().add_OracleServicer_to_server(chief, server)
        try:
            chief.port = server.add_insecure_port(f"{host}:{port}")
        except RuntimeError:
            raise SettingsError(f"cannot listen on {host}:{port}: it is taken, or is not this machine's") from None
        server.start()
        try:
            yield chief
        finally:
            server.stop(_GRACE_SECONDS).wait()
