"""Training of any method, from sentences to a model that can be saved."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Protocol

from casetag.api import inputs
from casetag.api.loading import scorer_for, untrained_model
from casetag.corpora.flavors import get_flavor
from casetag.corpora.spool import hold_out, spool
from casetag.errors import InputError, SettingsError
from casetag.features.settings import CONTEXTUAL
from casetag.languages import PLAIN, get_language
from casetag.languages.detection import foreign_language
from casetag.pipeline.labelling import Labeller
from casetag.rewriting.capitals import Recaser
from casetag.runtime.labels import Output, gold_labels, to_example, to_units
from casetag.runtime.model import Model
from casetag.runtime.prediction import BaselineScorer, predict
from casetag.tasks import TASKS
from casetag.text import casing
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import Tokenizer
from casetag.zoo.settings import Settings

if TYPE_CHECKING:
    import tensorflow as tf

#: A corpus's conventions show in this many sentences.
_TOKENIZER_SENTENCES = 50_000

#: Sentences, or a function that gives fresh ones for each epoch, from its number.
TrainingText = Iterable[Sentence] | Callable[[int], Iterable[Sentence]]


class Trained(Protocol):
    """A tagger, as far as training needs one."""

    @property
    def model(self) -> Model: ...
    @property
    def labeller(self) -> Labeller: ...


def _checked(sentences: Iterable[Sentence], role: str, settings: Settings) -> Sequence[Sentence]:
    """The corpus, unless a token or a label is not text, which a model folder could not hold."""
    corpus = inputs.corpus(sentences, role)
    for number, sentence in enumerate(corpus, 1):
        columns = [("token", sentence.tokens), *(("label", gold_labels(sentence, head)) for head in settings.heads)]
        for what, values in columns:
            if wrong := [value for value in values or () if not isinstance(value, str)]:
                raise InputError(
                    f"{role} sentence {number} has the {what} {wrong[0]!r}, which is not text; "
                    f"give each {what} as a string, such as its name"
                )
    return corpus


def _prepared(sentences: Iterable[Sentence], settings: Settings, *, training: bool) -> Sequence[Sentence]:
    """The text as the first head's task learns from it. What is labelled for another head stays as it is."""
    first, *others = settings.heads
    prepare = partial(TASKS[first.task].prepare, training=training, seed=settings.training.seed)
    if not (columns := {head.column for head in others if head.column}):
        return spool(prepare(sentences))
    runs = groupby(sentences, lambda sentence: columns.isdisjoint(sentence.columns))
    return spool(chain.from_iterable(prepare(run) if is_own else run for is_own, run in runs))


def _is_cut_afresh(settings: Settings) -> bool:
    """Whether each epoch gets new windows of run-on text. A frozen ELMo or BERT would have to read them all again."""
    is_cached = not settings.features.fine_tune and not set(CONTEXTUAL).isdisjoint(settings.features.sources)
    return TASKS[settings.heads[0].task].adds_marks and not is_cached


def _fit_baseline(settings: Settings, train: Sequence[Sentence], dev: Sequence[Sentence]) -> Model:
    from casetag.baselines.registry import candidates

    settings = settings.change(scheme="iob2")
    (head,), flavor, seed = settings.heads, get_flavor(settings.training.casing), settings.training.seed
    examples = list(flavor.apply([to_example(sentence, settings) for sentence in train], seed=seed))
    if any("" in example.tags for example in examples):
        raise InputError(f'only a network can learn beside unknown labels (""), and {settings.method} is not one')
    output = Output.fit(head, settings, examples, TASKS[head.task].learn_forms(train))
    models = [Model.of_baseline(settings, output, baseline) for baseline in candidates(settings, examples)]
    plan = flavor.plan(len(dev), seed=seed)

    def dev_score(model: Model) -> float:
        gold = [gold_labels(dev[at], head) or [] for at, _ in plan]
        batch = [flavor.recase(dev[at], kind).tokens for at, kind in plan]
        (predictions,) = predict(model, BaselineScorer(model), batch, [output])
        return output.task.selection_score(gold, [prediction.labels for prediction in predictions])

    return max(models, key=dev_score) if len(models) > 1 else models[0]


def _labeller(model: Model) -> Labeller:
    """The model, ready to label tokens."""
    language = get_language(model.settings.language)
    tokenizer, truecaser = Tokenizer(language), _labeller(model.truecaser) if model.truecaser else None
    return Labeller(model, scorer_for(model), tokenizer, Recaser((), tokenizer, language), truecaser=truecaser)


def _truecased(sentences: Sequence[Sentence], settings: Settings, truecaser: Model | None) -> Sequence[Sentence]:
    """The sentences as the truecaser writes them, if the casing flavor trains on such text."""
    flavor = get_flavor(settings.training.casing)
    if not (flavor.trains_on_truecased and truecaser):
        return sentences
    labeller, head = _labeller(truecaser), next(output for output in truecaser.outputs if output.task.recases)
    return spool(
        flavor.source_text(sentences, lambda batch: [one.labels for one in labeller.predict(batch, [head])[0]])
    )


