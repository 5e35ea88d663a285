import pytest

from casetag.search import folder
from tests.search.support import Blank, processes


@pytest.fixture
def no_chart(monkeypatch):
    monkeypatch.setattr(folder, "draw_curves", Blank)


@pytest.fixture
def start():
    """Starts a function in a process that does not outlive the test."""
    started = []

    def start(function, *arguments):
        started.append(processes.Process(target=function, args=arguments))
        started[-1].start()
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.join()
