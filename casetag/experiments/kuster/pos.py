"""The POS tables: flavors (4), embeddings (9), corpora (10) and the CRF (11)."""

from importlib.util import find_spec
from statistics import mean, median

from casetag.corpora.flavors import FLAVORS, PAPER_FLAVORS
from casetag.corpora.registry import Splits, is_available
from casetag.errors import check_choice
from casetag.experiments.kuster import published as paper
from casetag.experiments.kuster.sweep import (
    Flavored,
    Scores,
    averages,
    casing_columns,
    comparable,
    lead_of_mixing,
    mixing_verdicts,
    model_setup,
    sweep,
    train_flavors,
    with_width,
)
from casetag.experiments.lab import Lab, describe
from casetag.experiments.table import Column, Table, Verdict, published
from casetag.features.settings import CONTEXTUAL, split_embedding
from casetag.features.vectors import SAMPLE, vectors_available
from casetag.files import is_offline
from casetag.metrics.bootstrap import Difference
from casetag.text import casing
from casetag.zoo.settings import Settings

#: Tables 4, 10 and 11 train some eighty networks until they stop improving, so on a CPU each is small, as is its text.
_CPU_VALUES = {"hidden_units": 48, "learning_rate": 0.01, "unknown_rate": 0.05}
_CPU_TOKENS = 100_000
_AVERAGE = "accuracy, the mean of as written and lowercased"
#: Table 9's embeddings. The paper has the first three.
_SOURCES = {
    "word2vec": "word2vec-google-news-300",
    "glove": "glove-wiki-gigaword-300",
    "elmo": "original",
    "bert": "bert-base-cased",
}
_NOTES = {
    "glove": "GloVe has only lowercase words, so its models see almost no capitals, and the flavors differ little.",
    SAMPLE: "`word2vec-sample` is NLTK's 43,981 of the three million Google News vectors that the paper used.",
}


def _corpus(lab: Lab, *, whole: bool) -> Splits:
    """The paper's model has only a frozen embedding to go on, and needs the `whole` corpus."""
    lab.corpus = lab.corpus or ("ptb" if is_available("ptb") else "conll2000")
    return lab.load(lab.corpus, "pos", cpu_tokens=None if whole else _CPU_TOKENS)


def _is_papers_model(lab: Lab) -> bool:
    return lab.profile == "paper" or any(split_embedding(one)[0] in CONTEXTUAL for one in lab.embeddings)


def _settings(lab: Lab) -> Settings:
    """The paper's model in its own profile or with ELMo or BERT, and else ours, which needs nothing pretrained."""
    if _is_papers_model(lab):
        settings = lab.preset("paper-pos", "pos")
    else:
        settings = lab.preset("bilstm-crf", "pos", **(_CPU_VALUES if lab.profile == "cpu" else {}))
    return settings.with_embeddings(*lab.embeddings) if lab.embeddings else settings


def _bert_note(settings: Settings) -> str:
    layers = settings.features.bert_layers
    return f"BERT is a stand-in for ELMo. It is frozen{f', and cut to its first {layers} layers' if layers else ''}."


def _setup(lab: Lab, settings: Settings, corpus: Splits, same: dict[str, bool] | None = None) -> dict[str, str]:
    same = same or {"corpus": corpus.name == "ptb", "embedding": _is_elmo(settings)}
    return {"corpus": describe(corpus), **model_setup(lab, settings), "comparable": comparable(lab, same)}


def _is_elmo(settings: Settings) -> bool:
    return settings.features.embeddings in (("elmo",), ("elmo:original",))


def table4(lab: Lab) -> Table:
    """POS accuracy under each flavor, our `random` too."""
    corpus, settings, rows = _corpus(lab, whole=_is_papers_model(lab)), _settings(lab), lab.rows(list(FLAVORS))
    models = train_flavors(lab, corpus.name, settings, corpus, rows)
    scores = {flavor: model.score(corpus.test, list(casing.TEST_CASINGS)) for flavor, model in models.items()}
    notes = ["The published figures are on the Penn Treebank, with ELMo. Mayhew's are the originals of Table 5."]
    title = "Table 4: POS accuracy under each casing flavor"
    if "bert" in settings.features.sources and not settings.features.fine_tune:
        title, notes = f"{title}, with frozen BERT as a stand-in for ELMo", [*notes, _bert_note(settings)]
    return Table(
        title,
        "flavor",
        rows,
        casing_columns(scores, paper.TABLE4, paper.TABLE5),
        _setup(lab, settings, corpus),
        mixing_verdicts(scores),
        notes,
    )


