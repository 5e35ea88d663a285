"""The NER tables: flavors (6), and the same models on Twitter (8)."""

from collections.abc import Callable, Sequence
from statistics import mean

from casetag.api.evaluation import without_labels
from casetag.corpora.flavors import PAPER_FLAVORS
from casetag.corpora.registry import Splits, is_available
from casetag.experiments.kuster import published as paper
from casetag.experiments.kuster.sweep import (
    AS_WRITTEN,
    LOWERCASED,
    Flavored,
    averages,
    casing_columns,
    comparable,
    mixing_verdicts,
    model_setup,
    train_flavors,
)
from casetag.experiments.lab import Lab, describe
from casetag.experiments.table import Column, Table, published
from casetag.features.vectors import DEFAULT_SOURCES, SAMPLE, vectors_available
from casetag.metrics.scores import Labels
from casetag.text import casing, spans
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

_CPU_TOKENS = 100_000
#: Its writers often leave a name in lowercase.
_WEB_TEXT = "uner-en-ewt"


def _model(lab: Lab) -> tuple[Splits, Settings, dict[str, str]]:
    """The corpus, the settings of the paper's tagger, and the lines of a table's setup that describe them."""
    has_glove = lab.profile == "paper" or vectors_available("glove", None)
    lab.corpus = lab.corpus or ("conll2003" if is_available("conll2003") else "wikineural-en")
    lab.embeddings = lab.embeddings or ["glove" if has_glove else f"word2vec:{SAMPLE}"]
    corpus = lab.load(lab.corpus, "ner", cpu_tokens=_CPU_TOKENS)
    settings = lab.preset("paper-ner", "ner").with_embeddings(*lab.embeddings)
    is_papers = not {"glove", f"glove:{DEFAULT_SOURCES['glove']}"}.isdisjoint(settings.features.embeddings)
    same = comparable(lab, {"corpus": corpus.name == "conll2003", "embedding": is_papers})
    return corpus, settings, {"corpus": describe(corpus), **model_setup(lab, settings), "comparable": same}


def _models(lab: Lab) -> tuple[Splits, dict[str, Flavored], dict[str, str]]:
    corpus, settings, setup = _model(lab)
    return corpus, train_flavors(lab, corpus.name, settings, corpus, lab.rows(PAPER_FLAVORS)), setup


def table6(lab: Lab) -> Table:
    """NER F1 under each flavor."""
    corpus, models, setup = _models(lab)
    scores = {flavor: model.score(corpus.test, list(casing.TEST_CASINGS)) for flavor, model in models.items()}
    return Table(
        "Table 6: NER span F1 under each casing flavor",
        "flavor",
        list(models),
        casing_columns(scores, paper.TABLE6, paper.TABLE7),
        setup,
        mixing_verdicts(scores),
        ["The published figures are on CoNLL-2003, with 100-d GloVe. Mayhew's are the originals of Table 7."],
    )


def share_without_capitals(sentences: Sequence[Sentence]) -> float:
    """The percentage of the entities that lowercasing would not change."""
    names = [" ".join(one.tokens[span.start : span.end]) for one in sentences for span in spans.to_spans(one.tags)]
    return 100 * mean(name == casing.fold(name) for name in names)


