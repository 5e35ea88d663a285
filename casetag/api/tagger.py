"""`Tagger`: one object to train, tag, score and save with, whatever the model."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from casetag.api import inputs
from casetag.api.annotation import annotate, label_tokens
from casetag.api.configuring import choose_settings
from casetag.api.document import Document
from casetag.api.engine import Engine
from casetag.api.loading import Source, open_bundle, untrained_bundle
from casetag.corpora.flavors import get_flavor
from casetag.errors import ModelError, SettingsError, check_choice
from casetag.files import PathLike
from casetag.runtime.folder import save_bundle
from casetag.runtime.labels import Output
from casetag.runtime.model import Bundle
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import CHARACTER_TRUECASER

if TYPE_CHECKING:
    import keras

    from casetag.api.evaluation import Report


def _bundle_of(model: "Tagger | Source") -> Bundle:
    return model.bundle if isinstance(model, Tagger) else open_bundle(model)


def _names(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


class Tagger:
    """A POS tagger, entity recogniser or truecaser.

    Args:
        task: "pos", "ner" or "truecase"; by default that of `init`, else "pos".
        preset: One of `casetag.zoo.presets.PRESETS`, or whole `Settings`; by default the task's usual one.
        casing: The casing flavor; by default that of `init`, else the preset's.
        embeddings: Each `KIND` or `KIND:SOURCE`, in place of the preset's pretrained ones.
        profile: "paper" for the preset at full size, "cpu" or "quick" for less.
        truecaser: For the two truecasing flavors: a tagger, zoo name or folder; by default `en-truecase-char`.
        init: A tagger, zoo name or folder to train further. Its features and network are kept.
        values: Settings by name, as `casetag.zoo.settings.read_settings` gives them. The other arguments win.
        **settings: Any setting by name, such as `hidden_units=200` or `epochs=5`.
    """

    def __init__(
        self,
        task: str | None = None,
        preset: str | Settings | None = None,
        casing: str | None = None,
        *,
        embeddings: Sequence[str] | str = (),
        profile: str = "paper",
        truecaser: "Tagger | Source | None" = None,
        init: "Tagger | Source | None" = None,
        values: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        self._start = None if init is None else _bundle_of(init)
        values = {**(values or {}), **settings, **({"casing": casing} if casing else {})}
        self.settings = choose_settings(task, preset, profile, values, _names(embeddings), self._start)
        self._truecaser = None if truecaser is None else _bundle_of(truecaser)
        if self._truecaser and not Engine(self._truecaser).output_for("truecase"):
            raise SettingsError("the model given as the truecaser does not truecase")
        self._engine: Engine | None = None

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """The tagger for a trained model."""
        tagger = cls(preset=bundle.model.settings)
        tagger._engine, tagger._truecaser = Engine(bundle), bundle.truecaser
        return tagger

    @property
    def engine(self) -> Engine:
        """What runs the trained model."""
        if self._engine is None:
            if self.settings.method != "id-rules":
                raise ModelError("this tagger is not trained yet; call fit, or casetag.load a model")
            self._engine = Engine(untrained_bundle(self.settings, self._needed_truecaser()))
        return self._engine

    @property
    def bundle(self) -> Bundle:
        """The trained model as plain data."""
        return self.engine.bundle

    @property
    def task(self) -> str:
        """The task of the first head, which is the one that `predict` answers."""
        return self.settings.heads[0].task

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that the first head chooses among."""
        return self.engine.outputs[0].labels

    @property
    def columns(self) -> list[str]:
        """The names of the model's answers: some of `upos`, `xpos`, `ner` and `truecased`."""
        return [output.column for output in self.engine.outputs]

    @property
    def start_columns(self) -> list[str]:
        """The columns that the model given as `init` has for this task."""
        outputs = self._start.model.outputs if self._start else ()
        return [output.column for output in outputs if output.head.task == self.task]

    @property
    def history(self) -> list[Mapping[str, float]]:
        """Each training epoch's loss, dev score and time."""
        return list(self.bundle.history)

    @property
    def network(self) -> "keras.Model":
        """The Keras functional model. Asking for it imports TensorFlow."""
        if self.engine.network is None:
            raise ModelError(f"a {self.settings.method} tagger has no network")
        return self.engine.network

    def __repr__(self) -> str:
        heads = ", ".join(head.name for head in self.settings.heads)
        return f"<Tagger of {heads}: {self.settings.method}, casing {self.settings.training.casing}>"

    def _needed_truecaser(self) -> Bundle | None:
        if get_flavor(self.settings.training.casing).input != "truecased":
            return None
        return self._truecaser or (self._start and self._start.truecaser) or open_bundle(CHARACTER_TRUECASER)

    def fit(
        self,
        train: Iterable[Sentence],
        dev: Iterable[Sentence] | None = None,
        *,
        strategy: Any = "mirrored",
        checkpoint: PathLike | None = None,
        callbacks: Sequence["keras.callbacks.Callback"] = (),
    ) -> Self:
        """Train, and keep the epoch that is best on `dev`, by default a seeded tenth of `train`.

        A large `train` that is an iterator streams from disk. `strategy` is "mirrored", "multi-worker", "single" or
        a `tf.distribute.Strategy`. With `checkpoint`, a file, a killed run goes on from its last finished epoch.
        """
        from casetag.api.fitting import fit_bundle

        options = {"strategy": strategy, "checkpoint": checkpoint and Path(checkpoint), "callbacks": callbacks}
        bundle = fit_bundle(self.settings, train, dev, truecaser=self._needed_truecaser(), start=self._start, **options)
        self._engine, self.settings = Engine(bundle), bundle.model.settings
        return self

    def with_words(self, words: Iterable[str]) -> Self:
        """A truecaser that always spells these words and phrases as given. Saving it keeps them."""
        if isinstance(words, str):
            raise TypeError(f"words is a list, as in [{words!r}]")
        self.truecasing_output()
        tagger = copy(self)
        tagger._engine = self.engine.with_spellings((*self.bundle.spellings, *words))
        return tagger

    def outputs(self, columns: Collection[str] = ()) -> Sequence[Output]:
        """The heads that give these of the model's `columns`; by default all."""
        chosen = dict.fromkeys(_names(columns))
        for column in chosen:
            check_choice("column", column, self.columns)
        return [self.engine.outputs[self.columns.index(column)] for column in chosen] or self.engine.outputs

    def truecasing_output(self) -> Output:
        """The head that restores capitals. Raises a `ModelError` if there is none."""
        output = self.engine.output_for("truecase")
        if output is None:
            raise ModelError(f"this model gives {', '.join(self.columns)} and does not truecase; try en-truecase")
        return output

    def predict(
        self, sentences: Iterable[inputs.Tokens], *, column: str | None = None, keep_capitals: bool = True
    ) -> list[list[str]]:
        """For each sentence of tokens: its tags, its IOB2 tags, or its tokens recased. `column` picks another head."""
        outputs = self.outputs(column or ())[:1]
        return label_tokens(self.engine, inputs.token_lists(sentences), outputs, keep_capitals=keep_capitals)[0]

    def tag(
        self, sentences: Iterable[inputs.Tokens], *, columns: Collection[str] = (), keep_capitals: bool = True
    ) -> list[Sentence]:
        """The sentences with the model's answers as their label columns. CoNLL-U keeps the rest of its lines."""
        given = sentences if isinstance(sentences, str) else list(sentences)
        batch, outputs = inputs.token_lists(given), self.outputs(columns)
        names = [output.column for output in outputs]
        answers = label_tokens(self.engine, batch, outputs, keep_capitals=keep_capitals)
        return [
            Sentence(
                tokens,
                columns=dict(zip(names, labels, strict=True)),
                source_lines=sentence.source_lines if isinstance(sentence, Sentence) else (),
            )
            for sentence, tokens, *labels in zip(given, batch, *answers, strict=True)
        ]

    def __call__(self, text: str, *, keep_capitals: bool = True) -> Document:
        """Tokenise and tag raw text."""
        return annotate(self.engine, [text], self.engine.outputs, keep_capitals=keep_capitals)[0]

    def pipe(
        self,
        texts: Iterable[str],
        *,
        columns: Collection[str] = (),
        keep_capitals: bool = True,
        confidence: bool = True,
        batch_size: int = 256,
    ) -> Iterator[Document]:
        """Call the tagger on many texts, which is quicker than one at a time and gives the same answers.

        Asking for only some `columns`, or for no `confidence`, is quicker again.
        """
        if isinstance(texts, str):
            raise TypeError("pipe takes a list of texts; for one text, call tagger(text)")
        if batch_size < 1:
            raise SettingsError(f"batch_size must be at least 1, not {batch_size}")
        remaining, outputs = iter(texts), self.outputs(columns)
        while batch := list(islice(remaining, batch_size)):
            yield from annotate(self.engine, batch, outputs, keep_capitals=keep_capitals, confidence=confidence)

    def restore(self, text: str, *, keep_capitals: bool = True, words: Iterable[str] = ()) -> str:
        """The text with its capitals restored, and nothing else changed.

        Capitals in a line of mixed case stay unless `keep_capitals` is false. `words` are spelled as given.
        """
        return (self.with_words(words) if words else self).restore_all([text], keep_capitals=keep_capitals)[0]

    def restore_all(self, texts: Iterable[str], *, keep_capitals: bool = True) -> list[str]:
        """`restore` for many texts, which is quicker than one at a time."""
        column = self.truecasing_output().column
        documents = self.pipe(texts, columns=[column], keep_capitals=keep_capitals, confidence=False)
        return [document.truecased for document in documents]

    def evaluate(
        self,
        test: Iterable[Sentence],
        *,
        column: str | None = None,
        ignore: Collection[str] = (),
        strict: str | bool | None = None,
    ) -> "Report":
        """Scores in percent under `as_written`, `lowercased` and `uppercased`.

        Of several heads, it scores `column`, or the one whose labels the text has. Entities of the `ignore` labels
        count as `O`. With `strict`, which may name the text's span scheme, so do malformed ones. A truecaser is not
        shown the text's own capitals.
        """
        from casetag.api import evaluation

        sentences = inputs.corpus(test, "test")
        output = evaluation.closest_output(sentences, self.outputs(column or ()))
        return evaluation.evaluate(self.engine, sentences, output, ignore=_names(ignore), strict=strict)

    def save(self, folder: PathLike) -> None:
        """Write a model folder, atomically. It replaces an earlier model there, and never anything else."""
        save_bundle(self.bundle, folder)


def load(model: Source, *, precision: str | None = None) -> Tagger:
    """Open a model of the zoo by name, or a model folder. `precision` is "float32" or "int8"; by default its own."""
    return Tagger.from_bundle(open_bundle(model, precision=precision))
