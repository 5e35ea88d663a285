"""Finding a model by zoo name or path."""

from dataclasses import replace
from pathlib import Path

from casetag.errors import ModelError, check_choice
from casetag.features.contextual import Contextual
from casetag.files import PathLike
from casetag.runtime.folder import is_model, load_bundle
from casetag.runtime.labels import Output
from casetag.runtime.model import BaselineModel, Bundle, NeuralModel
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import SHIPPED

#: A string is a zoo name if there is one; `./en` or a `Path` is always a folder.
Source = PathLike
PRECISIONS = ("float32", "int8")


def _restore_contextual(kind: str, folder: Path) -> Contextual:
    from casetag.network.contextual.registry import restore_contextual

    return restore_contextual(kind, folder)


def untrained_bundle(settings: Settings, truecaser: Bundle | None) -> Bundle:
    """The Indonesian rule tagger, which is the one method that needs no training."""
    from casetag.baselines.indonesian.tagger import IndonesianRules

    rules = IndonesianRules()
    model = BaselineModel(settings, (Output(settings.heads[0], rules.tags, "iob2"),), rules)
    return Bundle(model, rules.tokenizer, truecaser)


def _only_heads(model: NeuralModel, names: tuple[str, ...]) -> NeuralModel:
    by_name = {output.head.name: output for output in model.outputs}
    model = model.with_outputs(*(by_name[name] for name in names))
    if any(output.head.task != "truecase" for output in model.outputs):
        return model
    # Whatever the other heads were trained on, this one read lowercased text.
    return replace(model, blueprint=replace(model.blueprint, settings=model.settings.change(casing="uncased")))


def open_bundle(source: Source, *, precision: str | None = None) -> Bundle:
    """The model that a name or path stands for."""
    shipped = SHIPPED.get(source) if isinstance(source, str) else None
    if not (shipped or is_model(source) or Path(source).exists()):
        raise ModelError(f"there is no model {str(source)!r}; give a model folder or one of {', '.join(SHIPPED)}")
    bundle = load_bundle(shipped.path if shipped else source, _restore_contextual)
    model = bundle.model
    if precision is not None:
        check_choice("precision", precision, PRECISIONS)
    if not isinstance(model, NeuralModel):
        return bundle
    if shipped and shipped.heads:
        model = _only_heads(model, shipped.heads)
    return replace(bundle, model=replace(model, precision=precision or model.precision))
