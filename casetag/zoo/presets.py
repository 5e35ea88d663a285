"""The presets: named settings, at full size and at the smaller sizes of the `cpu` and `quick` profiles."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from casetag.errors import check_choice
from casetag.tasks import get_task
from casetag.zoo.settings import Head, Settings

PROFILES = ("quick", "cpu", "paper")

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Preset:
    """`values` differ from `Settings()`. `cpu` changes them again to suit two cores, and `full` in the other case."""

    description: str
    values: Values = field(default_factory=dict)
    cpu: Values = field(default_factory=dict)
    full: Values = field(default_factory=dict)
    method: str = "neural"


_QUICK: Values = {"epochs": 3, "hidden_units": 32, "batch_size": 16, "crfsuite_iterations": 20}
#: The papers use none of the defaults' extras.
_PLAIN: Values = {"optimizer": "adam", "average_weights": False, "unknown_rate": 0.0, "clip_norm": 0.0}
_FAST: Values = {"optimizer": "lazy-adam", "average_weights": True, "learning_rate": 0.008, "rate_decay": 0.2}
#: The rate is halved when two epochs have added under 0.1 points on dev, and training ends when three have. A rate that
#: fell with every epoch would end it early, and would favour a flavor that has more steps in an epoch.
_UNTIL_DEV_STOPS: Values = {
    **_FAST,
    "rate_decay": 0.0,
    "monitor": "score",
    "halve_after": 2,
    "patience": 3,
    "min_gain": 0.1,
    "epochs": 80,
}
_DEFAULT_CPU: Values = {**_UNTIL_DEV_STOPS, "batch_size": 48}
#: Chosen on the dev sets of Hungarian, Indonesian and English together, by benchmarks/defaults.py.
_ANY_LANGUAGE: Values = {
    "prefix_lengths": (1, 2, 3, 4),
    "suffix_lengths": (1, 2, 3, 4, 5),
    "max_characters": 20,
    "character_size": 32,
    "character_filters": 128,
    "filter_width": 4,
    "dropout": 0.5,
    "unknown_rate": 0.2,
    "batch_size": 16,
    "patience": 5,
}
_AS_WRITTEN: Values = {"casing": "cased"}

_KURNIAWAN: Values = {
    **_PLAIN,
    **_AS_WRITTEN,
    "embeddings": ("words", "prefixes", "suffixes", "char-cnn"),
    "word_size": 100,
    "affix_size": 20,
    "prefix_lengths": (2, 3),
    "suffix_lengths": (2, 3),
    "min_affix_count": 5,
    "character_size": 30,
    "character_filters": 30,
    "max_characters": 24,
    "hidden_units": 100,
    "dense_units": 100,
    "dropout": 0.25,
    "learning_rate": 0.003,
    "batch_size": 8,
    "clip_norm": 1.0,
    "monitor": "weighted_f1",
    "patience": 0,
    "halve_after": 2,
    "max_halvings": 5,
    "epochs": 50,
}
_KURNIAWAN_CPU: Values = {
    **_FAST,
    "word_size": 50,
    "hidden_units": 50,
    "max_characters": 12,
    "batch_size": 64,
    "epochs": 4,
}
_FEEDFORWARD: Values = {"encoder": "window", "window": 2}

PRESETS = {
    "bilstm-crf": Preset(
        "word, affix, shape and character-CNN embeddings; BiLSTM; CRF", {}, _DEFAULT_CPU, _ANY_LANGUAGE
    ),
    "bilstm": Preset(
        "the same with a softmax, which tags quicker", {"decoder": "softmax"}, _DEFAULT_CPU, _ANY_LANGUAGE
    ),
    "bert": Preset(
        "MiniLM (all-MiniLM-L6-v2), or the BERT that `--embedding` names, fine-tuned under a softmax",
        {
            "embeddings": ("bert:sentence-transformers/all-MiniLM-L6-v2",),
            "fine_tune": True,
            "encoder": "window",
            "window": 0,
            "decoder": "softmax",
            "dropout": 0.1,
            "learning_rate": 0.002,
            "pretrained_rate": 0.1,
            "warmup_steps": 50,
            "rate_decay": 1.0,
            "clip_norm": 1.0,
            "epochs": 4,
        },
    ),
    "paper-pos": Preset(
        "Kuster et al.'s POS tagger: one frozen embedding (ELMo); BiLSTM (512); CRF",
        {
            **_PLAIN,
            "embeddings": ("elmo",),
            "fold_words": False,
            "hidden_units": 512,
            "score_activation": "relu",
            "dropout": 0.0,
            "learning_rate": 0.001,
            "epochs": 40,
            "patience": 4,
            "min_gain": 0.1,
        },
        # At this rate a ReLU before the CRF would die for most tags.
        {
            **_UNTIL_DEV_STOPS,
            "hidden_units": 64,
            "score_activation": "linear",
            "learning_rate": 0.02,
            "clip_norm": 5.0,
            "bert_layers": 4,
        },
    ),
    "paper-ner": Preset(
        "Kuster et al.'s NER tagger: GloVe and a character BiLSTM (25); BiLSTM (200); highway; CRF",
        {
            **_PLAIN,
            "embeddings": ("glove", "char-lstm"),
            "fine_tune": True,
            "character_size": 30,
            "max_characters": 24,
            "hidden_units": 200,
            "highway": True,
            "dropout": 0.5,
            "optimizer": "sgd",
            "learning_rate": 0.015,
            "rate_decay": 0.05,
            "batch_size": 10,
            "clip_norm": 5.0,
            "epochs": 100,
            "patience": 10,
        },
        {**_UNTIL_DEV_STOPS, "hidden_units": 48, "max_characters": 10, "dropout": 0.3, "batch_size": 48},
    ),
    "paper-truecase": Preset(
        "Kuster et al.'s truecaser: characters; two BiLSTM layers (300); a binary softmax",
        {
            **_PLAIN,
            "unit": "character",
            "embeddings": ("words",),
            "fold_words": False,
            "min_word_count": 1,
            "rare_share": 0.005,
            "word_size": 300,
            "hidden_units": 300,
            "layers": 2,
            "decoder": "softmax",
            "dropout": 0.0,
            "learning_rate": 0.001,
            "batch_size": 100,
            "epochs": 30,
            "patience": 0,
            "monitor": "loss",
        },
        {**_UNTIL_DEV_STOPS, "word_size": 48, "hidden_units": 64, "batch_size": 64, "clip_norm": 5.0},
    ),
    "idn-ff": Preset(
        "Kurniawan and Aji's feedforward window with a softmax",
        {**_KURNIAWAN, **_FEEDFORWARD, "decoder": "softmax"},
        _KURNIAWAN_CPU,
    ),
    "idn-ff-crf": Preset("their feedforward window with a CRF", {**_KURNIAWAN, **_FEEDFORWARD}, _KURNIAWAN_CPU),
    "idn-bilstm": Preset("their BiLSTM with a softmax", {**_KURNIAWAN, "decoder": "softmax"}, _KURNIAWAN_CPU),
    "idn-bilstm-crf": Preset("their BiLSTM with a CRF", _KURNIAWAN, _KURNIAWAN_CPU),
    "idn-best": Preset(
        "our best tagger for their corpus: their features with longer affixes, averaged weights, no tanh layer",
        {
            **_FAST,
            **_AS_WRITTEN,
            "batch_size": 48,
            "rate_decay": 0.3,
            "epochs": 7,
            "embeddings": _KURNIAWAN["embeddings"],
            "prefix_lengths": (2, 3, 4),
            "monitor": "weighted_f1",
        },
    ),
    "majority": Preset("the most frequent tag, for every token", _AS_WRITTEN, method="majority"),
    "memo": Preset("the last tag seen for each word", _AS_WRITTEN, method="memo"),
    "memo-frequent": Preset("the most frequent tag of each word", _AS_WRITTEN, method="memo-frequent"),
    "crfsuite": Preset("a linear CRF on words and affixes in a window", _AS_WRITTEN, method="crfsuite"),
    "id-rules": Preset("rules for Indonesian; needs no training", _AS_WRITTEN, method="id-rules"),
}


def preset_settings(name: str | None, task: str, profile: str = "paper") -> Settings:
    """A preset's settings for a task. With no name it is the task's default; the `paper` profile is full size.

    Example:
        >>> preset_settings("paper-pos", "pos").network.hidden_units
        512
    """
    chosen = get_task(task)
    check_choice("profile", profile, PROFILES)
    check_choice("preset", name := name or chosen.preset, PRESETS)
    preset = PRESETS[name]
    sizes = {"paper": preset.full, "cpu": preset.cpu, "quick": {**preset.cpu, **_QUICK}}[profile]
    tasks = (task, *chosen.companions) if preset.method == "neural" else (task,)
    return Settings(preset.method, tuple(map(Head, tasks))).change(**{**preset.values, **sizes, **chosen.defaults})
