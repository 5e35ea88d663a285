"""Numbers as a recogniser may write them: `$ 25 million` becomes `twenty five million dollars`."""

import re

from num2words import num2words

from casetag.text.marks import select
from casetag.text.sentence import Sentence
from recipes.labels import CASE, INHERENT

_NUMBER = re.compile(r"\d{1,3}(,\d{3}){1,3}|\d{1,9}(\.\d{1,3})?")
_YEAR = re.compile(r"(1[5-9]|20)\d\d")
_ORDINAL = re.compile(r"(\d{1,3})(st|nd|rd|th)")
_CLOCK = re.compile(r"(\d\d?):(\d\d)")
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}
_SCALES = frozenset(["thousand", "million", "billion", "trillion"])
_MONTHS = re.compile("January|February|March|April|May|June|July|August|September|October|November|December")


def _spoken(token: str, before: str) -> str | None:
    if token == "%":
        return "percent"
    if _YEAR.fullmatch(token) and before not in _CURRENCIES:
        return str(num2words(token, to="year"))
    if _ORDINAL.fullmatch(token) or (_MONTHS.fullmatch(before) and re.fullmatch(r"\d\d?", token)):
        return str(num2words(token.rstrip("stndrh"), to="ordinal"))
    if clock := _CLOCK.fullmatch(token):
        return f"{num2words(clock[1])} {num2words(clock[2]) if int(clock[2]) else ''}"
    return str(num2words(token.replace(",", ""))) if _NUMBER.fullmatch(token) else None


def in_words(sentence: Sentence) -> Sentence:
    """The sentence with its numbers spelt out. Spans stretch over the new words, whose POS tags are unknown."""
    tokens = sentence.tokens
    #: Each word, and the token that it comes from.
    words: list[tuple[str, int]] = []
    currency = ""
    for at, token in enumerate(tokens):
        following = tokens[at + 1] if at + 1 < len(tokens) else ""
        if token in _CURRENCIES and _NUMBER.fullmatch(following):
            currency = _CURRENCIES[token]
            continue
        spoken = _spoken(token, tokens[at - 1] if at else "") if token.isascii() and not token.isalpha() else None
        words += [(word, at) for word in (re.findall("[a-z]+", spoken) if spoken else [token])]
        if currency and following not in _SCALES:
            words.append((currency, at))
            currency = ""
    spelt = select(sentence, [at for _, at in words]).with_tokens(word for word, _ in words)
    for place, (word, at) in enumerate(words):
        if word != tokens[at]:
            for name, labels in spelt.columns.items():
                if name in ("xpos", "upos"):
                    labels[place] = ""
                elif name in (CASE, INHERENT):
                    labels[place] = word if place else ""
                elif place and words[place - 1][1] == at:
                    labels[place] = labels[place].replace("B-", "I-")
    return spelt
