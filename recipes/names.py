"""Names that are also common words. Real text has too few for a model to learn that only context tells them apart."""

import random

from casetag.text import spans
from casetag.text.sentence import Sentence
from recipes.writing import respelt

_FIRST_NAMES = """
    Amber April Art Autumn Bill Bob Brook Buck Carol Chance Chase Chip Chuck Clay Cliff Crystal Daisy Dawn Dean Drew
    Earl Faith Frank Gene Ginger Grace Grant Guy Harmony Hazel Heather Holly Hope Hunter Iris Ivy Jack Jade Joy June
    Lance Lily Mark Mason Max May Melody Miles Nick Olive Pat Patience Pearl Penny Ray Reed Rich River Rob Robin
    Rose Ruby Rusty Sage Sandy Sky Sue Summer Sunny Victor Violet Wade Will Willow
"""
_SURNAMES = """
    Baker Banks Bell Best Bird Black Brown Bush Carpenter Cook Cross Day Fields Fisher Fox Frost Gates Gray Green
    Hall Hill Hunt King Knight Lane Little Long Love Moon Page Park Porter Price Rice Sharp Short Snow Stone Strong
    Swift Walker Ward Waters Wells West White Wise Wolf Wood Young
"""
_COMPANIES = """
    Adobe Alphabet Amazon Apple Chase Delta Discord Dropbox Facebook Gap Instagram Meta Netflix Notion Oracle
    Pinterest Reddit Ring Shell Signal Slack Snapchat Spotify Square Stripe Subway Target Tesla Twitch Twitter Uber
    Visa Zoom
"""


def with_wordlike_names(sentence: Sentence, share: float, draw: random.Random) -> Sentence:
    """A copy in which that share of the people and of the one-word companies have a name from these lists."""
    tokens, changes = sentence.tokens, {}
    for kind, start, end in spans.to_spans([tag or spans.OUTSIDE for tag in sentence.columns["ner"]]):
        if draw.random() >= share or not all(word.istitle() and word.isalpha() for word in tokens[start:end]):
            continue
        if kind == "PER" and end - start <= 2:
            at = draw.randrange(start, end)
            changes[at] = draw.choice((_FIRST_NAMES if at == start else _SURNAMES).split())
        elif kind == "ORG" and end - start == 1:
            changes[start] = draw.choice(_COMPANIES.split())
    return respelt(sentence, changes)
