"""A preset on each of the authors' five folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean, stdev
from typing import Any

from casetag.api.tagger import Tagger
from casetag.corpora.registry import Splits
from casetag.experiments.kurniawan import published as paper
from casetag.experiments.lab import Lab
from casetag.experiments.table import Column
from casetag.metrics.scores import weighted_f1
from casetag.text.casing import TEST_CASINGS
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

#: For each fold, a score under each seed.
FoldScores = list[list[float]]


def f1(tagger: Tagger, sentences: Sequence[Sentence], casing: str = "as_written") -> float:
    """The paper's score: each tag's F1, weighted by its frequency."""
    inputs = [list(map(TEST_CASINGS[casing], sentence.tokens)) for sentence in sentences]
    return weighted_f1([sentence.tags for sentence in sentences], tagger.predict(inputs))


def over_folds(scores: FoldScores) -> list[float]:
    """Each seed's mean over the folds."""
    return [mean(by_fold) for by_fold in zip(*scores, strict=True)]


def summary(scores: dict[str, FoldScores], panel: str) -> list[Column]:
    """Each row's mean over the folds, and the sample standard deviation between folds."""
    spread = {row: stdev(map(mean, by_fold)) for row, by_fold in scores.items() if len(by_fold) > 1}
    return [
        Column.of_seeds("weighted F1", {row: over_folds(by_fold) for row, by_fold in scores.items()}, "f1", panel),
        Column("standard deviation", spread, "std"),
    ]


@dataclass
class Folds:
    """The five folds at a lab's profile."""

    lab: Lab

    @cached_property
    def corpora(self) -> list[Splits]:
        return [self.lab.load(f"idn-{fold}", "pos") for fold in range(1, 6)]

    def settings(self, preset: str, fold: int, **values: Any) -> Settings:
        """A preset for a fold, from 0. The authors' tuned values apply to the models that they were tuned for."""
        is_their_network = preset in paper.TABLE1 and self.lab.profile == "paper"
        tuned = paper.TUNED_CRFSUITE if preset == "crfsuite" else paper.TUNED_NEURAL if is_their_network else {}
        return self.lab.preset(preset, "pos", **{name: by_fold[fold] for name, by_fold in tuned.items()} | values)

    def taggers(self, label: str, preset: str, **values: Any) -> list[list[Tagger]]:
        """For each fold, a model under each seed."""
        models = {
            f"{label}, fold {fold + 1}": (self.settings(preset, fold, **values), corpus)
            for fold, corpus in enumerate(self.corpora)
        }
        return list(self.lab.train_all(models).values())

    def scores(self, taggers: Sequence[Sequence[Tagger]], split: str, casing: str = "as_written") -> FoldScores:
        """Each model's score on a split of its own fold."""
        return [
            [f1(tagger, getattr(corpus, split), casing) for tagger in by_seed]
            for by_seed, corpus in zip(taggers, self.corpora, strict=True)
        ]

    def setup(self, split: str) -> dict[str, str]:
        """The lines of a table's setup, once its models are trained."""
        has_networks = any(run["settings"]["method"] == "neural" for run in self.lab.records.values())
        if self.lab.profile == "quick":
            comparable = "no, a subset"
        elif self.lab.settings:
            comparable = "the same folds, but other settings"
        elif self.lab.profile == "cpu" and has_networks:
            comparable = "the same folds, but smaller networks, trained for a few epochs"
        else:
            comparable = "yes"
        return {
            "corpus": f"IDN Tagged Corpus, the {split} sets of the authors' five folds",
            "embedding": "learned from the corpus",
            "comparable": comparable,
        }
