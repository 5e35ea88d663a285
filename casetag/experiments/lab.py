"""What every table is made with: the user's choices, corpora cut to the profile's size, and the kept trainings."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from casetag.api.tagger import Tagger, load
from casetag.corpora.registry import Splits, load_corpus
from casetag.errors import SettingsError, check_choice
from casetag.experiments.runs import Training, record_of, trained
from casetag.text.sentence import Sentence
from casetag.zoo.presets import PROFILES, preset_settings
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import CHARACTER_TRUECASER

#: The most tokens of train, dev and test. Only `quick` cuts a test set.
_CAPS: dict[str, tuple[int | None, ...]] = {
    "quick": (12_000, 2_000, 4_000),
    "cpu": (250_000, 32_000, None),
    "paper": (None, None, None),
}


def sample(sentences: list[Sentence], tokens: int | None) -> list[Sentence]:
    """A fixed random choice of sentences, in their order, with at most that many tokens."""
    if tokens is None:
        return sentences
    order = np.random.default_rng(0).permutation(len(sentences)).tolist()
    totals = accumulate(len(sentences[at]) for at in order)
    return [sentences[at] for at in sorted(at for at, total in zip(order, totals, strict=True) if total <= tokens)]


def guess_case(truecaser: Tagger, batch: Sequence[Sequence[str]]) -> list[list[str]]:
    """The tokens as the truecasing head alone writes them, which is what the papers score."""
    return [found.labels for found in truecaser.predictions(batch, [truecaser.truecasing_output()])[0]]


def describe(corpus: Splits) -> str:
    """A corpus's name and sizes."""
    sizes = " / ".join(f"{sum(map(len, part)):,}" for part in (corpus.train, corpus.dev, corpus.test))
    return f"{corpus.name} ({sizes} train / dev / test tokens)"


@dataclass
class Lab:
    """The fields are `reproduce`'s arguments.

    A table that picks its corpus or embeddings by what this machine has sets them here, so that its record names them.
    """

    out: Path
    profile: str = "cpu"
    corpus: str | None = None
    embeddings: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    truecaser: str | None = None
    only: Sequence[str] = ()
    jobs: int = 1
    seeds: int = 1
    #: What is known of each model that `train_all` has handed out.
    records: dict[str, dict[str, Any]] = field(default_factory=dict, init=False, repr=False)
    _truecased: dict[tuple[str, ...], list[str]] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        check_choice("profile", self.profile, PROFILES)
        Settings().change(**self.settings)
        if self.seeds < 1:
            raise SettingsError(f"seeds must be at least 1, not {self.seeds}")

    def rows(self, names: Sequence[str]) -> list[str]:
        """Those of a table's rows that were asked for."""
        for name in self.only:
            check_choice("row", name, names)
        return [name for name in names if name in self.only or not self.only]

    def load(self, name: str, task: str, *, cpu_tokens: int | None = None) -> Splits:
        """A corpus at the profile's size. With `cpu_tokens`, the `cpu` profile trains on no more than that."""
        corpus, caps = load_corpus(name, task=task), _CAPS[self.profile]
        if cpu_tokens and self.profile == "cpu":
            caps = (cpu_tokens, cpu_tokens // 8, None)
        parts = corpus.train, corpus.dev, corpus.test
        return Splits(name, *(sample(part, cap) for part, cap in zip(parts, caps, strict=True)))

    def preset(self, name: str, task: str, **values: Any) -> Settings:
        """A preset at the profile's size, with these values, and then the user's."""
        return preset_settings(name, task, self.profile).change(**{**values, **self.settings})

    def train_all(self, trainings: Mapping[str, Training]) -> dict[str, list[Tagger]]:
        """By label, each seed's model for some settings and a corpus. One is trained only if no earlier run did."""
        seeded, names = {}, {label: list[str]() for label in trainings}
        for step in range(self.seeds):
            for label, (settings, corpus) in trainings.items():
                # A baseline draws nothing at random.
                if step == 0 or settings.method == "neural":
                    seed = settings.training.seed + step
                    names[label].append(f"{label}, seed {seed}" if self.seeds > 1 else label)
                    seeded[names[label][-1]] = settings.change(seed=seed), corpus
        taggers = trained(seeded, self.out / "runs", self.jobs)
        self.records |= {name: record_of(tagger, *seeded[name]) for name, tagger in taggers.items()}
        return {label: [taggers[name] for name in names[label]] for label in trainings}

    def train(self, label: str, settings: Settings, corpus: Splits) -> list[Tagger]:
        """`train_all` for one label."""
        return self.train_all({label: (settings, corpus)})[label]

    def command(self, table: str) -> str:
        """What to type for this table again: `make`, unless it lacks a way to say it."""
        options = {
            "profile": "" if self.profile == "cpu" else self.profile,
            "seeds": str(self.seeds) if self.seeds > 1 else "",
            "corpus": self.corpus,
            "truecaser": self.truecaser,
            "only": ",".join(self.only),
        }
        given = [(name, value) for name, value in options.items() if value]
        given += [("embedding", embedding) for embedding in self.embeddings]
        if not self.settings and len(self.embeddings) < 2:
            return shlex.join(["make", table, *(f"{name.upper()}={value}" for name, value in given)])
        given += [("set", assignment) for assignment in self.assignments]
        return shlex.join(["casetag", "reproduce", table, *(f"--{name}={value}" for name, value in given)])

    @property
    def assignments(self) -> list[str]:
        """The user's settings, as `--set` takes them."""
        return [
            f"{name}={','.join(map(str, value)) if isinstance(value, list | tuple) else value}"
            for name, value in self.settings.items()
        ]

    @property
    def truecaser_name(self) -> str:
        return self.truecaser or CHARACTER_TRUECASER

    @cached_property
    def _truecaser(self) -> Tagger:
        truecaser = load(self.truecaser_name)
        if not any(output.task.recases for output in truecaser.outputs()):
            raise SettingsError(f"{self.truecaser_name} does not truecase")
        return truecaser

    def truecase(self, batch: Sequence[Sequence[str]]) -> list[list[str]]:
        """The truecaser of the TT and TA rows. It remembers, since every column of a table asks for the same text."""
        new = [tokens for tokens in dict.fromkeys(map(tuple, batch)) if tokens not in self._truecased]
        self._truecased.update(zip(new, guess_case(self._truecaser, new), strict=True))
        return [self._truecased[tuple(tokens)] for tokens in batch]
