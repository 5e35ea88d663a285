"""The queue behind a real server, with a model that answers only when a test lets it."""

import json
import socket
import threading
import time
from contextlib import ExitStack
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
import uvicorn

from casetag.limits import REQUEST_BYTES
from casetag.serving import connections, queueing, server

PLACES = queueing.LANE_BYTES // REQUEST_BYTES


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.fixture
def served(monkeypatch):
    """A text that starts with "slow" is tagged once `go` is set. `seen` has the first word of each that began."""
    queue, go, seen = queueing.Queue(), threading.Event(), []

    def tag(tagger, request):
        seen.append(request["text"].strip())
        assert not seen[-1].startswith("slow") or go.wait(60)
        return {"length": 1 // len(request["text"].strip())}

    def post(text, size=0, *, chunked=False):
        connection = HTTPConnection(*listener.getsockname(), timeout=60)
        stack.callback(connection.close)
        body = json.dumps({"text": text.ljust(size - 12)}).encode()
        connection.request("POST", "/tag", iter([body]) if chunked else body)
        return connection

    def answer(connection):
        with connection.getresponse() as response:
            return response.status, response.getheader("Retry-After"), json.load(response)

    monkeypatch.setattr(server, "Queue", lambda: queue)
    monkeypatch.setattr(server.texts, "tag", tag)
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        app = server.create_app(len, "slow")
        running = uvicorn.Server(uvicorn.Config(app, http=connections.TimedConnection, log_config=None, ws="none"))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, running, "should_exit", True)
        address = listener.getsockname()
        yield SimpleNamespace(post=post, answer=answer, go=go, seen=seen, lanes=queue.lanes, address=address)
        go.set()
    assert not any(lane.requests for lane in queue.lanes)


def fill(served):
    """A full lane of the largest requests, of which the first is being tagged."""
    first = served.post("slow 0", REQUEST_BYTES)
    until(lambda: served.seen)
    others = [served.post(f"slow {number}", REQUEST_BYTES) for number in range(1, PLACES)]
    until(lambda: served.lanes[-1].turns.statistics().tasks_waiting == len(others))
    return [first, *others]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_full_lane_says_when_to_try_again_and_then_takes_requests_again(served, chunked):
    waiting = fill(served)
    status, retry, body = served.answer(served.post("refused", REQUEST_BYTES, chunked=chunked))
    assert (status, retry, list(body)) == (503, "10", ["error"])
    served.go.set()
    assert [served.answer(one)[0] for one in waiting] == [200] * PLACES
    assert served.answer(served.post("again", REQUEST_BYTES, chunked=chunked))[0] == 200
    assert "refused" not in served.seen


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("size", [20, 205_000])
def test_a_smaller_request_passes_the_largest(served, size, chunked):
    fill(served)
    assert served.answer(served.post("small", size, chunked=chunked))[0] == 200
    assert served.seen == ["slow 0", "small"]


def test_a_request_whose_client_has_gone_loses_its_place_and_is_never_tagged(served):
    *leaving, staying = fill(served)
    for connection in leaving:
        connection.close()
    # The one that is being tagged keeps its place and its turn, since its memory is still in use.
    until(lambda: len(served.lanes[-1].requests) == 2)
    assert served.seen == ["slow 0"]
    served.go.set()
    assert served.answer(staying)[0] == 200
    assert served.seen == ["slow 0", f"slow {PLACES - 1}"]


def test_a_body_that_stalls_loses_its_place(served, monkeypatch):
    monkeypatch.setattr(queueing, "UPLOAD_SECONDS", 0.01)
    with socket.create_connection(served.address, timeout=60) as connection:
        connection.sendall(b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert connection.recv(12) == b"HTTP/1.1 408"


@pytest.mark.parametrize("sent", [b"", b"POST /tag HTTP/1.1\r\nHo", b"GET /none HTTP/1.1\r\nHost: a\r\n\r\nGET /"])
def test_a_silent_connection_is_closed_and_one_that_awaits_its_answer_is_not(served, monkeypatch, sent):
    monkeypatch.setattr(connections, "SILENT_SECONDS", 0.3)
    waiting = served.post("slow")
    until(lambda: served.seen)
    with socket.create_connection(served.address, timeout=60) as connection:
        connection.sendall(sent)
        while connection.recv(1000):
            pass
    served.go.set()
    assert served.answer(waiting)[0] == 200


def test_a_failure_of_the_server_is_an_error_in_the_same_form(served):
    status, _, body = served.answer(served.post(""))
    assert (status, list(body)) == (500, ["error"])
