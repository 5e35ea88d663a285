"""Tagging speed, start-up and memory beside spaCy's small model and NLTK. Writes results/tagging-speed.json.

The text is the first 100,000 tokens of EWT's training set, with no sentence twice: as gold tokens for the POS taggers,
and as raw text, written and lowercased, for `en`, `en-large` and spaCy's tagger and NER; and lowercased with no
marks, for `punctuate`, which gets each batch as one line. spaCy loads only those components.
Each system runs in a fresh process on one thread, so its caches start cold. It answers one sentence, which ends its
start-up, and then the rest in batches of 256, with every tag read back into Python. Speed is in CPU time, start-up in
both wall and CPU time, and memory is the process's peak resident size (Linux only). A shared machine's speed drifts
from second to second, so the systems take turns at each batch, in a shuffled order. Speed is that of all the rounds
together, and each other figure is the best round's.
"""

import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from math import ceil
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import typer
from tagging_worker import BATCH_SENTENCES

from casetag.corpora.registry import load_corpus
from casetag.files import write_json
from casetag.provenance import environment
from casetag.text.marks import is_mark

RESULTS = Path(__file__).parents[1] / "results" / "tagging-speed.json"
WORKER = Path(__file__).with_name("tagging_worker.py")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"), "1")
SPACY = "en_core_web_sm"

Figures = dict[str, Any]


class System(NamedTuple):
    python: str
    worker: str
    model: str
    #: A folder that holds another version of casetag.
    path: str = ""


def unrepeated_text(tokens: int) -> dict[str, list[str]]:
    """The tokens of each raw sentence."""
    found: dict[str, list[str]] = {}
    for sentence in load_corpus("ud-en-ewt").train:
        text = next(line.removeprefix("# text = ") for line in sentence.source_lines if line.startswith("# text = "))
        if tokens > 0 and text not in found:
            found[text] = sentence.tokens
            tokens -= len(sentence)
    return found


def line_of(process: subprocess.Popen[str]) -> str:
    """What a worker says next."""
    assert process.stdout is not None
    return process.stdout.readline() or sys.exit(f"{process.args!r} failed")


def one_round(systems: dict[str, System], file: Path, batches: int) -> dict[str, Figures]:
    """What a fresh process of each system reports."""
    processes, waited = {}, {}
    with ExitStack() as stack:
        for name, system in systems.items():
            command, start = [system.python, str(WORKER), system.worker, system.model, str(file)], time.perf_counter()
            variables = os.environ | ONE_THREAD | {"PYTHONPATH": system.path}
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables, text=True)
            processes[name] = stack.enter_context(process)
            line_of(process)
            waited[name] = time.perf_counter() - start
        for _ in range(batches):
            for process in random.sample(list(processes.values()), len(processes)):
                print(file=process.stdin, flush=True)
                line_of(process)
        return {name: json.loads(line_of(process)) | {"waited": waited[name]} for name, process in processes.items()}


def summary(reports: Sequence[Figures], tokens: int) -> Figures:
    """One system's figures over its rounds."""
    seconds = [report["tagging_cpu"] for report in reports]
    return {
        "version": reports[0]["version"],
        "tokens_per_second": round(tokens / fmean(seconds)),
        "tokens_per_second_by_round": [round(tokens / one) for one in seconds],
        "first_answer_seconds": round(min(report["waited"] for report in reports), 3),
        "first_answer_cpu_seconds": round(min(report["start_cpu"] for report in reports), 3),
        "peak_megabytes": round(min(report["peak_kib"] for report in reports) * 1024 / 1e6),
    }


def compare(systems: dict[str, System], sentences: Sequence[object], tokens: int, rounds: int) -> Figures:
    """Each system's figures, and each speed over spaCy's best. The first sentence is not among the `tokens`."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "sentences.jsonl")
        file.write_text("".join(json.dumps(sentence) + "\n" for sentence in sentences))
        runs = [one_round(systems, file, ceil((len(sentences) - 1) / BATCH_SENTENCES)) for _ in range(rounds)]
    found = {name: summary([run[name] for run in runs], tokens) for name in systems}
    spacy = max(one["tokens_per_second"] for name, one in found.items() if name.startswith("spacy"))
    return {name: one | {"times_spacy": round(one["tokens_per_second"] / spacy, 2)} for name, one in found.items()}


def main(
    peer_python: Annotated[str, typer.Option(envvar="CASETAG_PEER_PYTHON", help="Has spaCy, NLTK and their data.")],
    tokens: int = 100_000,
    rounds: int = 3,
    pos_model: str = "en-pos",
    model: str = "en",
    large_model: str = "en-large",
    release: Annotated[str, typer.Option(help="A folder with the last release, to time its `en` too.")] = "",
    out: Path = RESULTS,
) -> None:
    """Measure, print and record."""
    text = unrepeated_text(tokens)
    batch = list(text.values())
    timed = [token for sentence in batch[1:] for token in sentence]
    taggers = {
        "casetag": System(sys.executable, "casetag_tokens", pos_model),
        "spacy": System(peer_python, "spacy_tokens", SPACY),
        "nltk": System(peer_python, "nltk_tokens", "averaged_perceptron_tagger"),
    }
    spacy = {
        "spacy": System(peer_python, "spacy_text", SPACY),
        "spacy_numpy": System(peer_python, "spacy_numpy_text", SPACY),
    }

    def ours(worker: str) -> dict[str, System]:
        last = {"release": System(sys.executable, worker, "en", release)} if release else {}
        return {"casetag": System(sys.executable, worker, model), **last}

    large = {"large": System(sys.executable, "casetag_text", large_model)}
    lowercased = compare(ours("casetag_text") | large | spacy, [line.lower() for line in text], len(timed), rounds)
    # Which of spaCy's two kinds of matrix product is quicker depends on the processor.
    quicker = max(spacy, key=lambda name: lowercased[name]["tokens_per_second"])
    peer = {quicker: spacy[quicker]}
    unmarked = [re.sub(r"[,.?!;:]+(?!\S)", "", line.lower()) for line in text]
    results = {
        "environment": environment(),
        "text": {"sentences": len(batch) - 1, "tokens": len(timed), "distinct_tokens": len(set(timed))},
        "models": {"pos": pos_model, "raw_text": model, "large": large_model, "spacy": SPACY},
        "rounds": rounds,
        "pos": compare(taggers, batch, len(timed), rounds),
        "raw_text": compare(ours("casetag_text") | peer, list(text), len(timed), rounds),
        "raw_text_lowercased": lowercased,
        "punctuate": compare(ours("casetag_marks") | peer, unmarked, sum(not is_mark(one) for one in timed), rounds),
    }
    print(json.dumps(results, indent=1))
    write_json(out, results)


if __name__ == "__main__":
    typer.run(main)
