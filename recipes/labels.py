"""Each source's sentences with a column for every head. A label of `""` is unknown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from casetag.corpora.registry import load_corpus
from casetag.corpora.speech import Word, word_tokens
from casetag.runtime.prediction import Prediction
from casetag.text import casing, marks, spans
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE, Span
from casetag.text.tokenizer import is_verbatim, plain_form
from recipes.text import is_cased_prose

CASE = "truecased"
#: Columns that no head learns: a token's case when it does not start a sentence, and whether the writer's
#: punctuation can be trusted.
INHERENT, CAREFUL = "inherent", "careful"
#: The columns that a released model fills in.
GUESSED = ("xpos", "upos", "ner", "entities")
_COLUMNS = (*GUESSED, CASE, CAREFUL)
#: The names that the corpora and the teachers have for our three types.
_THREE_TYPES = {
    **dict.fromkeys(["PER", "PERSON", "person"], "PER"),
    **dict.fromkeys(["LOC", "GPE", "FAC", "location"], "LOC"),
    **dict.fromkeys(["ORG", "corporation", "group"], "ORG"),
}
_SURE_TAG, _SURE_NAME = 0.9, 0.8
_PLACE_SLOTS = frozenset(["city", "state", "country", "geographic_poi"])
_WORK_SLOTS = frozenset(["object_name", "movie_name", "album", "track"])
_OTHER_NAME_SLOTS = frozenset(
    ["artist", "playlist", "entity_name", "location_name", "restaurant_name", "service", "poi"]
)
_ASKING = {"what", "will", "is", "can", "how", "when", "where", "which", "are", "could", "does", "do", "would"}


def _sentence(tokens: list[str], **known: list[str]) -> Sentence:
    return Sentence(tokens, columns={name: known.get(name, [""] * len(tokens)) for name in _COLUMNS})


def three_types(found: Sequence[tuple[str, int, int]], length: int) -> list[str]:
    """IOB2 tags for PER, LOC and ORG; any other entity becomes `O`."""
    return spans.from_spans((Span(_THREE_TYPES[kind], *at) for kind, *at in found if kind in _THREE_TYPES), length)


def well_written(tokens: list[str]) -> Sentence:
    """Text that teaches its own capitals and marks, and has no other label."""
    return _sentence(tokens, **_writing(tokens, [""] * len(tokens), trusted=True))


def _sure(guess: Prediction, least: float) -> list[str]:
    return [label if sure >= least else "" for label, sure in zip(guess.labels, guess.confidence or (), strict=True)]


def _sure_spans(guess: Prediction) -> list[str]:
    """A span with any doubtful token is unknown as a whole."""
    tags = _sure(guess, _SURE_NAME)
    for _, start, end in spans.to_spans(guess.labels):
        if "" in tags[start:end]:
            tags[start:end] = [""] * (end - start)
    return tags


def _names(tokens: Sequence[str], guess: Prediction, cased: Prediction | None, inside: Counter[str]) -> list[str]:
    """The cased teacher's names where it is sure, and else the tagger's, so that they agree with the capitals."""
    tags, own = _sure_spans(guess), spans.to_spans(guess.labels)
    for _, start, end in own:
        # The tagger takes some amounts for names, but in well-written text a name has a capital.
        if not casing.has_capital("".join(tokens[start:end])):
            tags[start:end] = [OUTSIDE] * (end - start)
    if cased is None:
        # With no second opinion, a common word that has a capital in mid-sentence may be a name that was missed.
        is_suspect = (
            at and word.istitle() and inside[casing.lower(word)] > inside[word] for at, word in enumerate(tokens)
        )
        return ["" if suspect and tag == OUTSIDE else tag for tag, suspect in zip(tags, is_suspect, strict=True)]
    sure = _sure_spans(cased)
    for kind, start, end in spans.to_spans(cased.labels):
        if kind in _THREE_TYPES and casing.has_capital(tokens[start]):
            if sure[start]:
                for span in own:
                    if span.start < end and start < span.end:
                        tags[span.start : span.end] = [""] * (span.end - span.start)
                tags[start:end] = [f"B-{kind}", *[f"I-{kind}"] * (end - start - 1)]
            elif set(tags[start:end]) == {OUTSIDE}:
                tags[start:end] = [""] * (end - start)
    return tags


def with_guesses(
    sentence: Sentence, guesses: Sequence[Prediction], cased: Prediction | None, inside: Counter[str]
) -> Sentence:
    """The sentence with models' labels in each column of `GUESSED` for which it has none of its own.

    Args:
        sentence: From one of this module's functions.
        guesses: A released model's, for those columns.
        cased: The cased teacher's names, if it has read the sentence.
        inside: Counts of the words that do not start a sentence.
    """
    xpos, upos, names, further = guesses
    found = (
        _sure(xpos, _SURE_TAG),
        _sure(upos, _SURE_TAG),
        _names(sentence.tokens, names, cased, inside),
        _sure_spans(further),
    )
    missing = {name: tags for name, tags in zip(GUESSED, found, strict=True) if not any(sentence.columns[name])}
    return Sentence(sentence.tokens, columns=sentence.columns | missing)


def with_inherent_case(sentence: Sentence, inside: Counter[str]) -> Sentence:
    """With the column `INHERENT`. `inside` counts the words that do not start a sentence."""
    forms = list(sentence.columns[CASE])
    is_first = True
    for at, (token, word) in enumerate(zip(sentence.tokens, forms, strict=True)):
        if is_first and word == casing.title(word) and word != "I" and sentence.columns["ner"][at] in (OUTSIDE, ""):
            if inside[small := casing.lower(word)] > 4 * inside[word]:
                forms[at] = small
            elif inside[word] <= 4 * inside[small]:
                forms[at] = ""
        # One line of a corpus may hold several sentences.
        is_first = token in (".", "?", "!", "…") or (is_first and not token[:1].isalnum())
    return sentence.with_tags(forms, INHERENT)


def _writing(tokens: list[str], names: Sequence[str], *, trusted: bool) -> dict[str, list[str]]:
    """What a sentence teaches of capitals and marks. One with no stop may be a heading, which teaches little."""
    if not trusted:
        return {}
    if any(marks.is_mark(token) for token in tokens[-2:]):
        return {CASE: tokens, CAREFUL: ["yes"] * len(tokens)}
    is_plain = (not at or token.islower() or names[at] not in (OUTSIDE, "") for at, token in enumerate(tokens))
    return {CASE: [token if plain else "" for token, plain in zip(tokens, is_plain, strict=True)]}


def request(words: Sequence[Word]) -> Sentence:
    """A request of `snips`, with its slots as entities, a capital at its start and a mark at its end."""
    tokens, slots = map(
        list, zip(*((one, word.types) for word in words for one in word_tokens(word.text)), strict=True)
    )
    tokens.append("?" if casing.fold(tokens[0]) in _ASKING else ".")
    cased = [casing.upper(token) if token == "i" else token for token in tokens]
    cased[0] = casing.upper(tokens[0][:1]) + tokens[0][1:]
    # Dates and amounts have slots of other names, so outside the names the further types are unknown.
    names, further = [OUTSIDE] * len(tokens), [""] * len(tokens)
    for at, slot in enumerate(slots):
        prefix = "I" if at and slots[at - 1] == slot else "B"
        if slot & _PLACE_SLOTS:
            names[at], further[at] = f"{prefix}-LOC", OUTSIDE
        elif slot & _WORK_SLOTS:
            further[at] = f"{prefix}-WORK_OF_ART"
        elif slot & _OTHER_NAME_SLOTS:
            names[at] = ""
        else:
            continue
        # The writers often left a name's capitals out.
        if tokens[at].islower():
            cased[at] = ""
    return _sentence(tokens, ner=names, entities=further, **{CASE: cased, CAREFUL: ["yes"] * len(tokens)})


def treebank(split: str) -> Iterator[Sentence]:
    """UD English-EWT with Universal NER's entities, which were labelled on an earlier release of the same text."""
    entities = {tuple(sentence.tokens): sentence.tags for sentence in getattr(load_corpus("uner-en-ewt"), split)}
    for sentence in getattr(load_corpus("ud-en-ewt"), split):
        tokens, tags = list(map(plain_form, sentence.tokens)), entities.get(tuple(sentence.tokens))
        names = three_types(spans.to_spans(tags), len(tags)) if tags else [""] * len(tokens)
        is_short = len(tokens) < 6 and tokens[0][:1].isupper() and not casing.is_shouted(tokens)
        writing = _writing(tokens, names, trusted=is_short or is_cased_prose(tokens))
        yield _sentence(tokens, xpos=sentence.columns["xpos"], upos=sentence.columns["upos"], ner=names, **writing)


def tweets() -> Iterator[Sentence]:
    """With `@` joined to its name, as the tokenizer leaves it. A handle is no entity."""
    for sentence in (*load_corpus("btc").train, *load_corpus("wnut17").train):
        tokens: list[str] = []
        tags: list[str] = []
        for token, tag in zip(map(plain_form, sentence.tokens), sentence.tags, strict=True):
            if tokens[-1:] == ["@"] and is_verbatim(f"@{token}"):
                tokens[-1], tags[-1] = f"@{token}", OUTSIDE
            else:
                tokens.append(token)
                tags.append(OUTSIDE if token.startswith("@") else tag)
        yield _sentence(tokens, ner=three_types(spans.to_spans(tags), len(tags)))
