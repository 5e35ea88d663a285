"""Each source's sentences with a column for every head. A label of `""` is unknown."""

from collections.abc import Iterator, Sequence

from casetag.corpora.registry import load_corpus
from casetag.corpora.speech import Word, word_tokens
from casetag.text import casing, marks, spans
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE, Span
from casetag.text.tokenizer import is_verbatim, plain_form
from recipes.mixture import CAREFUL, CASE
from recipes.text import is_cased_prose

FURTHER_TYPES = ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "PRODUCT", "EVENT", "WORK_OF_ART", "NORP")
_COLUMNS = ("xpos", "upos", "ner", "entities", CASE, CAREFUL)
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

#: A tagger's labels for a sentence, and the probability of each.
Guess = tuple[list[str], list[float]]
#: spaCy's spans: a type, a start and an end.
Found = Sequence[tuple[str, int, int]]


def _sentence(tokens: list[str], **known: list[str]) -> Sentence:
    return Sentence(tokens, columns={name: known.get(name, [""] * len(tokens)) for name in _COLUMNS})


def three_types(found: Sequence[tuple[str, int, int]], length: int) -> list[str]:
    """IOB2 tags for PER, LOC and ORG; any other entity becomes `O`."""
    return spans.from_spans((Span(_THREE_TYPES[kind], *at) for kind, *at in found if kind in _THREE_TYPES), length)


def further_types(found: Found, names: Sequence[str], tokens: Sequence[str] = ()) -> list[str]:
    """IOB2 tags for those of spaCy's spans that are of `FURTHER_TYPES` and overlap no name."""
    kept = (
        # spaCy leaves the sign out of some amounts.
        Span(kind, start - (kind == "MONEY" and list(tokens[start - 1 : start]) == ["$"]), end)
        for kind, start, end in found
        if kind in FURTHER_TYPES and set(names[start:end]) <= {OUTSIDE, ""}
    )
    return spans.from_spans(kept, len(names))


def model_labelled(tokens: list[str], guesses: Sequence[Guess], found: Found) -> Sentence:
    """Well-written text with the first `en`'s labels where it is sure or spaCy agrees, and spaCy's other types."""
    xpos, upos = ([tag if sure >= _SURE_TAG else "" for tag, sure in zip(*one, strict=True)] for one in guesses[:2])
    (tags, sureness), second = guesses[2], three_types(found, len(tokens))
    names = [
        tag if sure >= _SURE_NAME or (tag != OUTSIDE and tag[2:] == other[2:]) else ""
        for tag, sure, other in zip(tags, sureness, second, strict=True)
    ]
    for _, start, end in spans.to_spans(tags):
        # The tagger takes some amounts for names, but in well-written text a name has a capital.
        if not casing.has_capital("".join(tokens[start:end])):
            names[start:end] = [OUTSIDE] * (end - start)
        elif "" in names[start:end]:
            names[start:end] = [""] * (end - start)
    known = {"xpos": xpos, "upos": upos, "ner": names} | _writing(tokens, names, trusted=True)
    return _sentence(tokens, **known, entities=further_types(found, names, tokens))


def _writing(tokens: list[str], names: Sequence[str], *, trusted: bool) -> dict[str, list[str]]:
    """What a sentence teaches of capitals and marks. One with no stop may be a heading, which teaches little."""
    if not trusted:
        return {}
    if any(marks.is_mark(token) for token in tokens[-2:]):
        return {CASE: tokens, CAREFUL: ["yes"] * len(tokens)}
    is_plain = (not at or token.islower() or names[at] not in (OUTSIDE, "") for at, token in enumerate(tokens))
    return {CASE: [token if plain else "" for token, plain in zip(tokens, is_plain, strict=True)]}


def request(sentence: Sentence, words: Sequence[Word]) -> Sentence:
    """A request of `snips`, with its slots as entities, a capital at its start and a mark at its end."""
    slots = [word.types for word in words for _ in range(len(word_tokens(word.text)) + (word.mark != "O"))]
    tokens, columns = list(sentence.tokens), {name: list(labels) for name, labels in sentence.columns.items()}
    columns[CASE] = [casing.upper(token) if token == "i" else token for token in tokens]
    columns[CASE][0], columns[CAREFUL] = casing.upper(tokens[0][:1]) + tokens[0][1:], ["yes"] * len(tokens)
    for at, slot in enumerate(slots):
        prefix = "I" if at and slots[at - 1] == slot else "B"
        if marks.is_mark(tokens[at]) or not slot & (_PLACE_SLOTS | _WORK_SLOTS | _OTHER_NAME_SLOTS):
            continue
        if slot & _PLACE_SLOTS:
            columns["ner"][at], columns["entities"][at] = f"{prefix}-LOC", OUTSIDE
        elif slot & _WORK_SLOTS:
            columns["ner"][at], columns["entities"][at] = OUTSIDE, f"{prefix}-WORK_OF_ART"
        elif columns["ner"][at] == OUTSIDE:
            columns["ner"][at] = columns["entities"][at] = ""
        # The writers often left a name's capitals out.
        if tokens[at].islower():
            columns[CASE][at] = ""
    ended = marks.select(Sentence(tokens, columns=columns), range(len(tokens) - marks.is_mark(tokens[-1])))
    stop = "?" if casing.fold(tokens[0]) in _ASKING else "."
    labels = {"ner": [OUTSIDE], "entities": [OUTSIDE], CASE: [stop], CAREFUL: ["yes"]}
    return marks.join([ended, _sentence([stop], **labels)])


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
