"""Time and peak memory of reading, tokenising and tagging, at one and ten times a usual size.

Each measurement has a process of its own. Growth is linear if ten times the size takes about ten times as long.
A run at full size with the default model writes results/limits.json.

Usage: python benchmarks/limits.py [--model en] [--scale 1]
"""

import argparse
import os
import random
import resource
import string
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from itertools import accumulate, cycle
from pathlib import Path

from casetag.files import write_json
from casetag.provenance import environment

RESULTS = Path(__file__).parents[1] / "results" / "limits.json"
#: The usual size of each job's input, in characters.
USUAL = {"read": 1_000_000, "tokenise": 100_000, "tag": 30_000, "truecase": 30_000}
_VOCABULARY = 30_000


def _sentences() -> Iterator[list[str]]:
    """Made-up words that are as unevenly frequent as real ones, which is what the caches feel."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 8))) for _ in range(_VOCABULARY)]
    odds = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
    while True:
        yield chance.choices(words, cum_weights=odds, k=chance.randint(5, 30))


#: Each kind of input, as endless pieces.
INPUTS: dict[str, Callable[[], Iterator[str]]] = {
    "columns": lambda: ("".join(f"{word}\tNN\n" for word in words) + "\n" for words in _sentences()),
    "lines": lambda: (" ".join(words) + ".\n" for words in _sentences()),
    "one line": lambda: (" ".join(words) + ". " for words in _sentences()),
    "one line with no stops": lambda: (" ".join(words) + " " for words in _sentences()),
    "one token": lambda: cycle(["abcdefghij"]),
    "one mark repeated": lambda: cycle(["!" * 10]),
    "mixed punctuation": lambda: cycle(["(.\"',)-:/"]),
    "spaced stops": lambda: cycle([". ! ? ... "]),
}
_RAW = [name for name in INPUTS if name != "columns"]
CASES = {"read": ["columns", "lines"], "tokenise": _RAW, "tag": _RAW, "truecase": ["lines", "one line"]}


def _write_input(kind: str, characters: int, file: Path) -> None:
    with file.open("w") as stream:
        for piece in INPUTS[kind]():
            characters -= len(piece)
            if characters < 0:
                return
            stream.write(piece)


def _work(job: str, file: Path, model: str) -> None:
    if job == "read":
        from casetag.corpora.reading import iter_read

        sum(map(len, iter_read(file, labelled=False)))
    elif job == "tokenise":
        from casetag.text.tokenizer import EnglishTokenizer

        EnglishTokenizer().sentences(file.read_text())
    else:
        from casetag.cli.tag import tag
        from casetag.cli.truecase import truecase

        with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
            (tag if job == "tag" else truecase)(str(file), model, input_format="text")


def measure(job: str, kind: str, characters: int, model: str) -> dict[str, float]:
    """CPU seconds, less those of the same job on one short line, and the whole process's peak memory."""

    def seconds(file: Path) -> float:
        start = time.process_time()
        _work(job, file, model)
        return time.process_time() - start

    with tempfile.TemporaryDirectory() as folder:
        short, full = Path(folder, "short"), Path(folder, "full")
        short.write_text("it's a dog.\n")
        _write_input(kind, characters, full)
        seconds(short)
        start_up = seconds(short)
        taken = seconds(full) - start_up
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return {"characters": characters, "seconds": round(max(taken, 0), 3), "peak_megabytes": round(peak)}


def main() -> None:
    """Measure every case, and print a row for each."""
    parser = argparse.ArgumentParser(description="Time and peak memory at one and ten times a usual size.")
    parser.add_argument("--model", default="en", help="a model that tags and truecases")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    options = parser.parse_args()
    rows = []
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for job, kinds in CASES.items():
            for kind in kinds:
                size = int(USUAL[job] * options.scale)
                usual, tenfold = (fresh.submit(measure, job, kind, n * size, options.model).result() for n in (1, 10))
                rows.append({"job": job, "input": kind, "usual": usual, "tenfold": tenfold})
                cells = (f"{one['seconds']:7.3f} s {one['peak_megabytes']:4} MB" for one in (usual, tenfold))
                print(f"{job:9}{kind:23}{size:>10,} characters:", *cells, sep="  ", flush=True)
    if (options.model, options.scale) == ("en", 1):
        write_json(RESULTS, {"model": options.model, "cases": rows, **environment()})


if __name__ == "__main__":
    main()
