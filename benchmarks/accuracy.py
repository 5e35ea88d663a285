"""The shipped models' scores beside spaCy's large model and the `truecase` package. Writes results/accuracy.json.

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

import typer

from casetag.api.evaluation import without_labels
from casetag.api.tagger import load
from casetag.corpora.registry import load_corpus
from casetag.files import write_json
from casetag.metrics.scores import TASK_COUNTS, total
from casetag.provenance import environment
from casetag.runtime.labels import by_folded
from casetag.text import casing
from casetag.text.sentence import Sentence

RESULTS = Path(__file__).parents[1] / "results" / "accuracy.json"

Batch = list[list[str]]
System = Callable[[Batch], Batch]


class Test(NamedTuple):
    task: str
    corpus: str
    column: str | None = None


TESTS = {
    "Penn tags, EWT": Test("pos", "ud-en-ewt", "xpos"),
    "Universal tags, EWT": Test("pos", "ud-en-ewt", "upos"),
    "Penn tags, Treebank sample": Test("pos", "treebank-sample"),
    "NER, UNER-EWT": Test("ner", "uner-en-ewt"),
    "NER, WikiGold": Test("ner", "wikigold"),
    "NER, WikiNEuRal": Test("ner", "wikineural-en"),
    "truecasing, Wikipedia": Test("truecase", "wiki"),
    "truecasing, EWT": Test("truecase", "ud-en-ewt"),
    "truecasing, CoNLL-2000": Test("truecase", "conll2000"),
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
def peers(python: Path) -> Iterator[tuple[dict[str, str], Callable[[str, Batch], Batch]]]:
    """The peers' versions, and a function that asks them."""
    script = Path(__file__).with_name("accuracy_peers.py")
    with subprocess.Popen([python, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        answers = map(json.loads, process.stdout)

        def ask(task: str, batch: Batch) -> Any:
            print(json.dumps({"task": task, "sentences": batch}), file=process.stdin, flush=True)
            return next(answers)

        yield next(answers), ask


def score(system: System, test: Test, sentences: list[Sentence]) -> dict[str, float]:
    """The task's score in each casing."""
    gold = [sentence.tokens if test.task == "truecase" else sentence.tags for sentence in sentences]
    gold = without_labels(gold, ["MISC"]) if test.task == "ner" else gold
    casings = {"lowercased": casing.fold} if test.task == "truecase" else casing.TEST_CASINGS
    found = {name: system([list(map(change, one.tokens)) for one in sentences]) for name, change in casings.items()}
    return {name: round(total(TASK_COUNTS[test.task](gold, labels)).f1, 2) for name, labels in found.items()}


def main(
    split: Annotated[str, typer.Option(help="dev, to choose by; only test is recorded.")] = "test",
    peer_python: Annotated[Path | None, typer.Option(help="A Python that has the peers.")] = None,
    bert: Annotated[Path | None, typer.Option(help="A truecaser of the bert preset, to score on Wikipedia.")] = None,
) -> None:
    """Score the shipped models."""
    scores = {}
    baseline = most_frequent_form([*load_corpus("wiki").train, *load_corpus("ud-en-ewt").train])
    with ExitStack() as stack:
        versions, ask = stack.enter_context(peers(peer_python)) if peer_python else ({}, None)
        for name, test in TESTS.items():
            sentences = getattr(load_corpus(test.corpus, column=test.column), split)[:MOST_SENTENCES]
            if not sentences:
                continue
            systems: dict[str, System] = {
                f"en-{test.task}": partial(load(f"en-{test.task}").predict, column=test.column)
            }
            if test.task == "truecase":
                systems |= {"en-truecase-char": load("en-truecase-char").predict, "most frequent form": baseline}
            if bert and test.corpus == "wiki":
                systems["bert preset"] = load(bert).predict
            if ask and test.column != "upos":
                systems["truecase" if test.task == "truecase" else "spaCy lg"] = partial(ask, test.task)
            scores[name] = {label: score(system, test, sentences) for label, system in systems.items()}
            for label, figures in scores[name].items():
                print(f"{name:28}{label:20}", *(f"{key} {value:.2f}" for key, value in figures.items()), flush=True)
    if split == "test":
        trained = {"bert_history": load(bert).history} if bert else {}
        write_json(RESULTS, {"scores": scores, "peers": versions, **trained, **environment()})


if __name__ == "__main__":
    typer.run(main)
