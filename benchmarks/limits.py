"""Time and peak memory of reading, tokenising and the commands, at one and ten times a usual size.

Each measurement has a process of its own. Growth is linear if ten times the size takes about ten times as long. The
exit status is 1 if a case grows faster or needs too much memory. A plain run writes results/limits.json.

Usage: python benchmarks/limits.py [--only TEXT] [--scale 1] [--at-limit]
"""

import argparse
import os
import random
import string
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, chain, cycle
from pathlib import Path
from typing import NamedTuple

from casetag.files import write_json
from casetag.limits import LINE_CHARACTERS
from casetag.provenance import environment

RESULTS = Path(__file__).parents[1] / "results" / "limits.json"
#: In characters, at 150 words a minute.
AN_HOUR_OF_SPEECH = 50_000
_VOCABULARY = 30_000
_SPOKEN = (
    "so thank you everyone for joining us today and as sarah mentioned our revenue in europe grew about twelve percent "
    "last quarter which is really because customers keep coming back do you think that will continue through march"
)


def _sentences() -> Iterator[list[str]]:
    """Made-up words that are as unevenly frequent as real ones, which is what the caches feel."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 8))) for _ in range(_VOCABULARY)]
    odds = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
    while True:
        yield chance.choices(words, cum_weights=odds, k=chance.randint(5, 30))


def _speech() -> Iterator[str]:
    """Real words, since a transformer cuts made-up ones into many pieces, and one in ten made up."""
    spoken = cycle(_SPOKEN.split())
    for at, made_up in enumerate(chain.from_iterable(_sentences())):
        yield f"{next(spoken) if at % 10 else made_up} "


#: Each kind of input, as endless pieces.
INPUTS: dict[str, Callable[[], Iterator[str]]] = {
    "columns": lambda: ("".join(f"{word}\tNN\n" for word in words) + "\n" for words in _sentences()),
    "lines": lambda: (" ".join(words) + ".\n" for words in _sentences()),
    "one line": lambda: (" ".join(words) + ". " for words in _sentences()),
    "speech in one line": _speech,
    "one token": lambda: cycle(["abcdefghij"]),
    "one letter's accents": lambda: chain("e", cycle(["\u0301\u0316"])),
    "one mark repeated": lambda: cycle(["!" * 10]),
    "mixed punctuation": lambda: cycle(["(.\"',)-:/"]),
    "spaced stops": lambda: cycle([". ! ? ... "]),
    "markup": lambda: cycle(["<p>maria: <b>at&amp;t</b> [noise] <a <!-- "]),
}
_READ = "from casetag.corpora.reading import iter_read; sum(map(len, iter_read(file, labelled=False)))"
_TOKENISE = "from casetag.text.tokenizer import Tokenizer; sum(map(len, Tokenizer().iter_sentences(text)))"
_PROGRAMS = {"read": _READ, "tokenise": f"text = open(file, encoding='utf-8').read(); {_TOKENISE}"}


class Case(NamedTuple):
    """A job, which is a command or one of `_PROGRAMS`, its input at the usual size, and the most memory it may take."""

    job: str
    input: str
    characters: int = 30_000
    model: str = "en"
    megabytes: int = 500


_RAW = [name for name in INPUTS if name not in ("columns", "speech in one line")]
_WORST = ("one letter's accents", "mixed punctuation")
CASES = [
    *(Case("read", kind, 1_000_000) for kind in ("columns", "lines")),
    *(Case("tokenise", kind, 100_000) for kind in _RAW),
    *(Case("tag", kind) for kind in _RAW),
    *(Case(job, kind) for job in ("truecase", "punctuate") for kind in _WORST),
    Case("punctuate", "speech in one line", AN_HOUR_OF_SPEECH, "en", 400),
    Case("punctuate", "speech in one line", AN_HOUR_OF_SPEECH, "en-large", 600),
]


def _write_input(kind: str, characters: int, file: Path) -> None:
    with file.open("w", encoding="utf-8") as stream:
        for piece in INPUTS[kind]():
            characters -= len(piece)
            if characters < 0:
                return
            stream.write(piece)


def _run(job: str, kind: str, characters: int, model: str) -> tuple[float, int]:
    """A new process's CPU seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "input")
        _write_input(kind, characters, file)
        if job in _PROGRAMS:
            command = [sys.executable, "-c", f"file = {str(file)!r}; {_PROGRAMS[job]}"]
        else:
            command = [sys.executable, "-m", "casetag", job, str(file), "--model", model, "--input", "text"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{job} failed on {kind} of {characters:,} characters")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


@cache
def _start_up(job: str, model: str) -> float:
    return min(_run(job, "lines", 300, model)[0] for _ in range(2))


def measure(case: Case, characters: int) -> dict[str, float]:
    """CPU seconds, less those of the same job on a few short lines, and the whole process's peak memory."""
    seconds, peak = _run(case.job, case.input, characters, case.model)
    seconds = max(seconds - _start_up(case.job, case.model), 0)
    return {"characters": characters, "seconds": round(seconds, 2), "peak_megabytes": peak}


def holds(case: Case, small: dict[str, float], large: dict[str, float]) -> bool:
    """Whether memory is within bounds and time grows linearly. Less than a fifth of a second is mostly noise."""
    linear = max(small["seconds"], 0.2) * large["characters"] / small["characters"]
    return large["peak_megabytes"] < case.megabytes and large["seconds"] < 3 * linear


def main() -> None:
    """Measure every case, and print a row for each."""
    parser = argparse.ArgumentParser(description="Time and peak memory at one and ten times a usual size.")
    parser.add_argument("--only", default="", help="run the cases whose job, model or input has this text")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--at-limit", action="store_true", help="mixed punctuation as long as a line may be; slow")
    options = parser.parse_args()
    rows = []
    for case in CASES:
        name = f"{case.job} {case.model} {case.input}"
        if options.only not in name or (options.at_limit and case.input != "mixed punctuation"):
            continue
        size = int(case.characters * options.scale)
        usual, large = (measure(case, n) for n in (size, LINE_CHARACTERS if options.at_limit else 10 * size))
        row = {"job": case.job, "model": case.model, "input": case.input, "usual": usual, "tenfold": large}
        rows.append({**row, "holds": holds(case, usual, large)})
        cells = (
            f"{one['characters']:>10,} {one['seconds']:6.2f} s {one['peak_megabytes']:4} MB" for one in (usual, large)
        )
        print(f"{name:40}", *cells, "" if rows[-1]["holds"] else "TOO MUCH", sep="  ", flush=True)
    if options == parser.parse_args([]):
        write_json(RESULTS, {"cases": rows, **environment()})
    sys.exit(not all(row["holds"] for row in rows))


if __name__ == "__main__":
    main()
