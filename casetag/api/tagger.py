"""`Tagger`: one object to train, tag, score and save with, whatever the model."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from casetag.api import inputs
from casetag.api.configuring import choose_settings
from casetag.api.loading import Origin, Source, open_model, scorer_for, untrained_model
from casetag.api.text_calls import TextCalls
from casetag.corpora.flavors import get_flavor
from casetag.errors import ModelError, SettingsError, check_choice, require
from casetag.files import PathLike
from casetag.languages import Language, get_language
from casetag.pipeline.labelling import Labeller
from casetag.pipeline.pipeline import Options, Pipeline
from casetag.pipeline.values import RULE_TYPES
from casetag.rewriting.capitals import Recaser
from casetag.rewriting.word_list import checked
from casetag.runtime.batching import Batch
from casetag.runtime.folder import save_model
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.prediction import Prediction, Scorer
from casetag.tasks import TASKS
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import Tokenizer
from casetag.zoo.settings import Settings
from casetag.zoo.shipped import CHARACTER_TRUECASER, SHIPPED

if TYPE_CHECKING:
    import keras
    import tensorflow as tf

    from casetag.api.evaluation import Report
    from casetag.api.fitting import TrainingText


ENTITIES = ("names", "all")


def _tagger_of(model: "Tagger | Source") -> "Tagger":
    return model if isinstance(model, Tagger) else load(model)


def _names(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


class Tagger(TextCalls):
    """A POS tagger, entity recogniser, truecaser or punctuator. Its calls for raw text are those of `TextCalls`.

    Args:
        task: "pos", "ner", "truecase" or "punctuate"; by default that of `init`, else "pos".
        preset: One of `casetag.zoo.presets.PRESETS`, or whole `Settings`; by default the task's usual one.
        casing: The casing flavor; by default that of `init`, else the preset's.
        embeddings: Each `KIND` or `KIND:SOURCE`, in place of the preset's pretrained ones.
        profile: "paper" for the preset at full size, "cpu" or "quick" for less.
        truecaser: For the two truecasing flavors: a tagger, zoo name or folder; by default `en-truecase-char`.
        init: A tagger, zoo name or folder to train further. Its features, network and other heads are kept.
        values: Settings by name, as `casetag.zoo.settings.read_settings` gives them. The other arguments win.
        **settings: Any setting by name, such as `hidden_units=200` or `epochs=5`. `encoder` may also be a Keras layer
            or model, from (batch, time, width) and a mask to (batch, time, units).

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
        #: Which entities it finds: "names", or "all" the types that the model has.
        self.entities = "names"
        #: What `load` needs to open this model again.
        self._origin: Origin | None = None

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """The tagger for a trained model."""
        return cls(preset=model.settings)._adopt(model)

    def _adopt(self, model: Model) -> Self:
        for made_from_model in ("scorer", "tokenizer", "recaser", "labeller", "_network"):
            vars(self).pop(made_from_model, None)
        self._model, self.settings, self._origin = model, model.settings, None
        self._truecaser = Tagger.from_model(model.truecaser) if model.truecaser else None
        return self

    @property
    def model(self) -> Model:
        """The trained model as plain data."""
        if self._model is None and self.settings.method == "id-rules":
            self._adopt(untrained_model(self.settings, self.truecaser))
        if self._model is None:
            raise ModelError("this tagger is not trained yet; call fit, or casetag.load a model")
        return self._model

    @property
    def language(self) -> Language:
        """Whose rules cut and recase raw text."""
        return get_language(self.settings.language)

    @cached_property
    def scorer(self) -> Scorer:
        """What runs the model. It is safe to share between threads."""
        return scorer_for(self.model)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """What cuts raw text as the training corpus was cut."""
        return self.model.tokenizer or Tokenizer(self.language)

    @cached_property
    def recaser(self) -> Recaser:
        """The rules around the truecasing head."""
        return Recaser(self.model.spellings, self.tokenizer, self.language)

    @cached_property
    def labeller(self) -> Labeller:
        """The model with all that it takes to run it."""
        further = self.model.further_entities if self.entities == "all" else None
        truecaser = self._truecaser.labeller if self._truecaser else None
        return Labeller(self.model, self.scorer, self.tokenizer, self.recaser, further, truecaser)

    @property
    def network(self) -> "keras.Model":
        """The Keras functional model, with a copy of the weights. Asking for it imports TensorFlow."""
        return self._network

    @network.setter
    def network(self, _: object) -> None:
        raise AttributeError("a tagger's network cannot be replaced; to train another, use Tagger(encoder=layer)")

    @cached_property
    def _network(self) -> "keras.Model":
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
        return [output.column for output in self.model.usual_outputs]

    @property
    def can_punctuate(self) -> bool:
        """Whether the model predicts marks, and so finds the sentences of run-on text."""
        return self.model.marks_output is not None

    @property
    def entity_types(self) -> list[str]:
        """The types of entity that it finds, with those of its word list."""
        heads = [output for output in self.labeller.needed(self.outputs()) if output.task.has_spans]
        listed = [kind for _, kind in self.recaser.words.entities] if heads else []
        by_rule = RULE_TYPES if heads and self.labeller.further and self.language.spoken else ()
        learned = (label[2:] for output in heads for label in output.labels[1:])
        return list(dict.fromkeys([*learned, *by_rule, *listed]))

    @property
    def start_columns(self) -> list[str]:
        """The columns that the model given as `init` has for this task."""
        outputs = self.start.usual_outputs if self.start else ()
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
        train: "TrainingText",
        dev: Iterable[Sentence] | None = None,
        *,
        strategy: Any = "mirrored",
        checkpoint: PathLike | None = None,
        callbacks: Sequence["keras.callbacks.Callback"] = (),
        teacher: "Tagger | Source | list[Tagger | Source] | None" = None,
    ) -> Self:
        """Train, and keep the epoch that is best on `dev`, by default a seeded tenth of `train`.

        Args:
            train: Labelled sentences, or well-written text for a truecaser or punctuator. A large iterator streams.
                Or a function that gives fresh sentences for each epoch, from its number.
            dev: The sentences that choose the epoch.
            strategy: "mirrored", "multi-worker", "single" or a `tf.distribute.Strategy`.
            checkpoint: A file, with which a killed run goes on from where it was.
            callbacks: Keras callbacks, as `Model.fit` takes them.
            teacher: A tagger, zoo name or folder. Its probabilities stand in wherever a sentence has no label.
                With a list of them, the mean of their probabilities does.
        """
        from casetag.api.fitting import fit_model

        options = {"strategy": strategy, "checkpoint": checkpoint and Path(checkpoint), "callbacks": callbacks}
        teachers = [] if teacher is None else teacher if isinstance(teacher, list) else [teacher]
        options["teachers"] = list(map(_tagger_of, teachers))
        return self._adopt(fit_model(self.settings, train, dev, truecaser=self.truecaser, start=self.start, **options))

    def dataset(
        self, sentences: Iterable[inputs.Tokens], *, training: bool = False, batch_size: int | None = None
    ) -> "tf.data.Dataset":
        """Batches of (inputs, labels) for `network.predict`, `evaluate` and `fit`.

        Labels are ids, (batch, time), by head name, with -1 for none. The sentences come in order or, for `training`,
        shuffled, bucketed and recased afresh in each epoch.
        """
        from casetag.api.fitting import keras_dataset

        return keras_dataset(self, sentences, training=training, batch_size=batch_size)

    def _variant(self, model: Model) -> Self:
        """A tagger that shares this one's scorer and its cache."""
        tagger = type(self).from_model(model)
        tagger.scorer, tagger._truecaser = self.scorer, self._truecaser
        tagger.entities, tagger._origin = self.entities, self._origin
        return tagger

    def with_words(self, words: Iterable[str]) -> Self:
        """A tagger that always spells these words and phrases as given. Saving it keeps them.

        One that has a tab and a type after it, as in `"New Relic\\tORG"`, is also marked as that entity. One such
        as `"zag => ZAGG"` is a correction, which only `polish` makes.
        """
        if isinstance(words, str):
            raise TypeError(f"words is a list, as in [{words!r}]")
        if not self.can_punctuate and not any(output.task.has_spans for output in self.model.outputs):
            self.truecasing_output()
        return self._variant(replace(self.model, spellings=(*self.model.spellings, *checked(words))))

    def with_entities(self, entities: str) -> Self:
        """A tagger that finds "names" alone, or "all" its types: for `en`, also dates, amounts, products and more."""
        check_choice("entities", entities, ENTITIES)
        if entities == "all" and not self.model.further_entities:
            raise ModelError("this model has no head for further entity types; try en or en-large")
        tagger = self._variant(self.model)
        tagger.entities = entities
        return tagger

    def outputs(self, columns: Collection[str] = ()) -> Sequence[Output]:
        """The heads that give these columns; by default those of `columns`. `marks` and `entities` can be asked for."""
        by_column = {output.column: output for output in (*self.model.usual_outputs, *self.model.outputs)}
        for column in _names(columns):
            check_choice("column", column, by_column)
        return [by_column[column] for column in dict.fromkeys(_names(columns))] or self.model.usual_outputs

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
        return self.labeller.predict(batch, outputs, confidence=confidence)

    def pipeline(self, *, columns: Collection[str] = (), tags: bool = True, **options: Any) -> Pipeline:
        """What every call and command runs its text through.

        Args:
            columns: The answers to give; by default all. Fewer are quicker.
            tags: If false, no answer is given but the capitals, which is all that rewriting a text needs.
            **options: Those of `casetag.pipeline.pipeline.Options`.
        """
        punctuates = options["punctuate"] = bool(options.get("punctuate") or options.get("polish"))
        if punctuates and not self.can_punctuate:
            raise ModelError(f"this model gives {', '.join(self.columns)} and does not punctuate; try en")
        if tags:
            outputs = self.outputs(columns)
        else:
            outputs = [one for one in self.outputs() if one.task.recases] if punctuates else [self.truecasing_output()]
        # A model that names no language follows the English rules, but may have been trained on any.
        is_shipped = self._origin is not None and self._origin.source in SHIPPED
        if not (self.settings.language or is_shipped):
            options["skip_foreign"] = False
        return Pipeline(self.labeller, Options(outputs, **options))

    def predict(
        self, sentences: Iterable[inputs.Tokens], *, column: str | None = None, keep_capitals: bool = True
    ) -> list[list[str]]:
        """For each sentence of tokens: its tags, its IOB2 tags, or its tokens recased. `column` picks another head."""
        pipeline = self.pipeline(columns=column or self.columns[0], keep_capitals=keep_capitals)
        (found,) = pipeline.label(inputs.token_lists(sentences))
        return [prediction.labels for prediction in found]

    def tag(
        self, sentences: Iterable[inputs.Tokens], *, columns: Collection[str] = (), keep_capitals: bool = True
    ) -> list[Sentence]:
        """The sentences with the model's answers as their label columns. CoNLL-U keeps the rest of its lines."""
        given = sentences if isinstance(sentences, str) else list(sentences)
        batch, pipeline = inputs.token_lists(given), self.pipeline(columns=columns, keep_capitals=keep_capitals)
        names, answers = [output.column for output in pipeline.options.outputs], pipeline.label(batch)
        return [
            Sentence(
                tokens,
                columns={name: prediction.labels for name, prediction in zip(names, found, strict=True)},
                source_lines=sentence.source_lines if isinstance(sentence, Sentence) else (),
            )
            for sentence, tokens, *found in zip(given, batch, *answers, strict=True)
        ]

    def evaluate(
        self,
        test: Iterable[Sentence],
        *,
        column: str | None = None,
        ignore: Collection[str] = (),
        strict: str | bool | None = None,
        rename: Mapping[str, str] | None = None,
        errors: PathLike | None = None,
    ) -> "Report":
        """Scores in percent under `as_written`, `lowercased` and `uppercased`.

        Args:
            test: Labelled sentences, or well-written text, whose own capitals and marks the model is not shown.
            column: The head to score; by default the one whose labels the text has.
            ignore: Entity labels that count as `O`.
            strict: Whether malformed gold entities count as `O` too. It may name the text's span scheme.
            rename: The model's name for each label that the text names otherwise.
            errors: A CSV or TSV file, to list each mistake on the text as written.

        Example:
            >>> tagger.evaluate(test, rename={"PERSON": "PER"}, errors="errors.csv")["lowercased"]["score"]
        """
        from casetag.api.evaluation import Evaluation
        from casetag.api.mistakes import write_mistakes

        outputs = self.outputs(column or ())
        evaluation = Evaluation(self, test, outputs, ignore=_names(ignore), strict=strict, rename=rename)
        if errors:
            write_mistakes(evaluation.mistakes(), errors)
        return evaluation.report()

    def save(self, folder: PathLike) -> None:
        """Write a model folder, atomically. It replaces an earlier model there, and never anything else."""
        save_model(self.model, folder)
        self._origin = Origin.of(Path(folder), self.model)

    def __copy__(self) -> Self:
        tagger = object.__new__(type(self))
        vars(tagger).update(vars(self))
        return tagger

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A trained tagger pickles as a reference to its folder, which each process opens once."""
        if self._model is None:
            return super().__reduce_ex__(protocol)
        if self._origin is None:
            raise ModelError("a tagger is pickled as a reference to its folder, and this one has none; save it first")
        return _reopen, (self._origin, self.model.spellings, self.entities)


@lru_cache(maxsize=4)
def _open_once(origin: Origin) -> Tagger:
    tagger = load(origin.source, precision=origin.precision)
    if tagger._origin and tagger._origin.checksum != origin.checksum:
        raise ModelError(f"the model {origin.source} is not the one that this tagger was pickled with")
    return tagger


def _reopen(origin: Origin, spellings: tuple[str, ...], entities: str) -> Tagger:
    tagger = _open_once(origin)
    return tagger._variant(replace(tagger.model, spellings=spellings)).with_entities(entities)


def load(model: Source, *, precision: str | None = None, entities: str = "names") -> Tagger:
    """Open a model of the zoo by name, or a model folder.

    Args:
        model: A name from `casetag models`, such as "en" or "en-large", or a folder.
        precision: "float32" or "int8"; by default the model's own.
        entities: "all" adds dates, amounts and the other types of a model's second entity head.

    Example:
        >>> [entity.label for entity in casetag.load("en", entities="all")("ada paid ten dollars").entities]
        ['PER', 'MONEY']
    """
    tagger = Tagger.from_model(open_model(model, precision=precision))
    tagger._origin = Origin.of(model, tagger.model)
    return tagger if entities == "names" else tagger.with_entities(entities)
