"""Everything that defines a model and its training. Each setting has one flat name, unique across the groups."""

import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from casetag.corpora.flavors import FLAVORS
from casetag.errors import InputError, SettingsError, check_choice
from casetag.features.settings import LEARNED, Checked, FeatureSettings, setting, split_embedding
from casetag.files import PathLike
from casetag.tasks import DEFAULT_TASK, TASKS

METHODS = ("neural", "majority", "memo", "memo-frequent", "crfsuite", "id-rules")
DECODERS = ("softmax", "crf")


@dataclass(frozen=True)
class Head(Checked):
    """One output of a model. It learns from the sentences that have its column.

    Example:
        >>> Tagger(heads=[Head("pos", "upos"), Head("ner", "ner", weight=2.0)])
    """

    task: str = setting(DEFAULT_TASK, choices=tuple(TASKS))
    #: The label column that it learns; empty for each sentence's chosen one.
    column: str = setting("")
    #: Empty for the network's `decoder`.
    decoder: str = setting("", choices=("", *DECODERS))
    #: The encoder layer that it reads, from 1; 0 for the last. A shallow head is quicker to run alone.
    depth: int = setting(0)
    #: What its loss counts for beside the other heads'.
    weight: float = setting(1.0)

    @property
    def name(self) -> str:
        return self.column or self.task


@dataclass(frozen=True)
class NetworkSettings(Checked):
    """The sizes of the graph: embed, encode, predict."""

    word_size: int = setting(64, least=1)
    affix_size: int = setting(16, least=1)
    shape_size: int = setting(12, least=1)
    character_size: int = setting(20, least=1)
    character_filters: int = setting(40, least=1)
    filter_width: int = setting(3, least=1)
    #: Units in each direction of the character BiLSTM.
    character_units: int = setting(25, least=1)
    encoder: str = setting("bilstm", choices=("bilstm", "window", "custom"))
    #: Keras's JSON for a `custom` encoder. `Tagger(encoder=layer)` sets both.
    encoder_config: str = setting("")
    #: Units in each direction of each BiLSTM layer.
    hidden_units: int = setting(128, least=1)
    layers: int = setting(1, least=1)
    #: Tokens on each side that the window encoder sees.
    window: int = setting(2)
    highway: bool = setting(False)
    #: Units of a tanh layer before the scores; 0 for none.
    dense_units: int = setting(0)
    score_activation: str = setting("linear", choices=("linear", "relu"))
    decoder: str = setting("crf", choices=DECODERS)
    #: The span scheme that an NER head learns. Its output is always IOB2.
    scheme: str = setting("iobes", choices=("iob2", "iobes"))
    dropout: float = setting(0.3, below=1)
    recurrent_dropout: float = setting(0.0, below=1)


@dataclass(frozen=True)
class TrainingSettings(Checked):
    """How a network is trained."""

    casing: str = setting("random", choices=tuple(FLAVORS))
    #: The odds with which `random` draws text as written, lowercased, uppercased and in title case.
    casing_shares: tuple[float, ...] = setting((4.0, 4.0, 2.0, 1.0))
    epochs: int = setting(30, least=1)
    #: Sentences in a batch, over all replicas together.
    batch_size: int = setting(32, least=1)
    #: If not 0, a batch holds about this many tokens instead, so that a few short sentences never make a whole step.
    batch_tokens: int = setting(0)
    #: Off, every batch is padded to the corpus's longest sentence, as Kuster et al. did.
    buckets: bool = setting(True)
    #: `lazy-adam` moves only the embedding rows that a batch uses; `sgd` has momentum 0.9; `soap` needs less text.
    optimizer: str = setting("lazy-adam", choices=("lazy-adam", "adam", "sgd", "soap"))
    learning_rate: float = setting(0.005)
    #: The rate of a fine-tuned ELMo or BERT, as a share of `learning_rate`.
    pretrained_rate: float = setting(0.05)
    #: Steps over which the rate rises from zero.
    warmup_steps: int = setting(0)
    #: The rate in epoch n, from 0, is divided by 1 + n times this.
    rate_decay: float = setting(0.0)
    #: With `linear`, the rate also falls step by step, to zero at the end of the last epoch.
    decay: str = setting("none", choices=("none", "linear"))
    #: The most that the norm of the whole gradient may be; 0 for no limit.
    clip_norm: float = setting(5.0)
    #: The chance that the `words` embedding takes a training token as unknown.
    unknown_rate: float = setting(0.1, below=1)
    #: Whether each epoch is judged, and kept, by the mean of its weights over its steps.
    average_weights: bool = setting(True)
    #: The dev figure that picks the best epoch. `score` is accuracy, span F1 or word F1, by task.
    monitor: str = setting("score", choices=("score", "weighted_f1", "loss"))
    #: Training stops after this many epochs with no gain; 0 never stops early.
    patience: int = setting(3)
    #: The least rise, in points, that counts as a gain.
    min_gain: float = setting(0.0)
    #: The rate is halved after this many epochs with no gain; 0 never halves it.
    halve_after: int = setting(0)
    #: Training stops at this many halvings.
    max_halvings: int = setting(5, least=1)
    #: For a model that is trained further: how many tokens of general text it rehearses for each of the new text.
    rehearsal: float = setting(1.0)
    #: The same model's share of the weights that are judged and kept, unless a head starts anew.
    start_share: float = setting(0.5, below=1)
    #: Whether each head's confidences are fitted to the dev set after training.
    calibrate: bool = setting(False)
    seed: int = setting(0, below=2**31)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.casing_shares) != 4 or not sum(self.casing_shares):
            raise SettingsError(f"casing_shares must be four numbers, not all zero, not {self.casing_shares}")


