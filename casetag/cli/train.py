"""`casetag train`: a model for your own corpus."""

import json
import logging
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from casetag.cli import options
from casetag.errors import ModelError, SettingsError
from casetag.text.sentence import Sentence

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger

logger = logging.getLogger(__name__)


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


def train(
    source: Annotated[str | None, typer.Argument(metavar="TRAIN", help="A file, a folder or a named corpus.")] = None,
    task: Annotated[str | None, _option("--task", "TASK", "pos, ner or truecase.")] = None,
    out: Annotated[Path | None, _option("--out", "DIR", "The model folder to write.")] = None,
    dev: Annotated[
        str | None, _option("--dev", "FILE", "By default a named corpus's own, or a seeded tenth of TRAIN.")
    ] = None,
    column: options.Column = None,
    preset: Annotated[str | None, _option("--preset", "NAME", "Such as bilstm-crf, bilstm, bert or crfsuite.")] = None,
    casing: Annotated[
        str | None, _option("--casing", "FLAVOR", "random, cased, uncased, both, half, truecase-test or truecase-all.")
    ] = None,
    embedding: Annotated[
        list[str] | None, _option("--embedding", "KIND[:SOURCE]", "Such as glove:vectors.txt or bert. May be repeated.")
    ] = None,
    epochs: Annotated[int | None, _option("--epochs", "N", "The most epochs.")] = None,
    seed: Annotated[int | None, _option("--seed", "N", "The same seed gives the same model.")] = None,
    strategy: Annotated[
        Literal["mirrored", "multi-worker", "single"], typer.Option(help="mirrored uses all GPUs, or else the CPU.")
    ] = "mirrored",
    init: Annotated[str | None, _option("--init", "MODEL", "Train this model further.")] = None,
    settings: Annotated[Path | None, _option("--settings", "FILE", "TOML, as `casetag tune` writes it.")] = None,
    assignments: Annotated[
        list[str] | None, _option("--set", "NAME=VALUE", "Any setting, such as hidden_units=200. May be repeated.")
    ] = None,
    profile: Annotated[str, _option("--profile", "NAME", "paper for full size; cpu or quick for less.")] = "paper",
    truecaser: Annotated[str | None, _option("--truecaser", "MODEL", "For the two truecase-* flavors.")] = None,
    folds: Annotated[int | None, _option("--folds", "K", "Cross-validate first. --out is then optional.")] = None,
    shuffle: Annotated[bool, typer.Option(help="Whether folds are drawn at random, or are runs of sentences.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print the cross-validation as JSON.")] = False,
    input_format: options.CorpusFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model. After a kill, the same command goes on from the last finished epoch."""
    from casetag.api.tagger import Tagger
    from casetag.zoo.settings import read_settings

    if out is None and folds is None:
        raise SettingsError("name the model's folder with --out, or cross-validate with --folds")
    if out:
        check_writable(out)
    values = (read_settings(settings) if settings else {}) | dict(map(parse_assignment, assignments or ()))
    values |= {name: value for name, value in (("epochs", epochs), ("seed", seed)) if value is not None}
    # A cluster must be joined before TensorFlow does anything else, and opening a model may use it.
    placement, is_writer = _join_cluster() if strategy == "multi-worker" else (strategy, True)
    task = task or (None if init or preset == "id-rules" else _task_of_corpus(source))
    tagger = Tagger(
        task, preset, casing, embeddings=embedding or (), profile=profile, truecaser=truecaser, init=init, values=values
    )
    if source is None:
        if tagger.settings.method != "id-rules" or out is None:
            raise SettingsError("name the training corpus: casetag train TRAIN --task TASK --out DIR")
        _save(tagger, out)
        return
    reading = {"task": tagger.task, "column": column, "format": input_format, "encoding": encoding}
    sentences, held_out = read_splits(source, dev, reading, tagger.start_columns if column is None else ())
    if folds is not None:
        from casetag.api.validation import cross_validate
        from casetag.cli.reports import print_cross_validation

        with _callbacks(tagger) as bars:
            result = cross_validate(
                tagger, sentences, folds=folds, dev=held_out, shuffle=shuffle, strategy=placement, callbacks=bars
            )
        if as_json:
            print(json.dumps({"mean": result.mean, "std": result.std, "folds": result.folds}, indent=1))
        else:
            print_cross_validation(result, tagger.task)
    if out:
        checkpoint = Path(f"{out.resolve()}.casetag-checkpoint")
        with _callbacks(tagger) as bars:
            tagger.fit(sentences, held_out, strategy=placement, checkpoint=checkpoint, callbacks=bars)
        if is_writer:
            _save(tagger, out)
            checkpoint.unlink(missing_ok=True)


def check_writable(folder: Path) -> None:
    """Raise now the error that saving a model would raise after hours of training."""
    from casetag.runtime.folder import check_destination

    check_destination(folder)
    nearest = next(parent for parent in folder.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ModelError(f"cannot write {folder}: {nearest}: {error.strerror}") from None


def _parse_value(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False}.get(text.lower(), text.strip("\"'"))


def parse_assignment(assignment: str) -> tuple[str, Any]:
    """`"dropout=0.5"` gives `("dropout", 0.5)`. Commas divide a list."""
    name, sign, text = assignment.partition("=")
    if not sign:
        raise SettingsError(f"--set takes NAME=VALUE, as in hidden_units=200, not {assignment!r}")
    values = [_parse_value(item.strip()) for item in text.strip("[] ").split(",")]
    return name.strip().replace("-", "_"), values if len(values) > 1 else values[0]


def _task_of_corpus(source: str | None) -> str:
    from casetag.corpora.registry import CORPORA, corpus_name

    if name := source and corpus_name(source):
        return CORPORA[name].task
    raise SettingsError("name the corpus and its task: casetag train TRAIN --task pos|ner|truecase --out DIR")


def read_splits(
    source: str, dev: str | None, reading: Mapping[str, Any], columns: Sequence[str]
) -> tuple[Sequence[Sentence], Sequence[Sentence] | None]:
    """The training and dev sentences, on disk if they are many. One of `columns` is chosen where they have it."""
    from casetag.api.inputs import corpus
    from casetag.corpora.registry import corpus_name, load_corpus

    def chosen(sentence: Sentence) -> Sentence:
        others = [name for name in columns if name in sentence.columns]
        return sentence.choose(others[0]) if others and sentence.column not in others else sentence

    train: Iterable[Sentence] = ()
    held_out: Iterable[Sentence] = ()
    if (name := corpus_name(source)) and source in (name, f"{name}:train"):
        splits = load_corpus(name, column=reading["column"], task=reading["task"])
        train, held_out = splits.train, splits.dev
    train = train or options.read_corpus(source, "train", **reading)
    held_out = options.read_corpus(dev, "dev", **reading) if dev else held_out
    return corpus(map(chosen, train), "training"), corpus(map(chosen, held_out), "dev") if held_out else None


def _join_cluster() -> tuple[Any, bool]:
    """The strategy, and whether this process is the one that writes."""
    from casetag.training.strategies import get_strategy, is_chief

    strategy = get_strategy("multi-worker")
    return strategy, is_chief(strategy)


def _callbacks(tagger: "Tagger") -> AbstractContextManager[list[Any]]:
    """Outside a terminal, the line that is logged for each epoch serves as the progress bar."""
    if tagger.settings.method != "neural" or not sys.stderr.isatty():
        return nullcontext([])
    from casetag.cli.progress import progress_bars

    return progress_bars()


def _save(tagger: "Tagger", folder: Path) -> None:
    from casetag.zoo.shipped import SHIPPED

    tagger.save(folder)
    # Without the dot, that name would open the shipped model.
    logger.info("saved; use it with: casetag tag --model %s", f"./{folder}" if str(folder) in SHIPPED else folder)
