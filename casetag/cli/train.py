"""`casetag train`: a model for your own corpus."""

import logging
import sys
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from casetag.cli import options
from casetag.cli.assignments import given_settings
from casetag.cli.corpus import read_splits, task_of_corpus
from casetag.cli.guard import guard
from casetag.errors import ModelError, SettingsError
from casetag.languages import LANGUAGES
from casetag.tasks import TASKS
from casetag.text.sentence import Sentence

if TYPE_CHECKING:
    from casetag.api.tagger import Tagger

logger = logging.getLogger(__name__)


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


def train(
    source: Annotated[str | None, typer.Argument(metavar="TRAIN", help="A file, a folder or a named corpus.")] = None,
    task: Annotated[str | None, _option("--task", "TASK", f"One of {', '.join(TASKS)}.")] = None,
    out: Annotated[Path | None, _option("--out", "DIR", "The model folder to write.")] = None,
    dev: options.Dev = None,
    column: options.Column = None,
    preset: Annotated[str | None, _option("--preset", "NAME", "Such as bilstm-crf, bilstm, bert or crfsuite.")] = None,
    casing: options.Casing = None,
    embedding: options.Embeddings = None,
    language: Annotated[str | None, _option("--language", "NAME", f"One of {', '.join(LANGUAGES)}.")] = None,
    epochs: options.Epochs = None,
    seed: options.Seed = None,
    strategy: Annotated[
        Literal["mirrored", "multi-worker", "single"], typer.Option(help="mirrored uses all GPUs, or else the CPU.")
    ] = "mirrored",
    init: Annotated[str | None, _option("--init", "MODEL", "Train this model further.")] = None,
    heads: Annotated[
        list[str] | None, _option("--head", "TASK[,NAME=VALUE]", "Another head, such as ner,corpus=FILE,weight=2.")
    ] = None,
    teacher: Annotated[str | None, _option("--teacher", "MODEL", "Learn its probabilities where labels lack.")] = None,
    unlabelled: Annotated[Path | None, _option("--unlabelled", "FILE", "Raw text for the teacher to label.")] = None,
    settings: options.SettingsFile = None,
    assignments: options.Assignments = None,
    profile: Annotated[str | None, _option("--profile", "NAME", "paper, the full size; cpu or quick for less.")] = None,
    truecaser: Annotated[str | None, _option("--truecaser", "MODEL", "For the two truecase-* flavors.")] = None,
    folds: Annotated[int | None, _option("--folds", "K", "Cross-validate first. --out is then optional.")] = None,
    shuffle: Annotated[bool, typer.Option(help="Whether folds are drawn at random, or are runs of sentences.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print the cross-validation as JSON.")] = False,
    input_format: options.CorpusFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model. After a kill, the same command goes on from its last checkpoint."""
    from casetag.api.tagger import Tagger, load
    from casetag.cli.heads import add_heads, head_corpora
    from casetag.zoo.choices import Choices, read_choices

    if out is None and folds is None:
        raise SettingsError("name the model's folder with --out, or cross-validate with --folds")
    if folds is not None and (heads or teacher):
        raise SettingsError("--folds scores one head on its own corpus, so it takes neither --head nor --teacher")
    if unlabelled and not teacher:
        raise SettingsError("--unlabelled needs a --teacher to label the text")
    saved = read_choices(settings) if settings else Choices()
    task, preset, init = task or saved.task, preset or saved.preset, init or saved.init
    profile = profile or saved.profile or "paper"
    if out:
        # A model may be trained further in its own folder, which is replaced only once the new one is whole.
        start = None if init and Path(init).resolve() == out.resolve() else init
        read = dev, start, teacher, truecaser, unlabelled, settings, *(embedding or ()), *head_corpora(heads or ())
        guard([out, _checkpoint(out)], source, *read)
        _check_writable(out)
    flags = given_settings(assignments, epochs=epochs, seed=seed, language=language)
    values = {**saved.values, **flags}
    # A cluster must be joined before TensorFlow does anything else, and opening a model may use it.
    placement, is_writer = _join_cluster() if strategy == "multi-worker" else (strategy, True)
    task = task or (None if init or preset == "id-rules" or "heads" in values else task_of_corpus(source))
    untrained = partial(
        Tagger, task, preset, casing, embeddings=embedding or (), profile=profile, truecaser=truecaser, init=init
    )
    tagger, tutor = untrained(values=values), {"teacher": load(teacher)} if teacher else {}
    if source is None:
        if tagger.settings.method != "id-rules" or out is None:
            raise SettingsError("name the training corpus: casetag train TRAIN --task TASK --out DIR")
        _save(tagger, out)
        return
    reading = {"task": tagger.task, "column": column, "format": input_format, "encoding": encoding}
    sentences, held_out = read_splits(source, dev, reading, tagger.start_columns if column is None else ())
    if heads:
        how: dict[str, Any] = {
            "usual": {"corpus": source, "dev": dev},
            "reading": reading,
            "seed": tagger.settings.training.seed,
        }
        all_heads, sentences, held_out = add_heads(tagger.settings.heads, sentences, held_out, heads, **how)
        tagger = untrained(values=values | {"heads": all_heads})
    if unlabelled:
        sentences, held_out = _with_unlabelled(tagger, sentences, held_out, unlabelled, encoding)
    finished = None
    if folds is not None:
        from casetag.cli.folds import finished_folds_file, report_folds

        # The machines of a cluster share no cache, and so could not agree on where to go on.
        finished = None if strategy == "multi-worker" else finished_folds_file(tagger, sentences)
        with _callbacks(tagger) as bars:
            how = {"dev": held_out, "shuffle": shuffle, "strategy": placement, "callbacks": bars}
            report_folds(tagger, sentences, as_json=as_json, folds=folds, checkpoint=finished, **how)
    if out:
        checkpoint = _checkpoint(out)
        with _callbacks(tagger) as bars:
            tagger.fit(sentences, held_out, strategy=placement, checkpoint=checkpoint, callbacks=bars, **tutor)
        if is_writer:
            _save(tagger, out)
            checkpoint.unlink(missing_ok=True)
    if finished:
        finished.unlink(missing_ok=True)


def _checkpoint(out: Path) -> Path:
    return Path(f"{out.resolve()}.casetag-checkpoint")


def _with_unlabelled(
    tagger: "Tagger", train: Sequence[Sentence], dev: Sequence[Sentence] | None, file: Path, encoding: str | None
) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
    """The training text with a file's, and a dev set that is all labelled."""
    from casetag.corpora.reading import iter_read
    from casetag.corpora.spool import hold_out, spool

    if tasks := [head.task for head in tagger.settings.heads if TASKS[head.task].learns_from_text]:
        raise SettingsError(f"the task {tasks[0]} would take --unlabelled text as well written, and learn from it so")
    train, dev = (train, dev) if dev else hold_out(train, seed=tagger.settings.training.seed)
    return spool(chain(train, iter_read(file, format="text", labelled=False, encoding=encoding))), dev


def _check_writable(folder: Path) -> None:
    """Raise now the error that saving a model would raise after hours of training."""
    from casetag.runtime.folder import check_destination

    check_destination(folder)
    nearest = next(parent for parent in folder.resolve().parents if parent.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ModelError(f"cannot write {folder}: {nearest}: {error.strerror}") from None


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
