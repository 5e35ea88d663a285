"""The shipped models on speech and other run-on text. Writes results/speech.json.

A model is given each call, podcast or file of talks as one line, lowercased and with no marks, through the calls that
a user makes. docs/accuracy.md defines the scores.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

import typer
from accuracy import peers

from casetag import Tagger, load
from casetag.corpora import speech
from casetag.corpora.download import locate
from casetag.corpora.registry import load_corpus
from casetag.corpora.speech import Word
from casetag.files import write_json
from casetag.metrics.scores import Counts, capital_counts, total
from casetag.provenance import environment
from casetag.tasks import TASKS
from casetag.text import casing, marks, spans

RESULTS = Path(__file__).parents[1] / "results" / "speech.json"
RECORDINGS = {"calls": "earnings21", "podcasts": "rev16", "TED": "iwslt"}
RECOGNISERS = ("amazon", "speechmatics")
NAMES = ("PER", "ORG", "LOC")
TYPES = (*NAMES, "DATE", "MONEY", "PERCENT")

#: Each entity of a text: its type, and where it starts and ends.
Finder = Callable[[str], Iterable[Sequence[Any]]]


def _heard(words: Iterable[Word]) -> list[str]:
    return [casing.lower("".join(word.text.split())) for word in words]


def restored(tagger: Tagger, words: Sequence[Word]) -> list[Word]:
    """The words with the capitals and marks that the model gives them."""
    heard = _heard(words)
    written = zip(heard, tagger.punctuate(" ".join(heard)).split(" "), strict=True)
    return [Word(text[: len(bare)], marks.mark_label(text[len(bare) :])) for bare, text in written]


def writing_scores(gold: Sequence[Word], found: Sequence[Word]) -> dict[str, float]:
    """F1 of the marks, of the sentence ends and, if the reference has any, of the capitals."""
    figures = TASKS["punctuate"].figures([[word.mark for word in gold]], [[word.mark for word in found]])
    capitals = total(capital_counts([[word.text for word in gold]], [[word.text for word in found]]))
    scores = {"marks": figures["f1"], "ends": figures["ends_f1"]} | ({"capitals": capitals.f1} if capitals.gold else {})
    return {name: round(score, 2) for name, score in scores.items()}


def beside_recogniser(recogniser: str, taggers: dict[str, Tagger]) -> dict[str, dict[str, float]]:
    """A recogniser's own punctuation and each model's, on the words of the Eval-10 calls that it heard right."""
    gold: list[Word] = []
    found: dict[str, list[Word]] = {name: [] for name in ("its own", *taggers)}
    for resource in speech.split_resources("earnings21", "test"):
        output = speech.resources("earnings21")[f"earnings21/output/{recogniser}/{Path(resource.path).name}"]
        said, own = speech.read_nlp(locate(resource)), speech.read_nlp(locate(output))
        blocks = SequenceMatcher(None, _heard(said), _heard(own), autojunk=False).get_matching_blocks()
        gold += [word for start, _, size in blocks for word in said[start : start + size]]
        for name, words in ({"its own": own} | {name: restored(one, own) for name, one in taggers.items()}).items():
            found[name] += [word for _, start, size in blocks for word in words[start : start + size]]
    return {name: writing_scores(gold, words) for name, words in found.items()}


def _entities(tagger: Tagger, text: str) -> Iterator[tuple[str, int, int]]:
    return ((entity.label, entity.start, entity.end) for entity in tagger(text).entities)


def entity_word_scores(find: Finder, calls: Iterable[Sequence[Word]]) -> dict[str, float]:
    """For each type, F1 of the words that are in such an entity."""
    right, found, gold = Counter[str](), Counter[str](), Counter[str]()
    for words in calls:
        heard = _heard(words)
        word_at = [number for number, word in enumerate(heard) for _ in range(len(word) + 1)]
        given = {(kind, word_at[at]) for kind, start, end in find(" ".join(heard)) for at in range(start, end)}
        wanted = {(kind, number) for number, word in enumerate(words) for kind in word.types}
        for counter, pairs in (right, given & wanted), (found, given), (gold, wanted):
            counter.update(kind for kind, _ in pairs)
    return {kind: round(Counts(right[kind], found[kind], gold[kind]).f1, 2) for kind in TYPES}


def run_on_score(find: Finder, corpus: str, split: str) -> dict[str, float]:
    """Span F1 on a corpus as one line, lowercased, with only the tokens that have a letter or a digit."""
    parts: list[str] = []
    wanted: list[tuple[str, int, int]] = []
    for sentence in getattr(load_corpus(corpus), split):
        kept = [at for at, token in enumerate(sentence.tokens) if any(map(str.isalnum, token))]
        for kind, start, end in spans.to_spans(sentence.tags):
            if kind in NAMES and (inside := [len(parts) + new for new, at in enumerate(kept) if start <= at < end]):
                wanted.append((kind, inside[0], inside[-1]))
        tokens = (casing.lower(sentence.tokens[at]) for at in kept)
        parts += [token if speech.CLITIC.fullmatch(token) else f" {token}" for token in tokens]
    starts = list(accumulate(map(len, parts), initial=0))
    gold = {(kind, starts[first] + parts[first].startswith(" "), starts[last + 1]) for kind, first, last in wanted}
    given = {(kind, start, end) for kind, start, end in find("".join(parts)) if kind in NAMES}
    return {"f1": round(Counts(len(gold & given), len(given), len(gold)).f1, 2)}


def main(
    split: Annotated[str, typer.Option(help="dev, to choose by; only test is recorded.")] = "test",
    model: Annotated[list[str] | None, typer.Option(help="Models to score in place of the shipped ones.")] = None,
    peer_python: Annotated[Path | None, typer.Option(help="A Python that has spaCy and its models.")] = None,
) -> None:
    """Score marks, sentence ends, capitals and entities on text that has no marks or capitals."""
    taggers = {name: load(name, entities="all") for name in model or ("en", "en-large")}
    finders: dict[str, Finder] = {name: partial(_entities, tagger) for name, tagger in taggers.items()}
    scores: dict[str, dict[str, dict[str, float]]] = {}

    def record(test: str, by_system: dict[str, dict[str, float]]) -> None:
        scores[test] = by_system
        for system, figures in by_system.items():
            print(f"{test:28}{system:20}", *(f"{name} {value:.2f}" for name, value in figures.items()), flush=True)

    for test, corpus in RECORDINGS.items():
        recordings = list(speech.recordings(corpus, split))
        gold = [word for words in recordings for word in words]
        found = {name: [word for words in recordings for word in restored(one, words)] for name, one in taggers.items()}
        record(test, {name: writing_scores(gold, words) for name, words in found.items()})
    with ExitStack() as stack:
        versions, ask = stack.enter_context(peers(peer_python)) if peer_python else ({}, None)
        if ask:
            finders |= {f"spaCy {size}": partial(ask, size, "entities") for size in ("sm", "lg")}
        calls = list(speech.recordings("earnings21", split))
        record("entities, calls", {name: entity_word_scores(find, calls) for name, find in finders.items()})
        for corpus in ("uner-en-ewt", "wikigold") if split == "test" else ("uner-en-ewt",):
            record(f"run-on, {corpus}", {name: run_on_score(find, corpus, split) for name, find in finders.items()})
    if split == "test":
        for recogniser in RECOGNISERS:
            record(f"calls heard by {recogniser}", beside_recogniser(recogniser, taggers))
    if split == "test" and not model:
        write_json(RESULTS, {"scores": scores, "peers": versions, **environment()})


if __name__ == "__main__":
    typer.run(main)
