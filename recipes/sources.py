"""The kinds of text that the English models learn from: how each is labelled, and how it is shown."""

from typing import NamedTuple


class Source(NamedTuple):
    """One kind of text. Amounts are in thousands of tokens."""

    #: The named corpora that it needs.
    corpora: tuple[str, ...]
    #: How much of it is labelled: all of it, rounded up.
    size: int
    #: How much of that the cased teacher reads for names. It is slow.
    named: int
    #: How much `en` and `en-large` are shown in each epoch.
    small: int
    large: int
    #: The share that runs together, in windows. The rest is shown a sentence at a time.
    run_on: float
    #: The share of those single sentences that lose their marks.
    bare: float
    #: The share whose numbers are in words.
    spelt: float
    #: The released model that gives the labels which the text lacks.
    tagger: str = "en-large"


# Edited podcasts alone cost 8 points of marks on verbatim interviews, so calls and verbatim podcasts stay a sixth.
SOURCES = {
    "changelog": Source(("changelog",), 25_000, 2000, 2100, 850, 0.97, 0.5, 0.1, tagger="en"),
    "earnings22": Source(("earnings22",), 1300, 1300, 650, 330, 0.95, 0.5, 0.25),
    "rev16": Source(("rev16",), 110, 110, 50, 40, 0.95, 0.5, 0.25),
    "rev16-verbatim": Source(("rev16-verbatim",), 120, 120, 50, 30, 0.95, 0.5, 0.25),
    "qmsum": Source(("qmsum",), 400, 0, 70, 40, 0.8, 0.6, 0.0),
    "mts-dialog": Source(("mts-dialog",), 140, 140, 90, 95, 0.85, 0.7, 0.0),
    "mts-notes": Source(("mts-notes",), 60, 60, 40, 40, 0.85, 0.4, 0.3),
    "sgd": Source(("sgd",), 500, 200, 70, 40, 0.7, 0.7, 0.4),
    "snips": Source(("snips",), 140, 0, 25, 8, 0.1, 0.8, 0.4),
    "state-union": Source((), 300, 300, 50, 25, 0.9, 0.3, 0.3),
    "stories": Source((), 450, 0, 30, 15, 0.95, 0.5, 0.0),
    "masc": Source((), 450, 450, 250, 80, 0.8, 0.2, 0.25),
    "wikipedia": Source(("wiki",), 800, 800, 450, 170, 0.55, 0.05, 0.08),
    "ewt": Source(("ud-en-ewt", "uner-en-ewt"), 210, 0, 420, 160, 0.55, 0.1, 0.04),
    "tweets": Source(("btc", "wnut17"), 170, 0, 90, 30, 0.4, 0.1, 0.0),
}
#: EWT's dev set is labelled like a source, since people gave it no dates or amounts. It is never trained on.
DEV_NAME, DEV = "ewt-dev", SOURCES["ewt"]._replace(size=30, small=0, large=0)