def _fit_network(
    settings: Settings,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    *,
    start: Model | None,
    teachers: Sequence[Model],
    **options: Any,
) -> Model:
    from casetag.training.fit import choose_precision, fit_network
    from casetag.training.teacher import Teacher

    def teaching(model: Model, scratch: Path | None = None) -> Teacher:
        labeller = _labeller(model)
        return Teacher(model, labeller.scorer, labeller.in_training_case, scratch)

    # Nobody asked for the starting model's probabilities, so they do not stay in the cache.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options |= {
            "start": start and teaching(start, Path(folder, "teacher")),
            "teachers": list(map(teaching, teachers)),
        }
        model, history = fit_network(settings, train, dev, **options)
    return replace(choose_precision(model, dev), history=tuple(history))


def fit_model(
    settings: Settings,
    train: TrainingText,
    dev: Iterable[Sentence] | None,
    *,
    truecaser: Model | None = None,
    start: Model | None = None,
    teachers: Sequence[Trained] = (),
    **network_options: Any,
) -> Model:
    """Train a model. The split into train and dev comes first and the casing flavor after, so that none can leak."""
    tutors = [teacher.model for teacher in teachers]
    involved = [settings, *(tutor.settings for tutor in tutors)]
    if teachers and any(one.method != "neural" or one.features.unit != "word" for one in involved):
        raise SettingsError("a teacher and the model that it teaches must both be networks that read words")
    if callable(train) and (dev is None or settings.method != "neural"):
        raise SettingsError("only a network with a dev set of its own can learn from fresh sentences in each epoch")

    def ready(sentences: Sequence[Sentence], *, training: bool, epoch: int = 0) -> Sequence[Sentence]:
        seeded = settings.change(seed=(settings.training.seed + epoch) % 2**31)
        return _truecased(_prepared(sentences, seeded, training=training), settings, truecaser)

    written = _checked(train(0) if callable(train) else train, "training", settings)
    if dev is not None:
        dev = _checked(dev, "dev", settings)
    elif settings.method in ("neural", "crfsuite"):
        written, dev = hold_out(written, seed=settings.training.seed)
    if callable(fresh := train):
        network_options["later"] = lambda at: ready(_checked(fresh(at), "training", settings), training=True, epoch=at)
    elif _is_cut_afresh(settings) and not tutors:
        network_options["later"] = lambda at: ready(written, training=True, epoch=at)
    train, dev = ready(written, training=True), ready(dev or [], training=False)
    if not tutors:
        TASKS[settings.heads[0].task].check_training_text(train, settings.heads[0].column)
    if settings.method == "neural":
        model = _fit_network(settings, train, dev, start=start, teachers=tutors, **network_options)
    elif settings.method == "id-rules":
        model = start = untrained_model(settings, truecaser)
    else:
        model = _fit_baseline(settings, train, dev)
    start = start or model
    if get_flavor(model.settings.training.casing).input == "truecased":
        truecaser = truecaser or start.truecaser
    words = {casing.fold(word) for word in {word for sentence in train for word in sentence.tokens}}
    words.update(filter(None, start.known_words.split("\n")))
    language = get_language(settings.language) if settings.language else None
    learned = LearnedTokenizer.fit((sentence.tokens for sentence in islice(written, _TOKENIZER_SENTENCES)), language)
    # The text that a model is trained further on is too little to relearn its conventions from.
    tokenizer = (start.tokenizer or learned) if settings.method == "neural" else (learned or start.tokenizer)
    known_words = "\n".join(sorted(words))
    model = replace(model, tokenizer=tokenizer, truecaser=truecaser, spellings=start.spellings, known_words=known_words)
    return _with_writing_of(written, replace(model, mark_style=start.mark_style))


def _with_writing_of(text: Sequence[Sentence], model: Model) -> Model:
    """The model with its training text's marks. One that has learnt another language no longer names its old one."""
    opening = [sentence.tokens for sentence in islice(text, _TOKENIZER_SENTENCES)]
    if model.marks_output:
        model = replace(model, mark_style=model.mark_style.learn(opening))
    named, sample = model.settings.language, " ".join(chain.from_iterable(opening[:1000]))
    if named and foreign_language(sample, get_language(named)):
        return replace(model, settings=model.settings.change(language=PLAIN.name))
    return model


def keras_dataset(
    tagger: Trained, sentences: Iterable[inputs.Tokens], *, training: bool = False, batch_size: int | None = None
) -> "tf.data.Dataset":
    """What `Tagger.dataset` gives."""
    from casetag.training.dataset import Batches
    from casetag.training.preparation import has_labels, time_columns, to_examples

    model = tagger.model
    if model.baseline:
        raise SettingsError(f"a {model.settings.method} tagger has no network, and so no dataset")
    settings = model.settings.change(batch_size=batch_size or model.settings.training.batch_size)
    given = [one if isinstance(one, Sentence) else Sentence(one) for one in sentences]
    corpus = _checked(given, "dataset", settings)
    if training:
        corpus = _truecased(_prepared(corpus, settings, training=True), settings, model.truecaser)
        examples = to_examples(corpus, settings)
    else:
        examples = []
        for sentence, tokens in zip(
            corpus, tagger.labeller.in_training_case([one.tokens for one in corpus]), strict=True
        ):
            labels = to_example(sentence, settings).columns if has_labels(sentence, settings) else {}
            examples.append(
                Sentence(list(to_units(tokens, settings)), columns=labels | time_columns(sentence, settings))
            )
    return Batches(examples, replace(model, settings=settings)).for_keras(training=training)
