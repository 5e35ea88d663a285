"""`Tagger`: one object to train, tag, score and save with, whatever the model."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from casetag import limits
from casetag.api import evaluation
from casetag.api.annotation import annotate
from casetag.api.document import Document
from casetag.api.engine import Engine
from casetag.api.fitting import fit_bundle, untrained_bundle
from casetag.api.loading import Source, open_bundle
from casetag.api.recasing import Recaser, is_caseless
from casetag.corpora.flavors import get_flavor
from casetag.errors import LimitError, ModelError, SettingsError, check_choice
from casetag.files import PathLike
from casetag.runtime.folder import save_bundle
from casetag.runtime.labels import Output
from casetag.runtime.model import Bundle, NeuralModel
from casetag.text.sentence import Sentence
from casetag.zoo.presets import preset_settings
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import CHARACTER_TRUECASER

if TYPE_CHECKING:
    import keras

Tokens = Sequence[str] | Sentence


def _token_lists(sentences: Iterable[Tokens]) -> list[list[str]]:
    batch = []
    for sentence in [sentences] if isinstance(sentences, str) else sentences:
        if isinstance(sentence, str | bytes):
            raise TypeError('predict takes lists of tokens, as in [["a", "dog"]]; for raw text, call tagger(text)')
        tokens = sentence.tokens if isinstance(sentence, Sentence) else list(sentence)
        if len(tokens) > limits.SENTENCE_TOKENS:
            raise LimitError(f"sentence {len(batch) + 1} has over {limits.SENTENCE_TOKENS:,} tokens")
        try:
            "".join(tokens)
        except TypeError:
            raise TypeError(f"sentence {len(batch) + 1} has a token that is not a string") from None
        batch.append(tokens)
    return batch


def _bundle_of(model: "Tagger | Source") -> Bundle:
    return model.bundle if isinstance(model, Tagger) else open_bundle(model)


class Tagger:
    """A POS tagger, entity recogniser or truecaser.

    Args:
        task: "pos", "ner" or "truecase".
        preset: One of `casetag.zoo.presets.PRESETS`, or whole `Settings`; by default the task's usual one.
        casing: The casing flavor; by default the preset's.
        embeddings: Each `KIND` or `KIND:SOURCE`, in place of the preset's pretrained ones.
        profile: "paper" for the preset at full size, "cpu" or "quick" for less.
        truecaser: For the two truecasing flavors: a tagger, zoo name or folder.
        init: A tagger, zoo name or folder to train further. Its features and network are kept.
        **settings: Any setting by name, such as `hidden_units=200` or `epochs=5`.
    """

    def __init__(
        self,
        task: str = "pos",
        preset: str | Settings | None = None,
        casing: str | None = None,
        *,
        embeddings: Sequence[str] | str = (),
        profile: str = "paper",
        truecaser: "Tagger | Source" = CHARACTER_TRUECASER,
        init: "Tagger | Source | None" = None,
        **settings: Any,
    ) -> None:
        chosen = preset if isinstance(preset, Settings) else preset_settings(preset, task, profile)
        self._start = None if init is None else _bundle_of(init)
        if self._start:
            chosen = _settings_to_continue(chosen, self._start)
        if embeddings:
            chosen = chosen.with_embeddings(*([embeddings] if isinstance(embeddings, str) else embeddings))
        self.settings = chosen.change(**settings, **({"casing": casing} if casing else {}))
        self.settings.check()
        if self._start:
            _check_same_network(self.settings, chosen if not embeddings else self._start.model.settings)
        self._truecaser = truecaser
        untrained = untrained_bundle(self.settings)
        self._engine = Engine(untrained) if untrained else None

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """The tagger for a trained model."""
        tagger = cls(preset=bundle.model.settings)
        tagger._engine = Engine(bundle)
        return tagger

    @property
    def engine(self) -> Engine:
        """What runs the trained model."""
        if self._engine is None:
            raise ModelError("this tagger is not trained yet; call fit, or casetag.load a model")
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
    def history(self) -> list[Mapping[str, float]]:
        """Each training epoch's loss, dev score and time."""
        return list(self.bundle.history)

    @property
    def network(self) -> "keras.Model":
        """The Keras functional model. Asking for it imports TensorFlow."""
        if self.engine.network is None:
            raise ModelError(f"a {self.settings.method} tagger has no network")
        return self.engine.network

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
        truecaser = (
            _bundle_of(self._truecaser) if get_flavor(self.settings.training.casing).input == "truecased" else None
        )
        if truecaser and not Engine(truecaser).output_for("truecase"):
            raise SettingsError("the model given as the truecaser does not truecase")
        options = {"strategy": strategy, "checkpoint": checkpoint and Path(checkpoint), "callbacks": callbacks}
        self._engine = Engine(fit_bundle(self.settings, train, dev, truecaser=truecaser, start=self._start, **options))
        self.settings = self.bundle.model.settings
        self.__dict__.pop("_recaser", None)
        return self

    @cached_property
    def _recaser(self) -> Recaser:
        return Recaser(self.bundle.spellings, self.engine.tokenizer)

    def with_words(self, words: Iterable[str]) -> Self:
        """A truecaser that always spells these words and phrases as given. Saving it keeps them."""
        if isinstance(words, str):
            raise TypeError(f"words is a list, as in [{words!r}]")
        tagger = self.from_bundle(self.bundle)
        tagger._engine = self.engine.with_spellings((*self.bundle.spellings, *words))
        return tagger

    def _output(self, column: str | None) -> Output:
        if column is not None:
            check_choice("column", column, self.columns)
        return self.engine.outputs[self.columns.index(column) if column else 0]

    def predict(
        self, sentences: Iterable[Tokens], *, column: str | None = None, keep_capitals: bool = True
    ) -> list[list[str]]:
        """For each sentence of tokens: its tags, its IOB2 tags, or its tokens recased. `column` picks another head."""
        batch, output = _token_lists(sentences), self._output(column)
        found = [prediction.labels for prediction in self.engine.predict(batch, [output])[0]]
        if output.head.task != "truecase":
            return found
        return [
            self._recaser.tokens(tokens, guesses, keep_capitals=keep_capitals and not is_caseless(tokens))
            for tokens, guesses in zip(batch, found, strict=True)
        ]

    def __call__(self, text: str, *, keep_capitals: bool = True) -> Document:
        """Tokenise and tag raw text."""
        return annotate(self.engine, [text], self.engine.outputs, self._recaser, keep_capitals=keep_capitals)[0]

    def pipe(self, texts: Iterable[str], *, keep_capitals: bool = True, batch_size: int = 256) -> Iterator[Document]:
        """Call the tagger on many texts, which is quicker than one at a time and gives the same answers."""
        if isinstance(texts, str):
            raise TypeError("pipe takes a list of texts; for one text, call tagger(text)")
        remaining = iter(texts)
        while batch := list(islice(remaining, batch_size)):
            yield from annotate(self.engine, batch, self.engine.outputs, self._recaser, keep_capitals=keep_capitals)

    def restore(self, text: str, *, keep_capitals: bool = True, words: Iterable[str] = ()) -> str:
        """The text with its capitals restored, and nothing else changed.

        Capitals in a line of mixed case stay unless `keep_capitals` is false. `words` are spelled as given.
        """
        return (self.with_words(words) if words else self).restore_all([text], keep_capitals=keep_capitals)[0]

    def restore_all(self, texts: Sequence[str], *, keep_capitals: bool = True) -> list[str]:
        """`restore` for many texts in one batch."""
        output = self.engine.output_for("truecase")
        if output is None:
            raise ModelError(f"this model gives {', '.join(self.columns)} and does not truecase; try en-truecase")
        documents = annotate(self.engine, texts, [output], self._recaser, keep_capitals=keep_capitals, confidence=False)
        return [document.truecased for document in documents]

    def evaluate(
        self,
        test: Iterable[Sentence],
        *,
        column: str | None = None,
        ignore: Collection[str] = (),
        strict: str | None = None,
    ) -> evaluation.Report:
        """Scores in percent under `as_written`, `lowercased` and `uppercased`.

        Of several heads, it scores `column`, or the one whose labels the text has. Entities of the `ignore` labels
        count as `O`; with `strict` naming the text's span scheme, so do malformed ones. A truecaser is not shown
        the text's own capitals.
        """
        sentences = list(test)
        output = self._output(column) if column else evaluation.closest_output(sentences, self.engine.outputs)

        def predict(batch: list[list[str]]) -> list[list[str]]:
            return self.predict(batch, column=output.column, keep_capitals=False)

        known = set(self.bundle.known_words.split("\n"))
        return evaluation.evaluate(predict, sentences, output, known, ignore=ignore, strict=strict)

    def save(self, folder: PathLike) -> None:
        """Write a model folder, atomically. It replaces an earlier model there, and never anything else."""
        save_bundle(self.bundle, folder)


def _settings_to_continue(settings: Settings, start: Bundle) -> Settings:
    if settings.method != "neural" or not isinstance(start.model, NeuralModel):
        raise SettingsError("only a neural model can be trained further")
    inherited = replace(settings, features=start.model.settings.features, network=start.model.settings.network)
    return inherited.change(learning_rate=min(settings.training.learning_rate, 0.002))


def _check_same_network(settings: Settings, original: Settings) -> None:
    dropouts = {name: original.flat()[name] for name in ("dropout", "recurrent_dropout")}
    compared = settings.change(**dropouts)
    if (compared.features, compared.network) != (original.features, original.network):
        raise SettingsError("a model that is trained further keeps its features and sizes; only training can change")


def load(model: Source, *, precision: str | None = None) -> Tagger:
    """Open a model of the zoo by name, or a model folder. `precision` is "float32" or "int8"; by default its own."""
    return Tagger.from_bundle(open_bundle(model, precision=precision))
