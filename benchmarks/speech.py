"""The shipped models on speech and other run-on text. Writes results/speech.json.

A model is given each call, podcast or file of talks as one line, lowercased and with no marks, through the calls that
a user makes. docs/accuracy.md defines the scores.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

import typer
from accuracy import peers

from casetag import Tagger, load, parse_transcript, restore_transcript
from casetag.corpora import speech
from casetag.corpora.registry import load_corpus
from casetag.corpora.speech import Word
from casetag.files import read_json, write_json
from casetag.metrics.scores import Counts, capital_counts, total
from casetag.provenance import environment
from casetag.tasks import TASKS
from casetag.text import casing, marks, spans

RESULTS = Path(__file__).parents[1] / "results" / "speech.json"
RECORDINGS = {"calls": "earnings21", "podcasts": "rev16", "TED": "iwslt"}
RECORDINGS |= {"clinical dialogue": "mts-dialog", "clinical notes": "mts-notes"}
NAMES = ("PER", "ORG", "LOC")
TYPES = (*NAMES, "DATE", "MONEY", "PERCENT")
#: The spaces that the Treebank's tokens add, and the quotes and brackets that it respells.
_TREEBANK_SPACE = re.compile(r" (?=[,.;:?!%]|n't|'[a-z]* )|(?<=\$) ")
_QUOTED = re.compile(r"``|''|-[LR][RC]B-|\\")

#: The figures of each system on one test.
Scores = dict[str, dict[str, float]]
#: Each entity of a text: its type, and where it starts and ends.
Finder = Callable[[str], Iterable[Sequence[Any]]]


def bare(words: Iterable[Word]) -> list[str]:
    """The words as a recogniser writes them."""
    return [casing.lower("".join(word.text.split())) for word in words]


def with_marks(words: Sequence[Word], written: Sequence[str]) -> list[Word]:
    """What was written for each of the `bare` words, as its capitals and its mark."""
    pairs = zip(bare(words), written, strict=True)
    return [Word(text[: len(word)], marks.mark_label(text[len(word) :])) for word, text in pairs]


def restored(tagger: Tagger, words: Sequence[Word]) -> list[Word]:
    """The words with the capitals and marks that the model gives them."""
    return with_marks(words, tagger.punctuate(" ".join(bare(words))).split(" "))


def as_ctm(words: Sequence[Word]) -> str:
    """A recogniser's `bare` words with their times."""
    rows = zip(words, bare(words), strict=True)
    return "".join(f"call A {word.start:.3f} {word.end - word.start:.3f} {text}\n" for word, text in rows)


def restored_with_times(tagger: Tagger, words: Sequence[Word]) -> list[Word]:
    """As `restored`, from a CTM file."""
    content = restore_transcript(tagger, parse_transcript(as_ctm(words), format="ctm"), punctuate=True).content
    return with_marks(words, [row.split()[-1] for row in content.splitlines()])


def writing_scores(gold: Sequence[Word], found: Sequence[Word]) -> dict[str, float]:
    """F1 of the marks, of the sentence ends and, if the reference has any, of the capitals."""
    figures = TASKS["punctuate"].figures([[word.mark for word in gold]], [[word.mark for word in found]])
    capitals = total(capital_counts([[word.text for word in gold]], [[word.text for word in found]]))
    scores = {"marks": figures["f1"], "ends": figures["ends_f1"]} | ({"capitals": capitals.f1} if capitals.gold else {})
    return {name: round(score, 2) for name, score in scores.items()}


def beside_recogniser(recogniser: str, taggers: dict[str, Tagger], split: str) -> dict[str, dict[str, float]]:
    """A recogniser's own punctuation, and each model's with and without its times, on the words that it heard right."""
    gold: list[Word] = []
    found: dict[str, list[Word]] = defaultdict(list)
    for said, own in zip(speech.recordings("earnings21", split), speech.recognised(recogniser, split), strict=True):
        pairs = speech.heard_right(said, own)
        gold += [said[here] for here, _ in pairs]
        systems = {} if recogniser == "kaldi" else {"its own": own}
        for name, tagger in taggers.items():
            systems |= {name: restored(tagger, own), f"{name}, with times": restored_with_times(tagger, own)}
        for name, words in systems.items():
            found[name] += [words[there] for _, there in pairs]
    return {name: writing_scores(gold, words) for name, words in found.items()}


