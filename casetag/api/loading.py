"""Finding a model by zoo name or path, and what runs it."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from casetag.errors import ModelError, check_choice, require
from casetag.features.bert import FineTunedBert
from casetag.features.contextual import SETTINGS_FILE, Contextual
from casetag.files import PathLike, checksum, read_json
from casetag.forking import claim_tensorflow, delaying_forks
from casetag.runtime.folder import MANIFEST, is_model, load_model
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.prediction import BaselineScorer, Scorer
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import SHIPPED

#: A string is a zoo name if there is one; `./en` or a `Path` is always a folder.
Source = PathLike
PRECISIONS = ("float32", "int8")


class Origin(NamedTuple):
    """What it takes to open a model again, in another process."""

    source: str | Path
    precision: str
    #: Of the folder's manifest, so that a model that was saved over another is not taken for it.
    checksum: str

    @classmethod
    def of(cls, source: Source, model: Model) -> "Origin":
        if isinstance(source, str) and source in SHIPPED:
            return cls(source, model.precision, checksum(SHIPPED[source].path / MANIFEST))
        return cls(Path(source).resolve(), model.precision, checksum(Path(source) / MANIFEST))


def _restore_contextual(kind: str, folder: Path) -> Contextual:
    """A fine-tuned BERT opens with no TensorFlow, which it needs only to be trained further."""
    settings = read_json(folder / SETTINGS_FILE)

    def keras_layer(name: str) -> Any:
        from casetag.network.contextual.bert import Bert
        from casetag.network.contextual.embeddings import FineTuned

        return FineTuned(Bert(settings, None)).layer(name)

    if kind == settings["kind"] == "bert" and settings["fine_tune"]:
        return FineTunedBert(settings, keras_layer)
    require("tensorflow")
    from casetag.network.contextual.registry import restore_contextual

    return restore_contextual(kind, folder)


def scorer_for(model: Model) -> Scorer:
    """ONNX Runtime wherever it can run the model, and Keras for an embedding that needs it."""
    if model.baseline:
        return BaselineScorer(model)
    with delaying_forks():
        from casetag.runtime.scorer import OnnxScorer

    if OnnxScorer.can_run(model):
        return OnnxScorer(model)
    require("tensorflow")
    from casetag.network.build import build_network
    from casetag.network.scorer import KerasScorer

    claim_tensorflow()
    return KerasScorer(build_network(model, model.weights), model.featurizer)


def untrained_model(settings: Settings, truecaser: Model | None) -> Model:
    """The Indonesian rule tagger, which is the one method that needs no training."""
    from casetag.baselines.indonesian.tagger import IndonesianRules

    rules = IndonesianRules()
    model = Model.of_baseline(settings, Output(settings.heads[0], rules.tags, "iob2"), rules)
    return replace(model, tokenizer=rules.tokenizer, truecaser=truecaser)


def _only_heads(model: Model, names: tuple[str, ...]) -> Model:
    by_name = {output.head.name: output for output in model.outputs}
    model = model.with_outputs(*(by_name[name] for name in names if name in by_name))
    if not all(output.task.learns_from_text for output in model.outputs):
        return model
    # Whatever the other heads were trained on, these read lowercased text.
    return replace(model, settings=model.settings.change(casing="uncased"))


def open_model(source: Source, *, precision: str | None = None) -> Model:
    """The model that a name or path stands for."""
    shipped = SHIPPED.get(source) if isinstance(source, str) else None
    if not (shipped or is_model(source) or Path(source).exists()):
        raise ModelError(f"there is no model {str(source)!r}; give a model folder or one of {', '.join(SHIPPED)}")
    if precision is not None:
        check_choice("precision", precision, PRECISIONS)
    model = load_model(shipped.path if shipped else source, _restore_contextual)
    if shipped and shipped.heads:
        model = _only_heads(model, shipped.heads)
    return replace(model, precision=precision or model.precision)