def table6_cased(lab: Lab) -> Table:
    """Why Table 6's `cased` model finds next to nothing in lowercased text. Each row changes one thing about it."""
    corpus, settings, setup = _model(lab)
    settings = settings.change(casing="cased")
    words_only = [one for one in settings.features.embeddings if one != "char-lstm"]
    changes = {
        "as in Table 6": (settings, corpus.name),
        "1% of sentences lowercased": (settings.change(casing="random", casing_shares=(99, 1, 0, 0)), corpus.name),
        "web text": (settings, _WEB_TEXT),
        "no characters": (settings.change(embeddings=words_only), corpus.name),
    }
    corpora = {row: lab.load(changes[row][1], "ner", cpu_tokens=_CPU_TOKENS) for row in lab.rows(list(changes))}
    taggers = lab.train_all({row: (changes[row][0], one) for row, one in corpora.items()})
    scores = {row: Flavored(taggers[row], "cased", lab).score(one.test) for row, one in corpora.items()}
    shares = {row: share_without_capitals(one.train) for row, one in corpora.items()}
    titles = {AS_WRITTEN: "as written", LOWERCASED: "lowercased"}
    return Table(
        "Table 6's cased model: what decides its span F1 on lowercased text",
        "change",
        list(corpora),
        [
            Column("% of the corpus's training entities with no capital", shares, "without_capitals"),
            *(
                Column.of_seeds(title, {row: one[key] for row, one in scores.items()}, key, title)
                for key, title in titles.items()
            ),
        ],
        setup | {"comparable": "the paper has no such table"},
        notes=[
            f"The web text is {_WEB_TEXT}, scored on its own test set. The 1% are drawn afresh in each epoch.",
            "With no characters, a model can tell case only by its word vectors, and GloVe's have none.",
        ],
    )


def without_mentions(sentences: Sequence[Sentence], labels: Labels) -> list[list[str]]:
    """The labels without the spans that touch an `@` or the user name after it."""
    result = []
    for sentence, tags in zip(sentences, labels, strict=True):
        tokens = sentence.tokens
        mentions = {at for at, token in enumerate(tokens) if token.startswith("@") or (at and tokens[at - 1] == "@")}
        kept = (span for span in spans.to_spans(tags) if mentions.isdisjoint(range(span.start, span.end)))
        result.append(spans.from_spans(kept, len(tags)))
    return result


def table8(lab: Lab) -> Table:
    """Table 6's models on the Broad Twitter Corpus, and how much of their loss is a matter of conventions."""
    _, models, setup = _models(lab)
    tweets = lab.load("btc", "ner").test

    def without_misc(labels: Labels) -> Labels:
        return without_labels(labels, ["MISC"])

    label_maps: dict[str, tuple[str, Callable[[Labels], Labels]]] = {
        "as_is": ("labels as they are", lambda labels: labels),
        "without_misc": ("MISC counted as O", without_misc),
        "without_mentions": ("and @ mentions left out", lambda labels: without_mentions(tweets, without_misc(labels))),
    }
    scores = {
        key: {flavor: model.score(tweets, relabel=relabel) for flavor, model in models.items()}
        for key, (_, relabel) in label_maps.items()
    }
    first, second, third = (mean(mean(one.averages) for one in by_flavor.values()) for by_flavor in scores.values())
    gold = [sentence.tags for sentence in tweets]
    spans_before, spans_after = (
        sum(len(spans.to_spans(tags)) for tags in side) for side in (gold, without_mentions(tweets, gold))
    )
    notes = [
        f"The corpus has no MISC type, so every MISC that a model finds is an error. Counting those as O is worth "
        f"{second - first:+.2f} points, on average over the flavors.",
        "The corpus splits `@` from the user name and labels each as an entity; those are "
        f"{1 - spans_after / spans_before:.0%} of its test spans. Leaving out every span that touches one, right or "
        f"predicted, is worth {third - second:+.2f} more.",
        "The verdicts are on the middle column. Neither paper says which label map it used.",
    ]
    return Table(
        "Table 8: NER span F1 on Twitter, the mean of as written and lowercased",
        "flavor",
        list(models),
        [
            *(averages(title, scores[key], key, panel=title) for key, (title, _) in label_maps.items()),
            *(published(source, source, values, label_maps["as_is"][0]) for source, values in paper.TABLE8.items()),
        ],
        setup | {"corpus": f"trained on {setup['corpus']}, tested on section F of btc ({len(tweets):,} tweets)"},
        mixing_verdicts(scores["without_misc"]),
        notes,
    )
