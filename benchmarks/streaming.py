"""Time and peak memory of `casetag train` at one and ten million tokens. Writes results/streaming.json.

Usage: python benchmarks/streaming.py [TOKENS...]     (with other sizes it writes nothing)

The corpus is CoNLL-2000 over and over, so the vocabulary is the same at each size; in new text it would grow, and
take memory as it did. A run is the whole command: reading, holding out a tenth, one epoch, scoring and saving. The
model is small, so that the time is mostly that of streaming.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from casetag.corpora.registry import load_corpus
from casetag.files import write_json
from casetag.provenance import environment
from casetag.text.sentence import Sentence

RESULTS = Path(__file__).parents[1] / "results" / "streaming.json"
SIZES = (1_000_000, 10_000_000)
SETTINGS = {"embeddings": "words,suffixes", "word_size": 16, "affix_size": 4, "encoder": "window", "window": 1}
SETTINGS |= {"decoder": "softmax", "batch_size": 512, "epochs": 1}
ONE_THREAD = dict.fromkeys(("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"), "1")
#: The unit of `ru_maxrss`.
RSS_BYTES = 1 if sys.platform == "darwin" else 1024


def write_repeated(sentences: Sequence[Sentence], tokens: int, file: Path) -> None:
    """Write the sentences again and again, until there are so many tokens."""
    blocks = ("".join(map("{}\t{}\n".format, sentence.tokens, sentence.tags)) for sentence in sentences)
    with file.open("w", encoding="utf-8") as handle:
        for block in cycle(blocks):
            handle.write(f"{block}\n")
            if (tokens := tokens - block.count("\n")) <= 0:
                return


def measure(sentences: Sequence[Sentence], tokens: int) -> dict[str, float]:
    """Train in a process of its own, whose use of the machine the kernel reports."""
    with tempfile.TemporaryDirectory() as folder:
        write_repeated(sentences, tokens, corpus := Path(folder, "train.conll"))
        command = [sys.executable, "-m", "casetag", "train", str(corpus), "--task", "pos", "--out", f"{folder}/model"]
        command += [f"--set={name}={value}" for name, value in SETTINGS.items()]
        start, process = time.perf_counter(), subprocess.Popen(command, env=os.environ | ONE_THREAD)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return {
        "tokens": tokens,
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_megabytes": round(usage.ru_maxrss * RSS_BYTES / 1e6),
    }


def main(*sizes: str) -> None:
    """Measure each size."""
    sentences, runs = load_corpus("conll2000").train, []
    for tokens in [int(size) for size in sizes] or SIZES:
        runs.append(measure(sentences, tokens))
        print(runs[-1])
    if not sizes:
        write_json(RESULTS, {"corpus": "conll2000, repeated", "settings": SETTINGS, "runs": runs, **environment()})


if __name__ == "__main__":
    main(*sys.argv[1:])
