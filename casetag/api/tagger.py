"""`Tagger`: one object to train, tag, score and save with, whatever the model."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from casetag.api import annotation, inputs
from casetag.api.configuring import choose_settings
from casetag.api.document import Document
from casetag.api.loading import Source, open_model, scorer_for, untrained_model
from casetag.api.recasing import Recaser
from casetag.compat import ReleasedTagger
from casetag.corpora.flavors import get_flavor
from casetag.errors import ModelError, SettingsError, check_choice, require
from casetag.files import PathLike
from casetag.runtime.batching import Batch
from casetag.runtime.folder import save_model
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.prediction import Prediction, Scorer
from casetag.tasks import TASKS
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import Tokenizer
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import CHARACTER_TRUECASER

if TYPE_CHECKING:
    import keras

    from casetag.api.evaluation import Report


def _tagger_of(model: "Tagger | Source") -> "Tagger":
    return model if isinstance(model, Tagger) else load(model)


def _names(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


class Tagger(ReleasedTagger):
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

    Example:
        >>> tagger = Tagger("ner", epochs=10).fit(casetag.read("train.conll", task="ner"))
        >>> tagger.predict([["we", "met", "in", "oslo"]])
        [['O', 'O', 'O', 'B-LOC']]
        >>> tagger.save("my-model")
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
        #: The model that `init` named.
        self.start = None if init is None else _tagger_of(init).model
        values = {**(values or {}), **settings, **({"casing": casing} if casing else {})}
        self.settings = choose_settings(task, preset, profile, values, _names(embeddings), self.start)
        self._truecaser = None if truecaser is None else _tagger_of(truecaser)
        if self._truecaser and not any(output.task.recases for output in self._truecaser.model.outputs):
            raise SettingsError("the model given as the truecaser does not truecase")
        self._model: Model | None = None

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """The tagger for a trained model."""
        return cls(preset=model.settings)._adopt(model)

    def _adopt(self, model: Model) -> Self:
        for made_from_model in ("scorer", "tokenizer", "recaser", "network"):
            vars(self).pop(made_from_model, None)
        self._model, self.settings = model, model.settings
        self._truecaser = model.truecaser and Tagger.from_model(model.truecaser)
        return self

    @property
    def model(self) -> Model:
        """The trained model as plain data."""
        if self._model is None and self.settings.method == "id-rules":
            self._adopt(untrained_model(self.settings, self.truecaser))
        if self._model is None:
            raise ModelError("this tagger is not trained yet; call fit, or casetag.load a model")
        return self._model

    @cached_property
    def scorer(self) -> Scorer:
        """What runs the model. It is safe to share between threads."""
        return scorer_for(self.model)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """What cuts raw text as the training corpus was cut."""
        return self.model.tokenizer or Tokenizer()

    @cached_property
    def recaser(self) -> Recaser:
        """The rules around the truecasing head."""
        return Recaser(self.model.spellings, self.tokenizer)

    @cached_property
    def network(self) -> "keras.Model":
        """The Keras functional model. Asking for it imports TensorFlow."""
        if self.model.baseline:
            raise ModelError(f"a {self.settings.method} tagger has no network")
        require("tensorflow")
        from casetag.network.build import build_network

        return build_network(self.model, self.model.weights)

    @property
    def task(self) -> str:
        """The task of the first head, which is the one that `predict` answers."""
        return self.settings.heads[0].task

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that the first head chooses among."""
        return self.model.outputs[0].labels

    @property
    def columns(self) -> list[str]:
        """The names of the model's answers: some of `upos`, `xpos`, `ner` and `truecased`."""
        return [output.column for output in self.model.outputs]

    @property
    def start_columns(self) -> list[str]:
        """The columns that the model given as `init` has for this task."""
        outputs = self.start.outputs if self.start else ()
        return [output.column for output in outputs if output.task is TASKS[self.task]]

    @property
    def history(self) -> list[Mapping[str, float]]:
        """Each training epoch's loss, dev score and time."""
        return list(self.model.history)

    def __repr__(self) -> str:
        heads = ", ".join(head.name for head in self.settings.heads)
        return f"<Tagger of {heads}: {self.settings.method}, casing {self.settings.training.casing}>"

    @property
    def truecaser(self) -> Model | None:
        """The model that a truecasing flavor passes its input through."""
        if get_flavor(self.settings.training.casing).input != "truecased":
            return None
        if self._truecaser:
            return self._truecaser.model
        return (self.start and self.start.truecaser) or open_model(CHARACTER_TRUECASER)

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
        model = fit_bundle(self.settings, train, dev, truecaser=self.truecaser, start=self.start, **options)
        return self._adopt(model)

    def with_words(self, words: Iterable[str]) -> Self:
        """A truecaser that always spells these words and phrases as given. Saving it keeps them."""
        if isinstance(words, str):
            raise TypeError(f"words is a list, as in [{words!r}]")
        self.truecasing_output()
        tagger = type(self).from_model(replace(self.model, spellings=(*self.model.spellings, *words)))
        tagger.scorer, tagger._truecaser = self.scorer, self._truecaser
        return tagger

    def outputs(self, columns: Collection[str] = ()) -> Sequence[Output]:
        """The heads that give these of the model's `columns`; by default all."""
        chosen = dict.fromkeys(_names(columns))
        for column in chosen:
            check_choice("column", column, self.columns)
        return [self.model.outputs[self.columns.index(column)] for column in chosen] or self.model.outputs

    def truecasing_output(self) -> Output:
        """The head that restores capitals. Raises a `ModelError` if there is none."""
        output = next((output for output in self.model.outputs if output.task.recases), None)
        if output is None:
            raise ModelError(f"this model gives {', '.join(self.columns)} and does not truecase; try en-truecase")
        return output

    def predictions(
        self, batch: Batch, outputs: Sequence[Output], *, confidence: bool = False
    ) -> list[list[Prediction]]:
        """For each output, the model's own prediction for each sentence, before any recasing rule."""
        return annotation.predict(self, batch, outputs, confidence=confidence)

    def in_training_case(self, batch: Batch) -> Batch:
        """The tokens as this model's casing flavor reads them: unchanged, lowercased or truecased."""

        def truecase(lowercased: Batch) -> list[list[str]]:
            assert self._truecaser is not None
            (found,) = self._truecaser.predictions(lowercased, [self._truecaser.truecasing_output()])
            return [prediction.labels for prediction in found]

        return get_flavor(self.settings.training.casing).transform(batch, truecase if self._truecaser else None)

    def predict(
        self, sentences: Iterable[inputs.Tokens], *, column: str | None = None, keep_capitals: bool = True
    ) -> list[list[str]]:
        """For each sentence of tokens: its tags, its IOB2 tags, or its tokens recased. `column` picks another head."""
        outputs = self.outputs(column or ())[:1]
        (found,) = annotation.label(self, inputs.token_lists(sentences), outputs, keep_capitals=keep_capitals)
        return [prediction.labels for prediction in found]

    def tag(
        self, sentences: Iterable[inputs.Tokens], *, columns: Collection[str] = (), keep_capitals: bool = True
    ) -> list[Sentence]:
        """The sentences with the model's answers as their label columns. CoNLL-U keeps the rest of its lines."""
        given = sentences if isinstance(sentences, str) else list(sentences)
        batch, outputs = inputs.token_lists(given), self.outputs(columns)
        names = [output.column for output in outputs]
        answers = annotation.label(self, batch, outputs, keep_capitals=keep_capitals)
        return [
            Sentence(
                tokens,
                columns={name: prediction.labels for name, prediction in zip(names, found, strict=True)},
                source_lines=sentence.source_lines if isinstance(sentence, Sentence) else (),
            )
            for sentence, tokens, *found in zip(given, batch, *answers, strict=True)
        ]

    def __call__(self, text: str, *, keep_capitals: bool = True) -> Document:
        """Tokenise and tag raw text."""
        return annotation.annotate(self, [text], self.model.outputs, keep_capitals=keep_capitals)[0]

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
            yield from annotation.annotate(self, batch, outputs, keep_capitals=keep_capitals, confidence=confidence)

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
        save_model(self.model, folder)


def load(model: Source, *, precision: str | None = None) -> Tagger:
    """Open a model of the zoo by name, or a model folder. `precision` is "float32" or "int8"; by default its own."""
    return Tagger.from_model(open_model(model, precision=precision))
