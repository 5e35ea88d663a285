"""Table 1: the character truecaser, on the Wikipedia that it learned from and on news."""

from itertools import product

import numpy as np

from casetag.corpora import sources
from casetag.corpora.download import find
from casetag.corpora.registry import is_available, load_corpus
from casetag.experiments.evidence import Tallies, by_seed, difference, tally
from casetag.experiments.kuster import published as paper
from casetag.experiments.kuster.sweep import comparable
from casetag.experiments.lab import Lab, describe, guess_case, sample
from casetag.experiments.table import Column, Table, Verdict, published
from casetag.metrics.scores import capital_counts, capital_letter_counts
from casetag.text import casing

#: Two ways to make 0.5% of characters unknown: any at random (the paper's `initial`), or the rarest (`proper`).
SCHEMES = {"random": {"unknown_rate": 0.005, "rare_share": 0.0}, "rare": {"unknown_rate": 0.0, "rare_share": 0.005}}
_HOME = "wiki:test"
_STAND_INS = {"conll2003": ("btc:test", "ud-en-ewt:test"), "ptb": ("conll2000:test", "treebank-sample:test")}
_UNITS = {"character": capital_letter_counts, "word": capital_counts}
_TEST_TOKENS = {"quick": 4_000, "cpu": 250_000, "paper": None}
#: A model of characters must see a name to know it, so it gets more text than the other tables' models.
_CPU_TOKENS = 800_000


def table1(lab: Lab) -> Table:
    """Both out-of-vocabulary schemes, scored by character as in Table 1 and by word as in Table 2."""
    missing = [name for name in _STAND_INS if not is_available(name)]
    rows = lab.rows([*paper.TABLE2, *(text for name in missing for text in _STAND_INS[name])])
    texts = {}
    for row in rows:
        name, split = row.split(":")
        if name not in missing:
            sentences = sample(getattr(load_corpus(name), split), _TEST_TOKENS[lab.profile])
            texts[row] = [sentence.tokens for sentence in sentences]
    corpus = lab.load("wiki", "truecase", cpu_tokens=_CPU_TOKENS)
    settings = lab.preset("paper-truecase", "truecase")
    truecasers = lab.train_all({scheme: (settings.change(**values), corpus) for scheme, values in SCHEMES.items()})
    tallies: dict[tuple[str, str], dict[str, Tallies]] = {(unit, scheme): {} for unit in _UNITS for scheme in SCHEMES}
    for scheme, row in product(SCHEMES, texts):
        lowercased = list(map(casing.fold_each, texts[row]))
        guesses = [guess_case(truecaser, lowercased) for truecaser in truecasers[scheme]]
        for unit, count in _UNITS.items():
            tallies[unit, scheme][row] = np.array([[tally(count(texts[row], found))] for found in guesses])
    columns = []
    for (unit, scheme), by_row in tallies.items():
        title = f"{unit} F1, {scheme} unknowns"
        scores = {row: by_seed(by_row[row]) if row in texts else [] for row in rows}
        columns.append(Column.of_seeds(title, scores, f"{unit}_f1_{scheme}", panel=title))
    for scheme, figures in paper.TABLE1.items():
        columns.append(
            published(paper.KUSTER, f"Kuster, character F1, {scheme}", figures, f"character F1, {scheme} unknowns")
        )
    columns.append(published(paper.MAYHEW, "Mayhew, word F1", paper.TABLE2, "word F1, rare unknowns"))
    rare, random = tallies["character", "rare"], tallies["character", "random"]
    others = [row for row in texts if row != _HOME and _HOME in texts]
    drops = {f"{_HOME} minus {row}": difference(rare[_HOME], rare[row], paired=False) for row in others}
    gains = {f"{row}, rare minus random": difference(rare[row], random[row]) for row in texts if row == _HOME}
    notes = [
        "The verdicts are on character F1. Different texts cannot be paired, so the first resamples each on its own.",
        f"Susanto et al. published a word F1 of {paper.TABLE2_SUSANTO} on Wikipedia, with the whole training file.",
        *(
            f"{name} is licensed, and needs your own copy. {' and '.join(_STAND_INS[name])} are stand-ins."
            for name in missing
        ),
    ]
    network = settings.network
    return Table(
        "Table 1: the character truecaser, trained on Wikipedia",
        "text",
        rows,
        columns,
        {
            "corpus": describe(corpus),
            "embedding": f"characters ({network.word_size}), learned",
            "model": f"{network.layers} BiLSTM layers ({network.hidden_units})",
            "comparable": comparable(lab, {"corpus": all(map(find, sources.WIKI_TRAIN))}),
        },
        [
            Verdict.judge("A truecaser does worse on other text than the kind that it learned from.", drops),
            Verdict.judge("Making the rarest characters unknown is better than making any at random.", gains),
        ],
        notes,
    )
