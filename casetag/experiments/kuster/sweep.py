"""One model under each casing flavor, scored on text as written and lowercased: the paper's basic experiment."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from casetag.api.tagger import Tagger
from casetag.corpora.flavors import PAPER_FLAVORS, get_flavor
from casetag.corpora.registry import Splits
from casetag.errors import SettingsError
from casetag.experiments.kuster.published import KUSTER, MAYHEW
from casetag.experiments.lab import Lab
from casetag.experiments.table import Column, Verdict, published
from casetag.metrics.bootstrap import Difference, compare
from casetag.metrics.scores import Counts, Labels
from casetag.tasks import get_task
from casetag.text.casing import TEST_CASINGS
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

AS_WRITTEN, LOWERCASED, _ = TEST_CASINGS
_MIXED = ("both", "half")


def as_array(counts: Iterable[Counts]) -> NDArray[np.int64]:
    """Each sentence's counts, (sentences, 3), as the bootstrap takes them."""
    return np.array([(one.right, one.found, one.gold) for one in counts])


@dataclass(frozen=True)
class Scores:
    """A model's counts for each test sentence, by casing."""

    counts: Mapping[str, NDArray[np.int64]]

    def __getitem__(self, casing: str) -> float:
        return Counts(*self.counts[casing].sum(axis=0).tolist()).f1

    @property
    def average(self) -> float:
        return mean((self[AS_WRITTEN], self[LOWERCASED]))

    def __sub__(self, other: "Scores") -> Difference:
        """The difference of the averages."""
        return compare(*([side.counts[AS_WRITTEN], side.counts[LOWERCASED]] for side in (self, other)))


@dataclass(frozen=True)
class Flavored:
    """A trained model, and the flavor whose transform its input goes through."""

    tagger: Tagger
    flavor: str
    lab: Lab

    def predict(self, test: Sequence[Sentence], casing: str) -> list[list[str]]:
        typed = [list(map(TEST_CASINGS[casing], sentence.tokens)) for sentence in test]
        inputs = get_flavor(self.flavor).transform(typed, self.lab.truecase)
        for contextual in self.tagger.model.featurizer.contextuals.values():
            # Tagging stores no vectors, and every flavor's model needs the same ones.
            contextual.prepare(inputs)
        return self.tagger.predict(inputs)

    def score(
        self,
        test: Sequence[Sentence],
        casings: Sequence[str] = (AS_WRITTEN, LOWERCASED),
        relabel: Callable[[Labels], Labels] = lambda labels: labels,
    ) -> Scores:
        """`relabel` changes the right and the predicted labels alike."""
        count, gold = get_task(self.tagger.task).counts, relabel([sentence.tags for sentence in test])
        return Scores({casing: as_array(count(gold, relabel(self.predict(test, casing)))) for casing in casings})


def train_flavors(lab: Lab, label: str, settings: Settings, corpus: Splits, rows: Iterable[str]) -> dict[str, Flavored]:
    """A model for each flavor. TT is the `cased` model, and TA a `cased` one of truecased text."""
    if not (corpus.train and corpus.dev):
        raise SettingsError(f"{corpus.name} is only a test set; a table needs a corpus to train on")
    labels, models = {}, {}
    for flavor in map(get_flavor, rows):
        train, dev = (list(flavor.source_text(part, lab.truecase)) for part in (corpus.train, corpus.dev))
        casing = "cased" if flavor.input == "truecased" else flavor.name
        labels[flavor.name] = f"{label}, {flavor.name if flavor.trains_on_truecased else casing}"
        models[labels[flavor.name]] = settings.change(casing=casing), replace(corpus, train=train, dev=dev)
    taggers = lab.train_all(models)
    return {flavor: Flavored(taggers[name], flavor, lab) for flavor, name in labels.items()}


def sweep(lab: Lab, label: str, settings: Settings, corpus: Splits) -> dict[str, Scores]:
    """The test scores under each of the paper's flavors."""
    models = train_flavors(lab, label, settings, corpus, lab.rows(PAPER_FLAVORS))
    return {flavor: model.score(corpus.test) for flavor, model in models.items()}


def averages(scores: Mapping[str, Scores]) -> dict[str, float]:
    """Each flavor's mean of the scores as written and lowercased."""
    return {flavor: one.average for flavor, one in scores.items()}


def lead_of_mixing(scores: Mapping[str, Scores], mixed: str = "both", label: str = "") -> dict[str, Difference]:
    """A mixed flavor minus the best of the paper's unmixed ones; nothing, unless all of those were run."""
    unmixed = [flavor for flavor in PAPER_FLAVORS if flavor not in _MIXED]
    if not {mixed, *unmixed} <= set(scores):
        return {}
    rival = max(unmixed, key=lambda flavor: scores[flavor].average)
    return {f"{label}{', ' if label else ''}{mixed} minus {rival}": scores[mixed] - scores[rival]}


def mixing_verdicts(scores: Mapping[str, Scores]) -> list[Verdict]:
    """The two halves of the paper's main hypothesis."""
    return [
        Verdict.judge("Mixing cased and uncased text gives the best average.", lead_of_mixing(scores, "both")),
        Verdict.judge("Lowercasing half the text does too, with no more data.", lead_of_mixing(scores, "half")),
    ]


def casing_columns(
    scores: Mapping[str, Scores], kuster: Mapping[str, Mapping[str, float]], mayhew: Mapping[str, float]
) -> list[Column]:
    """The layout of Tables 4 and 6, with the original's averages from Tables 5 and 7."""
    titles = {"test_cased": "as written", "test_uncased": "lowercased", "average": "average"}
    written, lowercased, uppercased = ({row: one[casing] for row, one in scores.items()} for casing in TEST_CASINGS)
    ours = zip(titles.items(), (written, lowercased, averages(scores)), strict=True)
    return [
        *(Column(title, values, key, panel=title) for (key, title), values in ours),
        Column("uppercased", uppercased),
        *(published(KUSTER, f"Kuster, {title}", kuster[key], title) for key, title in titles.items()),
        published(MAYHEW, "Mayhew, average", mayhew, "average"),
    ]


def with_width(name: str, source: str = "") -> str:
    """An embedding's name, with its width if it is GloVe, which comes in several."""
    width = re.search(r"glove-[a-z-]+(\d+)$", source or name)
    return f"{name} ({width[1]}-d)" if width else name


def model_setup(lab: Lab, settings: Settings) -> dict[str, str]:
    """The lines of a table's setup that say what was trained."""
    network = settings.network
    return {
        "embedding": ", ".join(map(with_width, settings.features.embeddings)),
        "model": f"BiLSTM ({network.hidden_units}), {network.decoder}, at most {settings.training.epochs} epochs",
        "truecaser": lab.truecaser_name,
    }


def comparable(lab: Lab, same: Mapping[str, bool]) -> str:
    """Whether a table can be held against the paper's. `same` says of each part whether it is the paper's."""
    parts = {**same, "profile": lab.profile == "paper", "settings": not lab.settings}
    differing = [f"the {name}" for name, is_same in parts.items() if not is_same]
    if not differing:
        return "yes"
    listed = " and ".join(filter(None, (", ".join(differing[:-1]), differing[-1])))
    return f"in trend only, because it differs from the paper in {listed}"