def _embedding_sources(lab: Lab) -> dict[str, tuple[str, bool]]:
    """Each kind's source, and whether it is run. What the user names is run, and downloaded if need be."""
    from casetag.network.contextual.registry import contextual_available

    usual = _SOURCES | ({} if vectors_available("word2vec", None) else {"word2vec": SAMPLE})
    asked = dict(map(split_embedding, lab.embeddings))
    for kind in asked:
        check_choice("embedding for table9", kind, usual)
    is_here = {
        kind: (contextual_available if kind in CONTEXTUAL else vectors_available)(kind, source)
        for kind, source in usual.items()
    }
    is_here["word2vec"] |= not is_offline()
    is_here["bert"] = lab.profile != "quick" and (
        is_here["bert"] or (bool(find_spec("keras_hub")) and not is_offline())
    )
    return {kind: (asked.get(kind) or source, kind in asked or is_here[kind]) for kind, source in usual.items()}


def table9(lab: Lab) -> Table:
    """The paper's one-embedding model with each embedding."""
    corpus, rows, sources = _corpus(lab, whole=True), lab.rows(PAPER_FLAVORS), _embedding_sources(lab)
    settings = lab.preset("paper-pos", "pos")
    variants = {
        "word2vec_zeros": ("word2vec, zeros if missing", "word2vec", {"missing_vectors": "zero"}),
        "word2vec": ("word2vec, learned if missing", "word2vec", {}),
        "bert": ("BERT", "bert", {}),
        "scratch": ("from scratch", "words", {}),
        "glove": ("GloVe", "glove", {}),
        "elmo": ("ELMo", "elmo", {}),
    }
    columns, leads, notes = [], dict[str, Difference](), []
    for key, (title, kind, values) in variants.items():
        source, is_run = sources.get(kind, ("", True))
        if is_run:
            embedding = f"{kind}:{source}" if source else kind
            scores = sweep(lab, key, settings.change(embeddings=(embedding,), **values), corpus)
            columns.append(averages(with_width(title, source), scores, key, panel=title))
            leads |= lead_of_mixing(scores, label=title)
        else:
            columns.append(Column(title, dict.fromkeys(rows), key, panel=title))
            notes.append(
                f"{title} needs a download: `make table9 EMBEDDING={kind}` fetches it and fills its column in."
            )
    titles = {key: title for key, (title, _, _) in variants.items()}
    columns += [published(paper.KUSTER, titles[key], values, titles[key]) for key, values in paper.TABLE9.items()]
    used = {kind: source for kind, (source, is_run) in sources.items() if is_run}
    lab.embeddings = [f"{kind}:{source}" for kind, source in used.items()]
    if "bert" in used:
        notes.append(_bert_note(settings))
    notes += [note for start, note in _NOTES.items() if any(source.startswith(start) for source in used.values())]
    names = {"word2vec": "word2vec vectors", "glove": "GloVe vectors", "elmo": "ELMo model"}
    same = {"corpus": corpus.name == "ptb"} | {names[one]: used[one] == _SOURCES[one] for one in names if one in used}
    embeddings = ", ".join(map(with_width, lab.embeddings))
    return Table(
        f"Table 9: each embedding's POS {_AVERAGE}",
        "flavor",
        rows,
        columns,
        _setup(lab, settings, corpus, same) | {"embedding": embeddings},
        [Verdict.judge("Mixing is best, whatever the embedding.", leads)],
        notes,
    )


def leaky_splits(corpus: Splits) -> Splits:
    """The fault in the paper's loader: it adds the lowercased copy first, and then cuts off test, dev and train."""
    written = [*corpus.train, *corpus.dev, *corpus.test]
    doubled = [*written, *(sentence.with_tokens(map(casing.fold, sentence.tokens)) for sentence in written)]
    tenth = len(doubled) // 10
    return Splits(corpus.name, doubled[2 * tenth :], doubled[tenth : 2 * tenth], doubled[:tenth])