def changes(tagger: Tagger, texts: Sequence[str]) -> float:
    """How many words in 1,000 `punctuate` changes."""
    pairs = [pair for text in texts for pair in zip(text.split(), tagger.punctuate(text).split(), strict=True)]
    return round(1000 * sum(old != new for old, new in pairs) / len(pairs), 2)


def stability(tagger: Tagger, split: str) -> dict[str, float]:
    """The `changes` to edited news, and to the model's own output for the podcasts."""
    sentences = (" ".join(sentence.tokens) for sentence in getattr(load_corpus("conll2000"), split))
    news = [_TREEBANK_SPACE.sub("", text) for text in sentences if text.endswith(" .") and not _QUOTED.search(text)]
    own = [tagger.punctuate(" ".join(bare(words))) for words in speech.recordings("rev16", split)]
    return {"news": changes(tagger, news), "second pass": changes(tagger, own)}


def _entities(tagger: Tagger, text: str) -> Iterator[tuple[str, int, int]]:
    return ((entity.label, entity.start, entity.end) for entity in tagger(text).entities)


def entity_word_scores(find: Finder, calls: Iterable[Sequence[Word]]) -> dict[str, float]:
    """For each type, F1 of the words that are in such an entity."""
    right, found, gold = Counter[str](), Counter[str](), Counter[str]()
    for words in calls:
        heard = bare(words)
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
    only: Annotated[list[str] | None, typer.Option(help="Tests to score, by name; the others' records stay.")] = None,
) -> None:
    """Score marks, sentence ends, capitals and entities on text that has no marks or capitals."""
    taggers = {name: load(name, entities="all") for name in model or ("en", "en-large")}
    finders: dict[str, Finder] = {name: partial(_entities, tagger) for name, tagger in taggers.items()}
    is_recorded = split == "test" and not model
    scores: dict[str, Scores] = read_json(RESULTS)["scores"] if only and is_recorded else {}

    def writing(corpus: str) -> Scores:
        recordings = list(speech.recordings(corpus, split))
        gold = [word for words in recordings for word in words]
        found = {name: [word for words in recordings for word in restored(one, words)] for name, one in taggers.items()}
        return {name: writing_scores(gold, words) for name, words in found.items()}

    def entities() -> Scores:
        calls = list(speech.recordings("earnings21", split))
        return {name: entity_word_scores(find, calls) for name, find in finders.items()}

    def run_on(corpus: str) -> Scores:
        return {name: run_on_score(find, corpus, split) for name, find in finders.items()}

    written = ("uner-en-ewt", "wikigold") if split == "test" else ("uner-en-ewt",)
    tests: dict[str, Callable[[], Scores]] = {
        **{test: partial(writing, corpus) for test, corpus in RECORDINGS.items()},
        "entities, calls": entities,
        **{f"run-on, {corpus}": partial(run_on, corpus) for corpus in written},
        **{f"calls heard by {one}": partial(beside_recogniser, one, taggers, split) for one in speech.RECOGNISERS},
        "changes in 1,000 words": lambda: {name: stability(tagger, split) for name, tagger in taggers.items()},
    }
    with ExitStack() as stack:
        versions, ask = stack.enter_context(peers(peer_python)) if peer_python else ({}, None)
        if ask:
            finders |= {f"spaCy {size}": partial(ask, size, "entities") for size in ("sm", "lg")}
        for test in only or tests:
            scores[test] = tests[test]()
            for system, figures in scores[test].items():
                print(f"{test:28}{system:22}", *(f"{name} {value:.2f}" for name, value in figures.items()), flush=True)
    if is_recorded:
        write_json(RESULTS, {"scores": scores, "peers": versions, **environment()})


if __name__ == "__main__":
    typer.run(main)
