"""The training and dev sets of the shipped English model. Every source allows commercial use."""

import random
from collections.abc import Iterable, Iterator, Mapping

from casetag.corpora.registry import load_corpus
from casetag.experiments.zoo.teacher import model_labelled
from casetag.experiments.zoo.text import HELD_OUT, fingerprint, is_cased_prose
from casetag.text import spans
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import is_verbatim, plain_form

CASE_COLUMN = "truecased"
MODEL_LABELLED_TOKENS = 800_000
#: The gold treebank is the only source of POS tags, and small beside the rest.
_TREEBANK_COPIES = 2
_TRANSCRIPT_SHARE = 0.12
_LABELS = {
    "PER": "PER",
    "LOC": "LOC",
    "ORG": "ORG",
    "person": "PER",
    "location": "LOC",
    "corporation": "ORG",
    "group": "ORG",
}
_UNSPOKEN = frozenset('.,;:!?"()')


def three_types(tags: list[str]) -> list[str]:
    """IOB2 tags for PER, LOC and ORG; any other entity becomes `O`."""
    kept = (span._replace(label=_LABELS[span.label]) for span in spans.to_spans(tags) if span.label in _LABELS)
    return spans.from_spans(kept, len(tags))


def _sentence(tokens: Iterable[str], columns: Mapping[str, list[str]], *, teaches_case: bool) -> Sentence:
    forms = list(map(plain_form, tokens))
    return Sentence(forms, columns={**columns, CASE_COLUMN: forms} if teaches_case else columns)


def _treebank(split: str) -> Iterator[Sentence]:
    """UD English-EWT with Universal NER's entities, which were labelled on an earlier release of the same text."""
    entities = {tuple(sentence.tokens): sentence.tags for sentence in getattr(load_corpus("uner-en-ewt"), split)}
    for sentence in getattr(load_corpus("ud-en-ewt"), split):
        columns = {name: sentence.columns[name] for name in ("upos", "xpos")}
        if tags := entities.get(tuple(sentence.tokens)):
            columns["ner"] = three_types(tags)
        yield _sentence(sentence.tokens, columns, teaches_case=split != "train" or _uses_capitals(sentence.tokens))


def _uses_capitals(tokens: list[str]) -> bool:
    """Careful prose, or a line too short to judge, such as a signature."""
    return is_cased_prose(tokens) or (len(tokens) < 6 and tokens[0][:1].isupper() and not "".join(tokens).isupper())


def _tweet(sentence: Sentence) -> Sentence:
    """With `@` joined to its name, as the tokenizer leaves it. A handle is no entity."""
    tokens: list[str] = []
    tags: list[str] = []
    for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
        if tokens[-1:] == ["@"] and is_verbatim(f"@{token}"):
            tokens[-1], tags[-1] = f"@{token}", spans.OUTSIDE
        else:
            tokens.append(token)
            tags.append(spans.OUTSIDE if token.startswith("@") else tag)
    return _sentence(tokens, {"ner": three_types(tags)}, teaches_case=False)


def _as_transcripts(sentences: Iterable[Sentence], seed: int) -> Iterator[Sentence]:
    """The sentences, with some run together in pairs and stripped of punctuation, as speech is written down."""
    draw, remaining = random.Random(seed), iter(sentences)
    for sentence in remaining:
        if draw.random() >= _TRANSCRIPT_SHARE / 2 or (following := next(remaining, None)) is None:
            yield sentence
            continue
        pairs = (pair for part in (sentence, following) for pair in zip(part.tokens, part.columns["ner"], strict=True))
        tokens, tags = zip(*(pair for pair in pairs if pair[0] not in _UNSPOKEN), strict=True)
        yield _sentence(tokens, {"ner": list(tags)}, teaches_case=True)


def training_sentences(seed: int = 0) -> list[Sentence]:
    """Sentences with some of the columns `upos`, `xpos`, `ner` and `truecased`, none of them in a dev or test set."""
    corpora = {name: load_corpus(name) for name in HELD_OUT}
    labelled = [
        _sentence(sentence.tokens, {"ner": three_types(sentence.tags)}, teaches_case=True)
        for sentence in model_labelled(MODEL_LABELLED_TOKENS)
    ]
    is_labelled = {fingerprint(sentence.tokens) for sentence in labelled}
    sentences = [
        *list(_treebank("train")) * _TREEBANK_COPIES,
        *(_tweet(sentence) for name in ("btc", "wnut17") for sentence in corpora[name].train),
        *_as_transcripts(labelled, seed),
        # The rest of Wikipedia teaches only capitals. It keeps hyphenated words whole, as other tokenizers do.
        *(
            _sentence(sentence.tokens, {}, teaches_case=True)
            for sentence in corpora["wiki"].train
            if fingerprint(sentence.tokens) not in is_labelled
        ),
    ]
    held_out = {fingerprint(sentence.tokens) for corpus in corpora.values() for sentence in (*corpus.dev, *corpus.test)}
    return [sentence for sentence in sentences if fingerprint(sentence.tokens) not in held_out]


def dev_sentences() -> list[Sentence]:
    """EWT's dev set for every head, and Wikipedia's for capitals."""
    wikipedia = (_sentence(sentence.tokens, {}, teaches_case=True) for sentence in load_corpus("wiki").dev)
    return [*_treebank("dev"), *wikipedia]