def _leak(lab: Lab, settings: Settings, corpus: Splits) -> tuple[Scores, str]:
    leaky = leaky_splits(corpus)
    seen = {tuple(sentence.tokens) for sentence in leaky.train}
    share = mean(tuple(map(casing.fold, sentence.tokens)) in seen for sentence in leaky.test)
    taggers = lab.train(f"{corpus.name}, leaked", settings.change(casing="cased"), leaky)
    note = (
        f"The leak is an experiment and no score. The paper doubled {corpus.name} before it split it. Doing the same "
        f"puts a lowercased copy of {share:.0%} of the test sentences in the training set. The published `both` "
        "figures for Brown and CoNLL-2000 come from that cut."
    )
    return Flavored(taggers, "cased", lab).score(leaky.test), note


def table10(lab: Lab) -> Table:
    """One model on other corpora, and the paper's leak."""
    treebank = "ptb-reduced" if is_available("ptb-reduced") else "treebank-sample"
    names = [lab.corpus] if lab.corpus else ["brown", "conll2000", treebank, "ud-en-ewt"]
    corpora = [lab.load(name, "pos", cpu_tokens=_CPU_TOKENS) for name in names]
    settings, rows = _settings(lab), lab.rows(PAPER_FLAVORS)
    columns, leads, notes = [], dict[str, Difference](), []
    for corpus in corpora:
        scores = sweep(lab, corpus.name, settings, corpus)
        columns.append(averages(corpus.name, scores, corpus.name, panel=corpus.name))
        leads |= lead_of_mixing(scores, label=corpus.name)
        if corpus.name == "conll2000" and "both" in rows:
            leaked, note = _leak(lab, settings, corpus)
            columns.append(averages("conll2000 with the leak", {"both": leaked}))
            notes.append(note)
    for name, values in paper.TABLE10.items():
        columns.append(published(paper.KUSTER, name, values, name if name in names else ""))
    if "brown" in names:
        notes.append("Brown's tags lose their marks for titles, headlines, cited words and foreign words here.")
    same = {"training and test splits": False, "embedding": _is_elmo(settings)}
    return Table(
        f"Table 10: each corpus's POS {_AVERAGE}",
        "flavor",
        rows,
        columns,
        _setup(lab, settings, corpora[0], same) | {"corpus": "; ".join(map(describe, corpora))},
        [Verdict.judge("Mixing is best, whatever the corpus.", leads)],
        notes,
    )


def table11(lab: Lab) -> Table:
    """With and without the CRF, and the time that each takes."""
    corpus, settings, rows = _corpus(lab, whole=_is_papers_model(lab)), _settings(lab), lab.rows(PAPER_FLAVORS)
    titles = {"softmax": "no CRF", "crf": "CRF"}
    scores, columns, times = {}, [], []
    for decoder, title in titles.items():
        models = train_flavors(lab, title, settings.change(decoder=decoder), corpus, rows)
        scores[decoder] = {flavor: model.score(corpus.test) for flavor, model in models.items()}
        seconds = {
            row: [median(epoch["cpu_seconds"] for epoch in tagger.history) for tagger in model.taggers]
            for row, model in models.items()
        }
        columns.append(averages(title, scores[decoder], decoder, panel=title))
        times.append(Column.of_seeds(f"{title}, CPU seconds an epoch", seconds, f"{decoder}_seconds"))
    gains = {f"{row}, CRF minus no CRF": scores["crf"][row] - scores["softmax"][row] for row in rows}
    return Table(
        f"Table 11: with and without the CRF, POS {_AVERAGE}",
        "flavor",
        rows,
        [
            *columns,
            *times,
            *(published(paper.KUSTER, title, paper.TABLE11[key], title) for key, title in titles.items()),
        ],
        _setup(lab, settings, corpus) | {"model": model_setup(lab, settings)["model"].replace(", crf", "")},
        [Verdict.judge("The CRF is better under every flavor.", gains)],
        ["The paper set out to show this, found no real difference, and advises leaving the CRF out."],
    )
