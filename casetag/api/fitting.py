"""Training of any method, from sentences to a bundle that can be saved."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from casetag.api import inputs
from casetag.api.engine import Engine, predict_baseline
from casetag.api.loading import untrained_bundle
from casetag.corpora.flavors import get_flavor
from casetag.corpora.spool import hold_out, spool
from casetag.runtime.labels import Output, gold_labels, to_example
from casetag.runtime.model import BaselineModel, Bundle, NeuralModel
from casetag.tasks import TASKS
from casetag.text import casing
from casetag.text.learned_tokenizer import LearnedTokenizer
from casetag.text.sentence import Sentence
from casetag.zoo.settings import Settings

#: A corpus's conventions show in this many sentences.
_TOKENIZER_SENTENCES = 50_000


def _fit_baseline(settings: Settings, train: Sequence[Sentence], dev: Sequence[Sentence]) -> BaselineModel:
    from casetag.baselines.registry import candidates

    settings = settings.change(scheme="iob2")
    (head,), flavor, seed = settings.heads, get_flavor(settings.training.casing), settings.training.seed
    examples = list(flavor.apply([to_example(sentence, settings) for sentence in train], seed=seed))
    output = Output.fit(head, settings, examples, TASKS[head.task].learn_forms(train))
    models = [BaselineModel(settings, (output,), tagger) for tagger in candidates(settings, examples)]
    plan = flavor.plan(len(dev), seed=seed)

    def dev_score(model: BaselineModel) -> float:
        gold = [gold_labels(dev[at], head) or [] for at, _ in plan]
        batch = [flavor.recase(dev[at], kind).tokens for at, kind in plan]
        found = [prediction.labels for prediction in predict_baseline(model, batch)]
        return output.task.selection_score(gold, found)

    return max(models, key=dev_score) if len(models) > 1 else models[0]


def fit_bundle(
    settings: Settings,
    train: Iterable[Sentence],
    dev: Iterable[Sentence] | None,
    *,
    truecaser: Bundle | None = None,
    start: Bundle | None = None,
    **network_options: Any,
) -> Bundle:
    """Train a model. The split into train and dev comes first and the casing flavor after, so that none can leak."""
    train = inputs.corpus(train, "training")
    if dev is not None:
        dev = inputs.corpus(dev, "dev")
    elif settings.method in ("neural", "crfsuite"):
        train, dev = hold_out(train, seed=settings.training.seed)
    else:
        dev = []
    task, seed = TASKS[settings.heads[0].task], settings.training.seed
    written, train, dev = train, spool(task.prepare(train, training=True, seed=seed)), spool(task.prepare(dev))
    flavor = get_flavor(settings.training.casing)
    if flavor.trains_on_truecased and truecaser:
        train, dev = (spool(flavor.source_text(split, Engine(truecaser).truecase)) for split in (train, dev))
    model: NeuralModel | BaselineModel
    history: Sequence[dict[str, float]] = ()
    if settings.method == "neural":
        from casetag.training.fit import choose_precision, fit_network

        first = start.model if start and isinstance(start.model, NeuralModel) else None
        model, history = fit_network(settings, train, dev, start=first, **network_options)
        model = choose_precision(model, dev)
    elif settings.method == "id-rules":
        start = untrained_bundle(settings, truecaser)
        model = start.model
    else:
        model = _fit_baseline(settings, train, dev)
    words = {casing.fold(word) for word in {word for sentence in train for word in sentence.tokens}}
    learned = LearnedTokenizer.fit(sentence.tokens for sentence in islice(written, _TOKENIZER_SENTENCES))
    start = start or Bundle(model)
    words.update(filter(None, start.known_words.split("\n")))
    # The text that a model is trained further on is too little to relearn its conventions from.
    tokenizer = (start.tokenizer or learned) if settings.method == "neural" else (learned or start.tokenizer)
    return Bundle(model, tokenizer, truecaser, start.spellings, "\n".join(sorted(words)), tuple(history))
