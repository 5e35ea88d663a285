"""The public interface, as lines of text. `python -m tests.compatibility.interface` adds new ones to interface.txt."""

import dataclasses
import inspect
import pkgutil
from operator import attrgetter
from pathlib import Path

import typer

import casetag
from casetag import errors, experiments
from casetag.cli.main import build_app
from casetag.corpora.flavors import FLAVORS
from casetag.corpora.registry import CORPORA
from casetag.serving.export import export
from casetag.serving.server import create_app
from casetag.zoo.presets import PRESETS
from casetag.zoo.settings import SETTING_NAMES
from casetag.zoo.shipped import SHIPPED

PINNED = Path(__file__).with_name("interface.txt")
#: What the manual and the notebooks show from inside the package.
SHOWN = (
    "casetag.baselines.indonesian.tagger.IndonesianRules",
    "casetag.corpora.writing.write",
    "casetag.features.featurizer.Featurizer.word_inputs",
    "casetag.features.keys.shape",
    "casetag.features.vectors.VectorTable.lookup",
    "casetag.features.vectors.VectorTable.save",
    "casetag.features.vectors.load_vectors",
    "casetag.network.contextual.registry.open_contextual",
    "casetag.text.learned_tokenizer.LearnedTokenizer.fit",
    "casetag.text.tokenizer.EnglishTokenizer.form",
    "casetag.text.tokenizer.EnglishTokenizer.sentences",
    "casetag.zoo.presets.PRESETS",
    "casetag.zoo.settings.read_settings",
)
SHOWN_ON_A_TAGGER = ("bundle.model.blueprint.featurizer.word_inputs", "engine.bundle", "engine.predict", "settings")


def _callable(name, function):
    yield f"python {name}"
    for at, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = f"argument {at}" if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else "keyword"
        is_optional = parameter.default is not parameter.empty or parameter.kind == parameter.VAR_KEYWORD
        if parameter.name != "self":
            yield f"python {name}: {place} {parameter.name}" + ("" if is_optional else " (required)")


def _python(name, value):
    is_error = inspect.isclass(value) and issubclass(value, Exception)
    yield from _callable(name, value) if callable(value) and not is_error else [f"python {name}"]
    if inspect.isclass(value) and not is_error:
        fields = [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        own = (name for kind in value.__mro__ if "casetag" in kind.__module__ for name in vars(kind))
        for member in sorted({*fields, *own}):
            if not member.startswith("_") or member in ("__call__", "__iter__", "__len__", "__getitem__"):
                found = getattr(value, member, None)
                yield from _python(f"{name}.{member}", found if inspect.isroutine(found) else None)


def _commands(name, command):
    yield f"command {name}"
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        for flag in [f"argument {arguments.index(parameter)}"] if parameter in arguments else parameter.opts:
            yield f"command {name}: {flag}" + (" (required)" if parameter.required else "")
    for child, subcommand in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {child}", subcommand)


def interface():
    lines = {f"python casetag.errors.{name}" for name in vars(errors) if name.endswith("Error")}
    for module in (casetag, experiments):
        lines.update(
            line for name in module.__all__ for line in _python(f"{module.__name__}.{name}", getattr(module, name))
        )
    for function in (export, create_app):
        lines.update(_callable(f"{function.__module__}.{function.__name__}", function))
    lines.update(line for name in SHOWN for line in _python(name, pkgutil.resolve_name(name)))
    tagger = casetag.load("en-pos")
    lines.update(f"attribute tagger.{path}" for path in SHOWN_ON_A_TAGGER if attrgetter(path)(tagger))
    lines.update(_commands("casetag", typer.main.get_command(build_app())))
    routes = create_app(casetag.Tagger(preset="id-rules"), "rules").routes
    lines.update(f"route {method} {route.path}" for route in routes for method in route.methods)
    names = {"model": SHIPPED, "preset": PRESETS, "flavor": FLAVORS, "setting": SETTING_NAMES, "corpus": CORPORA}
    names["table"] = experiments.TABLES
    return lines | {f"{kind} {name}" for kind, known in names.items() for name in known}


def pinned():
    return set(PINNED.read_text().splitlines())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | interface())))
