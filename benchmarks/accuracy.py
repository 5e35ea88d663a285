"""The shipped models' scores on written text, beside spaCy and the `truecase` package. Writes results/accuracy.json.

Every system gets the same gold tokens, a sentence at a time: as written, lowercased and uppercased. A truecaser
gets them lowercased only. Entities other than PER, LOC and ORG count as O.
"""

import json
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer

from casetag.api.evaluation import without_labels
from casetag.api.tagger import Tagger, load
from casetag.corpora.registry import load_corpus
from casetag.files import write_json
from casetag.metrics.scores import Labels, total
from casetag.provenance import environment
from casetag.tasks import TASKS
from casetag.tasks.truecase import by_folded
from casetag.text import casing
from casetag.text.sentence import Sentence

RESULTS = Path(__file__).parents[1] / "results" / "accuracy.json"

Batch = list[list[str]]
System = Callable[[Batch], Batch]


class Test(NamedTuple):
    task: str
    corpus: str
    #: The shipped models' name for the answers.
    column: str


TESTS = {
    "Penn tags, EWT": Test("pos", "ud-en-ewt", "xpos"),
    "Universal tags, EWT": Test("pos", "ud-en-ewt", "upos"),
    "Penn tags, Treebank sample": Test("pos", "treebank-sample", "xpos"),
    "NER, UNER-EWT": Test("ner", "uner-en-ewt", "ner"),
    "NER, WikiGold": Test("ner", "wikigold", "ner"),
    "NER, WikiNEuRal": Test("ner", "wikineural-en", "ner"),
    "truecasing, Wikipedia": Test("truecase", "wiki", "truecased"),
    "truecasing, EWT": Test("truecase", "ud-en-ewt", "truecased"),
    "truecasing, CoNLL-2000": Test("truecase", "conll2000", "truecased"),
}
#: WikiNEuRal's test set is large, and its first sentences are enough.
MOST_SENTENCES = 2500


def most_frequent_form(train: Iterable[Sentence]) -> System:
    """Each word as it is most often written inside a sentence, and a capital for the first."""
    counts = Counter(word for sentence in train for word in sentence.tokens[1:])
    forms = by_folded(word for word, _ in reversed(counts.most_common()))

    def recase(tokens: list[str]) -> list[str]:
        first, *rest = (forms.get(word, word) for word in tokens)
        return [first if casing.has_capital(first) else casing.title(first), *rest]

    return lambda batch: list(map(recase, batch))


@contextmanager
def peers(python: Path) -> Iterator[tuple[dict[str, str], Callable[[str, str, Any], Any]]]:
    """The peers' versions, and a function that asks them."""
    script = Path(__file__).with_name("accuracy_peers.py")
    with subprocess.Popen([python, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        answers = map(json.loads, process.stdout)

        def ask(size: str, task: str, given: Any) -> Any:
            print(json.dumps([size, task, given]), file=process.stdin, flush=True)
            return next(answers)

        yield next(answers), ask


def _gold(test: Test, sentences: list[Sentence]) -> Labels:
    gold = [sentence.tokens if test.task == "truecase" else sentence.tags for sentence in sentences]
    return without_labels(gold, ["MISC"]) if test.task == "ner" else gold


def score(system: System, test: Test, sentences: list[Sentence]) -> dict[str, float]:
    """The task's score in each casing."""
    casings = {"lowercased": casing.fold} if test.task == "truecase" else casing.TEST_CASINGS
    found = {name: system([list(map(change, one.tokens)) for one in sentences]) for name, change in casings.items()}
    counts = partial(TASKS[test.task].counts, _gold(test, sentences))
    return {name: round(total(counts(labels)).f1, 2) for name, labels in found.items()}


def calibration_error(tagger: Tagger, test: Test, sentences: list[Sentence]) -> float:
    """On lowercased text, the mean gap in points between confidence and accuracy, over ten bins of confidence."""
    batch = [casing.fold_each(sentence.tokens) for sentence in sentences]
    (found,) = tagger.predictions(batch, tagger.outputs([test.column]), confidence=True)
    confidence = np.concatenate([one.confidence or [] for one in found])
    is_right = np.concatenate([one.labels for one in found]) == np.concatenate(_gold(test, sentences))
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - is_right)
    return round(float(100 * np.abs(gaps).sum() / len(confidence)), 2)


def main(
    split: Annotated[str, typer.Option(help="dev, to choose by; only test is recorded.")] = "test",
    model: Annotated[list[str] | None, typer.Option(help="Models to score in place of the shipped ones.")] = None,
    peer_python: Annotated[Path | None, typer.Option(help="A Python that has the peers.")] = None,
) -> None:
    """Score the shipped models."""
    scores, taggers = {}, {name: load(name) for name in model or ("en", "en-large")}
    baseline = most_frequent_form([*load_corpus("wiki").train, *load_corpus("ud-en-ewt").train])
    with ExitStack() as stack:
        versions, ask = stack.enter_context(peers(peer_python)) if peer_python else ({}, None)
        for name, test in TESTS.items():
            corpus = load_corpus(
                test.corpus, column=test.column if (test.task, test.corpus) == ("pos", "ud-en-ewt") else None
            )
            if not (sentences := getattr(corpus, split)[:MOST_SENTENCES]):
                continue
            systems: dict[str, System] = {key: partial(one.predict, column=test.column) for key, one in taggers.items()}
            if test.task == "truecase" and not model:
                systems |= {"en-truecase-char": load("en-truecase-char").predict, "most frequent form": baseline}
            if ask and test.task == "truecase":
                systems["truecase"] = partial(ask, "sm", test.task)
            elif ask and test.column != "upos":
                systems |= {f"spaCy {size}": partial(ask, size, test.task) for size in ("sm", "lg")}
            scores[name] = {label: score(system, test, sentences) for label, system in systems.items()}
            for label, tagger in taggers.items():
                scores[name][label]["calibration error"] = calibration_error(tagger, test, sentences)
            for label, figures in scores[name].items():
                print(f"{name:28}{label:20}", *(f"{key} {value:.2f}" for key, value in figures.items()), flush=True)
    if split == "test" and not model:
        write_json(RESULTS, {"scores": scores, "peers": versions, **environment()})


if __name__ == "__main__":
    typer.run(main)
