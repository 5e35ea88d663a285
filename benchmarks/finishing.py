"""`polish` on a recogniser's words and on verbatim podcasts, beside two other tools. Writes results/finishing.json.

A system is given each recording as one line, lowercased and with no marks. docs/accuracy.md defines the scores.
"""

import csv
import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import typer

from casetag import Tagger, load
from casetag.corpora import speech
from casetag.corpora.download import locate
from casetag.files import write_json
from casetag.metrics.scores import Counts
from casetag.provenance import environment

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "results" / "finishing.json"
PEERS = ("nemo_text_processing", "text2num")
#: NeMo's time grows faster than its input, so the peers get pieces of about this many words.
PIECE = 30
TIMED_RUNS = 7


def texts(corpus: str, split: str, folder: str | None = None) -> list[str]:
    """Each recording's words, broken-off ones too. `folder` has a recogniser's words for the same recordings."""
    recordings = []
    for resource in speech.split_resources(corpus, split):
        chosen = speech.resources(corpus)[f"{corpus}/{folder}/{Path(resource.path).name}"] if folder else resource
        with locate(chosen).open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file, delimiter="|", quoting=csv.QUOTE_NONE)
            recordings.append(" ".join(row["token"].lower() for row in rows))
    return recordings


def bare_words(text: str) -> list[str]:
    """The words in lowercase, without their marks, thousands commas, or tags such as `<unk>`."""
    words = (word.rstrip(",.?!;:") for word in re.sub(r"(?<=\d),(?=\d{3})", "", text.lower()).split())
    return [word for word in words if word and not word.startswith("<")]


def _aligned(references: Sequence[str], outputs: Sequence[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    """Runs of the reference's words with the output's words for them, after whether the two agree."""
    for wanted, given in zip(map(bare_words, references), map(bare_words, outputs), strict=True):
        for kind, start, end, first, after in SequenceMatcher(None, wanted, given, autojunk=False).get_opcodes():
            yield kind == "equal", wanted[start:end], given[first:after]


def numbers_f1(references: Sequence[str], outputs: Sequence[str]) -> float:
    """F1 of the words that hold a digit."""
    right = found = gold = 0
    for agree, *sides in _aligned(references, outputs):
        wanted, given = (sum(any(map(str.isdigit, word)) for word in words) for words in sides)
        right, found, gold = right + agree * given, found + given, gold + wanted
    return round(Counts(right, found, gold).f1, 2)


def differences(references: Sequence[str], outputs: Sequence[str]) -> float:
    """The words that are added, dropped or replaced, in 1,000 of the reference's."""
    runs = list(_aligned(references, outputs))
    changed = sum(max(len(wanted), len(given)) for agree, wanted, given in runs if not agree)
    return round(1000 * changed / sum(len(wanted) for _, wanted, _ in runs), 1)


def _pieces(text: str) -> list[str]:
    """Cut before `the`, so that no number is cut in two."""
    return re.findall(rf"(?:\S+ ){{{PIECE},}}?(?=the )|.+", text)


def ask_peer(python: Path, package: str, calls: Sequence[str], work: Path) -> tuple[str, list[str], float]:
    """A peer's version, its text for each call, and its CPU seconds. Answers that are kept in `work` are used again."""
    command: list[Any] = [python, Path(__file__).with_name("finishing_peers.py"), package]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        version = json.loads(process.stdout.readline())
        work.mkdir(parents=True, exist_ok=True)
        with (work / f"{package}-{version}.jsonl").open("a+", encoding="utf-8") as kept:
            kept.seek(0)
            answers = dict(map(json.loads, kept))
            for piece in (piece for call in calls for piece in _pieces(call) if piece not in answers):
                print(piece, file=process.stdin, flush=True)
                answers[piece] = json.loads(process.stdout.readline())
                print(json.dumps([piece, answers[piece]]), file=kept, flush=True)
    # NeMo writes `12 %`, which is a matter of style and no mistake.
    written = [" ".join(answers[piece][0] for piece in _pieces(call)).replace(" %", "%") for call in calls]
    return version, written, sum(answers[piece][1] for call in calls for piece in _pieces(call))


def _seconds(write: Callable[[str], str], calls: Sequence[str]) -> float:
    start = time.process_time()
    for call in calls:
        write(call)
    return time.process_time() - start


def speeds(tagger: Tagger, calls: Sequence[str]) -> dict[str, float]:
    """The words that `polish` writes in a CPU second, and its share of `punctuate`'s speed. The two take turns."""
    runs = [(_seconds(tagger.punctuate, calls), _seconds(tagger.polish, calls)) for _ in range(TIMED_RUNS)]
    words = sum(len(call.split()) for call in calls)
    return {
        "words a second": round(words / median(polish for _, polish in runs)),
        "share of punctuate's speed": round(median(punctuate / polish for punctuate, polish in runs), 2),
    }


def main(
    split: Annotated[str, typer.Option(help="dev, to choose by; only test is recorded.")] = "test",
    model: Annotated[str, typer.Option(help="The model to polish with; only en is recorded.")] = "en",
    peer_python: Annotated[Path | None, typer.Option(help="A Python that has NeMo's normaliser and text2num.")] = None,
    work: Annotated[Path, typer.Option(help="Where the peers' answers are kept.")] = ROOT / "out" / "finishing",
) -> None:
    """Score the numbers that `polish` writes, its distance from an edited transcript, and its speed."""
    tagger = load(model)
    score = partial(numbers_f1, texts("earnings21", split))
    calls = texts("earnings21", split, "output/rev/kaldi/nlp")
    numbers = {
        model: {"f1": score([tagger.polish(call, keep_fillers=True) for call in calls]), **speeds(tagger, calls)},
        "Amazon Transcribe, on its own words": {"f1": score(texts("earnings21", split, "output/amazon"))},
    }
    versions = {}
    for package in PEERS:
        if peer_python:
            versions[package], written, seconds = ask_peer(peer_python, package, calls, work)
            speed = sum(len(call.split()) for call in calls) / seconds
            numbers[package] = {"f1": score(written), "words a second": round(speed)}
    edited, verbatim = texts("rev16", split), texts("rev16-verbatim", split)
    polished = [tagger.polish(podcast, keep_number_words=True) for podcast in verbatim]
    distances = {"verbatim": differences(edited, verbatim), model: differences(edited, polished)}
    scores = {"numbers": numbers, "differences": distances}
    print(json.dumps(scores, indent=2))
    if split == "test" and model == "en":
        write_json(RESULTS, {"scores": scores, "peers": versions, **environment()})


if __name__ == "__main__":
    typer.run(main)
