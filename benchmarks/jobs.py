"""How much sooner `tag`, `truecase` and `punctuate` finish a large file with `--jobs 2`. It needs two idle cores.

The file is CoNLL-2000's training text, lowercased, a sentence a line, repeated. Each time is the wall-clock time of the
whole command, start-up included. A run at full size writes results/jobs.json.

Usage: python benchmarks/jobs.py [--words 400000] [--repeats 3]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from itertools import accumulate, cycle, takewhile
from pathlib import Path
from statistics import median

from casetag.corpora.registry import load_corpus
from casetag.files import checksum, write_json
from casetag.provenance import environment

RESULTS = Path(__file__).parents[1] / "results" / "jobs.json"
COMMANDS = ("tag", "truecase", "punctuate")
WORDS = 400_000


def write_input(file: Path, words: int) -> None:
    """Write about this many words."""
    sentences = load_corpus("conll2000").train
    totals = takewhile(words.__gt__, accumulate(map(len, cycle(sentences))))
    lines = (" ".join(one.tokens).lower() + "\n" for one, _ in zip(cycle(sentences), totals, strict=False))
    file.write_text("".join(lines), encoding="utf-8")


def run(command: str, file: Path, jobs: int) -> tuple[float, str]:
    """The seconds that a command takes, and the checksum of its output."""
    output = file.with_name("output")
    with output.open("wb") as stream:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "casetag", command, file, "--jobs", str(jobs)], stdout=stream, check=True)
        return time.perf_counter() - start, checksum(output)


def measure(command: str, file: Path, repeats: int) -> dict[str, float]:
    """The median seconds with one job and with two, in alternate runs, and their ratio."""
    runs = [run(command, file, jobs) for _ in range(repeats) for jobs in (1, 2)]
    if len({output for _, output in runs}) > 1:
        raise SystemExit(f"{command} gave other bytes with --jobs 2")
    one, two = (median(seconds for seconds, _ in runs[at::2]) for at in (0, 1))
    return {"one_job": round(one, 2), "two_jobs": round(two, 2), "speed_up": round(one / two, 2)}


def main() -> None:
    """Print the figures, and record those of a full run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=WORDS)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "text.txt")
        write_input(file, arguments.words)
        for command in COMMANDS:
            figures[command] = measure(command, file, arguments.repeats)
            print(command, figures[command], flush=True)
    if arguments.words == WORDS:
        write_json(RESULTS, environment() | {"words": WORDS, "repeats": arguments.repeats, "seconds": figures})


if __name__ == "__main__":
    main()
