import os
import subprocess
import sys

import pytest

from casetag import forking
from casetag.errors import ModelError

# Each round has a new tagger, so that forks also fall within first imports and the building of sessions.
FORKS_WHILE_THREADS_TAG = """
import gc, os, signal, sys, threading, time, casetag
model = casetag.load(sys.argv[1]).model

def tag_new_words(tagger, done):
    while not done.is_set():
        tagger(" ".join(os.urandom(3).hex() for _ in range(300)))

for _ in range(4):
    tagger, done = casetag.Tagger.from_model(model), threading.Event()
    threads = [threading.Thread(target=tag_new_words, args=(tagger, done), daemon=True) for _ in range(2)]
    for thread in threads:
        thread.start()
    for _ in range(4):
        time.sleep(0.01)
        if not (child := os.fork()):
            signal.alarm(30)
            os._exit(0 if gc.isenabled() and len(tagger("met sarah there").tokens) == 3 else 1)
        assert os.waitpid(child, 0)[1] == 0
    done.set()
    for thread in threads:
        thread.join()
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_a_child_that_is_forked_while_threads_tag_can_tag_and_collects_garbage():
    result = subprocess.run([sys.executable, "-c", FORKS_WHILE_THREADS_TAG, "en"], capture_output=True, timeout=300)
    assert result.returncode == 0, result.stderr


def test_a_child_of_a_process_that_ran_tensorflow_is_told_to_spawn(monkeypatch):
    monkeypatch.setattr(forking, "_tensorflow_process", None)
    forking.claim_tensorflow()
    forking.claim_tensorflow()
    monkeypatch.setattr(forking, "_tensorflow_process", os.getppid())
    with pytest.raises(ModelError, match="spawn"):
        forking.claim_tensorflow()
