"""A process of `--workers`. Its job comes on standard input, and a user's error goes back on standard output."""

import os
import pickle
import sys
import threading

from casetag.errors import CasetagError
from casetag.search.job import Job


def _exit_with_parent() -> None:
    # The pipe closes however the parent ends, SIGKILL included.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    try:
        job = Job.receive(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        sys.exit(1)  # The parent ended while it was sending.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as to_parent:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        try:
            from casetag.search.tuner import work_for_chief

            work_for_chief(job)
        except (CasetagError, OSError) as error:
            pickle.dump(error, to_parent)
            sys.exit(1)


if __name__ == "__main__":
    main()