@dataclass(frozen=True)
class CrfsuiteSettings(Checked):
    """The values among which the `crfsuite` baseline chooses on dev."""

    crfsuite_l2: tuple[float, ...] = setting((0.01, 0.1))
    crfsuite_window: tuple[int, ...] = setting((0, 1))
    crfsuite_iterations: int = setting(200, least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.crfsuite_l2 and self.crfsuite_window):
            raise SettingsError("crfsuite_l2 and crfsuite_window each need at least one value")


_GROUPS = {
    "features": FeatureSettings,
    "network": NetworkSettings,
    "training": TrainingSettings,
    "crfsuite": CrfsuiteSettings,
}
_GROUP_OF = {entry.name: group for group, kind in _GROUPS.items() for entry in fields(kind)}
SETTING_NAMES = tuple(sorted(_GROUP_OF))
#: Written only where they are not at their default, since stored runs, searches and checkpoints are found by a digest
#: of settings that had none of these.
_LATER = (
    "weight",
    "language",
    "freeze_pieces",
    "decay",
    "batch_tokens",
    "rehearsal",
    "start_share",
    "calibrate",
    "bert_dropout",
    "encoder_config",
)


def _stored(group: Checked) -> dict[str, Any]:
    unsaid = {entry.name: entry.default for entry in fields(group) if entry.name in _LATER}
    return {name: value for name, value in asdict(group).items() if name not in unsaid or value != unsaid[name]}


def _head(head: Head | Mapping[str, Any] | str) -> Head:
    if isinstance(head, Mapping):
        for name in head:
            check_choice("setting of a head", name, [entry.name for entry in fields(Head)])
        return Head(**head)
    return head if isinstance(head, Head) else Head(head)


@dataclass(frozen=True)
class Settings:
    """A model of the zoo."""

    method: str = "neural"
    heads: tuple[Head, ...] = (Head(),)
    features: FeatureSettings = field(default_factory=FeatureSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)
    crfsuite: CrfsuiteSettings = field(default_factory=CrfsuiteSettings)

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        names = [head.name for head in self.heads]
        if not names or len(set(names)) < len(names):
            raise SettingsError(f"a model needs one or more heads with different names, not {names}")

    @property
    def language(self) -> str | None:
        """The name of the model's language, if it has one."""
        return self.features.language or None

    def check(self) -> None:
        """Refuse settings that are each valid but do not go together."""
        only_recases = all(TASKS[head.task].recases for head in self.heads)
        if self.method != "neural" and len(self.heads) > 1:
            raise SettingsError(f"only a network can have several heads, and {self.method} is not one")
        if self.features.unit == "character" and not only_recases:
            raise SettingsError("only a truecaser can read characters; this preset needs the task truecase")
        if only_recases and self.training.casing != "uncased":
            raise SettingsError(f"a truecaser reads lowercased text: its casing is uncased, not {self.training.casing}")
        if self.network.encoder == "custom" and not self.network.encoder_config:
            raise SettingsError("a custom encoder is given as a Keras layer, in Python: Tagger(encoder=layer)")
        layers = self.network.layers if self.network.encoder == "bilstm" else 1
        if any(head.depth > layers for head in self.heads):
            raise SettingsError(f"a head reads deeper than the encoder's {layers} layers")

    def change(self, **values: Any) -> "Settings":
        """A copy with other values, by flat name: `settings.change(hidden_units=200, epochs=5)`.

        `heads` lists `Head`s, tables of their settings, or task names.
        """
        heads = values.pop("heads", self.heads)
        heads = tuple(map(_head, heads if isinstance(heads, list | tuple) else [heads]))
        changes: dict[str, dict[str, Any]] = {}
        for name, value in values.items():
            check_choice("setting", name, SETTING_NAMES)
            changes.setdefault(_GROUP_OF[name], {})[name] = value
        groups = {group: replace(getattr(self, group), **new) for group, new in changes.items()}
        return replace(self, heads=heads, **groups)

    def with_embeddings(self, *embeddings: str) -> "Settings":
        """A copy in which these take the place of the pretrained embeddings. Learned ones stay."""
        kinds = {split_embedding(embedding)[0] for embedding in embeddings}
        kept = [kind for kind in self.features.sources if kind in LEARNED and kind not in kinds]
        return self.change(embeddings=(*kept, *embeddings))

    def flat(self) -> dict[str, Any]:
        """Every setting, by flat name."""
        return {name: getattr(getattr(self, group), name) for name, group in _GROUP_OF.items()}

    def to_json(self) -> dict[str, Any]:
        """The settings as a model folder holds them."""
        values = {name: value for group in _GROUPS for name, value in _stored(getattr(self, group)).items()}
        return {"method": self.method, "heads": list(map(_stored, self.heads)), **values}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Settings":
        """The reverse of `to_json`."""
        values = dict(saved)
        return cls(values.pop("method")).change(heads=values.pop("heads"), **values)


def read_toml(path: PathLike) -> dict[str, Any]:
    """Read a TOML file, or raise an `InputError` that says where it is broken."""
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"not valid TOML in UTF-8: {error}", path) from None


def read_settings(path: PathLike) -> dict[str, Any]:
    """The checked values in the `[settings]` table of a TOML file, such as the one that a search writes."""
    values = read_toml(path).get("settings")
    if not isinstance(values, dict):
        raise InputError("there is no [settings] table", path)
    try:
        Settings().change(**values)
    except SettingsError as error:
        raise InputError(str(error), path) from None
    return values
