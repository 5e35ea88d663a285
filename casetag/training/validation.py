"""A network's score on its dev set, in the casing that it is trained on."""

from collections.abc import Iterator, Sequence
from itertools import compress
from statistics import mean

from casetag.corpora.flavors import get_flavor
from casetag.errors import InputError
from casetag.metrics.scores import Counts, total, weighted_f1
from casetag.runtime.labels import Output, gold_labels
from casetag.runtime.model import Model
from casetag.runtime.prediction import Scorer, predict
from casetag.text.sentence import Sentence
from casetag.zoo.settings import TrainingSettings

_CHUNK_SENTENCES = 4096


def dev_chunks(
    dev: Sequence[Sentence], output: Output, settings: TrainingSettings
) -> Iterator[tuple[list[list[str]], list[list[str]]]]:
    """Some sentences' input tokens and right answers at a time. The draw of casings is the same in every epoch."""
    flavor = get_flavor("uncased" if output.task.learns_from_text else settings.casing)
    plan = flavor.plan(len(dev), seed=settings.seed, shares=settings.casing_shares).tolist()
    for start in range(0, len(plan), _CHUNK_SENTENCES):
        inputs, answers = [], []
        for at, kind in plan[start : start + _CHUNK_SENTENCES]:
            sentence = dev[at]
            if (gold := gold_labels(sentence, output.head)) is not None:
                inputs.append(list(map(flavor.casings[kind], sentence.tokens)))
                answers.append(gold)
        yield inputs, answers


def check_dev(dev: Sequence[Sentence], outputs: Sequence[Output]) -> None:
    """Refuse, before any training, a dev set that cannot score a head."""
    for output in outputs:
        if all(gold_labels(sentence, output.head) is None for sentence in dev):
            raise InputError(f"no dev sentence has {output.head.name} labels")


def dev_figures(model: Model, scorer: Scorer, dev: Sequence[Sentence]) -> dict[str, float]:
    """`val_score`, the mean over heads; each head's own if there are several; `val_weighted_f1` if it is monitored."""
    settings = model.settings.training
    scores, all_gold, all_found = {}, [], []
    for output in model.outputs:
        counts = Counts()
        for inputs, gold in dev_chunks(dev, output, settings):
            (predictions,) = predict(model, scorer, inputs, [output])
            # A token whose answer is unknown is not scored.
            found = [list(compress(one.labels, answers)) for one, answers in zip(predictions, gold, strict=True)]
            gold = [list(filter(None, answers)) for answers in gold]
            counts += total(output.task.counts(gold, found))
            if settings.monitor == "weighted_f1":
                all_gold += gold
                all_found += found
        scores[f"val_{output.head.name}"] = counts.f1
    figures = {"val_score": mean(scores.values())} | (scores if len(scores) > 1 else {})
    return figures | ({"val_weighted_f1": weighted_f1(all_gold, all_found)} if all_gold else {})
