"""The paper's three tables and its confusion matrix, and two tables that it did not have."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from casetag.api.tagger import Tagger
from casetag.experiments.kurniawan import published as paper
from casetag.experiments.kurniawan.folds import Folds, f1, over_folds, summary
from casetag.experiments.lab import Lab, describe
from casetag.experiments.table import Column, Table, published
from casetag.metrics.scores import weighted_f1
from casetag.text.sentence import Sentence

_THEIRS, _OURS, _RULES = "idn-bilstm-crf", "idn-best", "id-rules"
_METHODS = ("majority", "memo", "memo-frequent", _RULES, "crfsuite", _THEIRS, _OURS)
#: These lowercase every word or learn nothing, so no casing flavor changes what they learn.
BLIND_TO_FLAVOR = ("majority", "memo", "memo-frequent", _RULES, "crfsuite")
_HELD_OUT_RULES = "id-rules-fold-1"
_RULES_NOTE = (
    "The rules were written with fold 1's training and dev sets in view, which hold the other folds' test sentences. "
    f"So the five-fold mean of `{_RULES}` is not held out"
)


def architectures(lab: Lab) -> Table:
    """Table I."""
    folds = Folds(lab)
    scores = {row: folds.scores(folds.taggers(row, row), "dev") for row in lab.rows(list(paper.TABLE1))}
    return Table(
        "Table I: each neural architecture's weighted F1 on dev",
        "architecture",
        list(scores),
        [*summary(scores, "dev"), published(paper.SOURCE, "weighted F1", paper.TABLE1, "dev")],
        folds.setup("dev"),
        notes=["Each has all features here. The paper shows each architecture's best set of features."],
    )


def _confusion_matrix(lab: Lab, tagger: Tagger, folds: Folds) -> str:
    from casetag.api.confusion import confusion_counts, draw_confusion

    dev, file = folds.corpora[0].dev, lab.out / "idn-figure2.png"
    labels, matrix = confusion_counts([sentence.tags for sentence in dev], tagger.predict(dev))
    draw_confusion(labels, matrix, file, title=f"Figure 2: BiLSTM and CRF on fold 1's dev set ({lab.profile} profile)")
    return f"The paper's Figure 2, the confusion matrix, is [{file.name}]({file.name})."


def methods(lab: Lab) -> Table:
    """Table II, with our best preset, and Figure 2."""
    folds, scores, notes = Folds(lab), {}, []
    for row in lab.rows(_METHODS):
        taggers = folds.taggers(row, row)
        scores[row] = folds.scores(taggers, "test")
        if row == _RULES:
            scores[_HELD_OUT_RULES] = scores[row][:1]
            notes.append(f"{_RULES_NOTE}; `{_HELD_OUT_RULES}` is. The published tagger is another program.")
        if row == "crfsuite":
            notes.append("CRFsuite takes the L2 and window that the authors tuned on each fold's dev set.")
        if row == _THEIRS:
            notes.append(_confusion_matrix(lab, taggers[0][0], folds))
    setup = folds.setup("test")
    if _OURS in scores:
        setup["embedding"] += f"; {_OURS}: {', '.join(folds.settings(_OURS, 0).features.embeddings)}"
    return Table(
        "Table II: each method's weighted F1 on test",
        "method",
        list(scores),
        [
            *summary(scores, "test"),
            published(paper.SOURCE, "weighted F1", paper.TABLE2, "test"),
            published(paper.SOURCE, "standard deviation", paper.TABLE2_STD),
        ],
        setup,
        notes=notes,
    )


def features(lab: Lab) -> Table:
    """Table III. Each row adds a feature to the one above."""
    folds, scores = Folds(lab), {}
    added = dict(zip(paper.TABLE3, ("words", "char-cnn", "prefixes", "suffixes"), strict=True))
    for row in lab.rows(list(added)):
        wanted = list(added.values())[: list(added).index(row) + 1]
        embeddings = [kind for kind in folds.settings(_THEIRS, 0).features.embeddings if kind in wanted]
        scores[row] = folds.scores(folds.taggers(row, _THEIRS, embeddings=embeddings), "dev")
    return Table(
        "Table III: weighted F1 on dev of the BiLSTM and CRF, as features are added",
        "features",
        list(scores),
        [*summary(scores, "dev"), published(paper.SOURCE, "weighted F1", paper.TABLE3, "dev")],
        folds.setup("dev"),
    )


def casings(lab: Lab) -> Table:
    """What each method makes of lowercased text, with and without the `random` flavor."""
    folds, rows = Folds(lab), lab.rows(_METHODS)
    values: dict[tuple[str, str], dict[str, list[float]]] = {}
    for row in rows:
        cased = folds.taggers(row, row)
        drawn = cased if row in BLIND_TO_FLAVOR else folds.taggers(f"{row}, random", row, casing="random")
        for flavor, taggers in (("cased", cased), ("random", drawn)):
            for casing in ("as_written", "lowercased"):
                values.setdefault((flavor, casing), {})[row] = over_folds(folds.scores(taggers, "test", casing))
    titles = {(flavor, casing): f"{flavor} flavor, {casing.replace('_', ' ')}" for flavor, casing in values}
    return Table(
        "Indonesian without capitals: each method's weighted F1 on test",
        "method",
        rows,
        [Column.of_seeds(title, values[key], "_".join(key), panel=title) for key, title in titles.items()],
        folds.setup("test") | {"comparable": "the paper has no such table"},
        notes=[
            f"{', '.join(BLIND_TO_FLAVOR)} lowercase every word or learn nothing, so one model serves both flavors.",
            f"{_RULES_NOTE}.",
        ],
    )


_SHAPE = ("words", "prefixes", "suffixes", "char-cnn", "shape")
_TRIES: dict[str, dict[str, Any]] = {
    "no weight averaging": {"embeddings": _SHAPE[:-1], "average_weights": False},
    "weight averaging": {"embeddings": _SHAPE[:-1]},
    "+ case shape": {"embeddings": _SHAPE},
    "+ multilingual BERT": {"embeddings": (*_SHAPE, "bert:bert-base-multilingual-cased"), "bert_layers": 4},
}
_ENSEMBLE = "+ case shape, a vote of three seeds"


def _f1_of_vote(taggers: Sequence[Tagger], sentences: Sequence[Sentence]) -> float:
    ballots = [tagger.predict(sentences) for tagger in taggers]
    voted = [
        [Counter(tags).most_common(1)[0][0] for tags in zip(*sentence, strict=True)]
        for sentence in zip(*ballots, strict=True)
    ]
    return weighted_f1([sentence.tags for sentence in sentences], voted)


def tries(lab: Lab) -> Table:
    """What `idn-best` was chosen from, on fold 1's dev set."""
    corpus, scores = lab.load("idn-1", "pos"), {}

    def train(row: str, voter: int = 0) -> list[Tagger]:
        settings = lab.preset(_OURS, "pos", **_TRIES[row])
        settings = settings.change(seed=settings.training.seed + voter * lab.seeds)
        return lab.train(f"{row}, voter {voter + 1}" if voter else row, settings, corpus)

    for row in lab.rows([*_TRIES, _ENSEMBLE]):
        if row == _ENSEMBLE:
            juries = zip(*(train("+ case shape", voter) for voter in range(3)), strict=True)
            scores[row] = [_f1_of_vote(jury, corpus.dev) for jury in juries]
        else:
            scores[row] = [f1(tagger, corpus.dev) for tagger in train(row)]
    return Table(
        "Ways to pass the paper's best tagger: weighted F1 on fold 1's dev set",
        "try",
        list(scores),
        [Column.of_seeds("weighted F1", scores, "f1", "dev")],
        {"corpus": describe(corpus), "embedding": "by row", "comparable": "the paper has no such table"},
    )
