"""One model under each casing flavor, scored on text as written and lowercased: the paper's basic experiment."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mean

import numpy as np

from casetag.api.tagger import Tagger
from casetag.corpora.flavors import PAPER_FLAVORS, get_flavor
from casetag.corpora.registry import Splits
from casetag.errors import SettingsError
from casetag.experiments.evidence import Tallies, by_seed, difference, tally
from casetag.experiments.kuster.published import KUSTER, MAYHEW
from casetag.experiments.lab import Lab
from casetag.experiments.table import Column, Verdict, published
from casetag.metrics.bootstrap import Difference
from casetag.metrics.scores import Labels
from casetag.tasks import get_task
from casetag.text.casing import TEST_CASINGS
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

AS_WRITTEN, LOWERCASED, _ = TEST_CASINGS
_MIXED = ("both", "half")


@dataclass(frozen=True)
class Scores:
    """One flavor's counts for each test sentence, under each seed and in each of `casings`."""

    casings: Sequence[str]
    tallies: Tallies

    def _in(self, *casings: str) -> Tallies:
        return self.tallies[:, [self.casings.index(casing) for casing in casings]]

    def __getitem__(self, casing: str) -> list[float]:
        """Each seed's score."""
        return by_seed(self._in(casing))

    @property
    def averages(self) -> list[float]:
        """Each seed's mean of the scores as written and lowercased."""
        return by_seed(self._in(AS_WRITTEN, LOWERCASED))

    def __sub__(self, other: "Scores") -> Difference:
        """The difference of the averages."""
        return difference(*(side._in(AS_WRITTEN, LOWERCASED) for side in (self, other)))


@dataclass(frozen=True)
class Flavored:
    """A trained model for each seed, and the flavor whose transform their input goes through."""

    taggers: Sequence[Tagger]
    flavor: str
    lab: Lab

    def predict(self, test: Sequence[Sentence], casing: str) -> list[Labels]:
        """Each seed's labels for the text in one casing."""
        typed = [list(map(TEST_CASINGS[casing], sentence.tokens)) for sentence in test]
        inputs = get_flavor(self.flavor).transform(typed, self.lab.truecase)
        for contextual in self.taggers[0].model.featurizer.contextuals.values():
            # Tagging stores no vectors, and every flavor's model needs the same ones.
            contextual.prepare(inputs)
        return [tagger.predict(inputs) for tagger in self.taggers]

    def score(
        self,
        test: Sequence[Sentence],
        casings: Sequence[str] = (AS_WRITTEN, LOWERCASED),
        relabel: Callable[[Labels], Labels] = lambda labels: labels,
    ) -> Scores:
        """`relabel` changes the right and the predicted labels alike."""
        count, gold = get_task(self.taggers[0].task).counts, relabel([sentence.tags for sentence in test])
        # A flavor that lowercases its input reads the same text in every casing.
        read = casings if get_flavor(self.flavor).input == "unchanged" else [LOWERCASED] * len(casings)
        tallies = {one: [tally(count(gold, relabel(found))) for found in self.predict(test, one)] for one in set(read)}
        return Scores(casings, np.stack([tallies[casing] for casing in read], axis=1))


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


def averages(title: str, scores: Mapping[str, Scores], key: str = "", panel: str = "") -> Column:
    """Each flavor's mean of the scores as written and lowercased."""
    return Column.of_seeds(title, {flavor: one.averages for flavor, one in scores.items()}, key, panel)


def lead_of_mixing(scores: Mapping[str, Scores], mixed: str = "both", label: str = "") -> dict[str, Difference]:
    """A mixed flavor minus the best of the paper's unmixed ones; nothing, unless all of those were run."""
    unmixed = [flavor for flavor in PAPER_FLAVORS if flavor not in _MIXED]
    if not {mixed, *unmixed} <= set(scores):
        return {}
    rival = max(unmixed, key=lambda flavor: mean(scores[flavor].averages))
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
    return [
        Column.of_seeds("as written", written, "test_cased", "as written"),
        Column.of_seeds("lowercased", lowercased, "test_uncased", "lowercased"),
        averages("average", scores, "average", "average"),
        Column.of_seeds("uppercased", uppercased),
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
        "model": f"BiLSTM ({network.hidden_units}), {network.decoder}",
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
