"""What is chosen and measured on dev once a model is trained: confidences, readiness to add marks, and scores."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

from casetag import Tagger
from casetag.api.loading import scorer_for
from casetag.corpora.registry import load_corpus
from casetag.corpora.speech import RECOGNISERS
from casetag.metrics.scores import total
from casetag.runtime.model import PAUSES, Model, layer_name
from casetag.runtime.pauses import corrected
from casetag.runtime.prediction import Scorer, predict
from casetag.text import casing
from recipes.agreement import with_heads_agreeing
from recipes.mixture import written_dev
from recipes.speech_scores import SPEECH, Heard, Scored, best_shifts, mark_scores, recognised, transcribed, utterances

#: For each head of written text, its dev corpus.
_WRITTEN = {"xpos": "ud-en-ewt", "ner": "uner-en-ewt", "truecased": "wiki"}


def _on_speech(model: Model, scorer: Scorer, recordings: Sequence[Heard]) -> Scored:
    return Scored.of(recordings, (mark_scores(model, scorer, one) for one in recordings))


def calibrate(model: Model, dev: Path) -> Model:
    """The model with confidences that fit dev, and its marks shifted for the best F1 on all kinds of speech."""
    from casetag.training.calibration import calibrated

    model = with_heads_agreeing(calibrated(model, scorer_for(model), written_dev(dev)))
    assert model.marks_output is not None
    layer, scorer = layer_name(model.marks_output.head, "scores"), scorer_for(model)
    kernel, biases = model.weights[layer]
    shifts = best_shifts([_on_speech(model, scorer, transcribed(corpus, "dev")) for corpus in SPEECH])
    return replace(model, weights={**model.weights, layer: [kernel, biases + shifts]})


def dev_scores(model: Model) -> dict[str, dict[str, float]]:
    """For each dev set, F1 or accuracy in percent. These are the network's own answers, before any rule."""
    tagger = Tagger.from_model(model)
    spoken = {corpus: transcribed(corpus, "dev") for corpus in SPEECH}
    # A model may do well on whole recordings, and still take a short text for one sentence.
    spoken["utterances"] = [pair for recordings in spoken.values() for one in recordings for pair in utterances(one)]
    scores = {name: _on_speech(model, tagger.scorer, recordings).figures() for name, recordings in spoken.items()}
    for recogniser in RECOGNISERS:
        calls = list(recognised(recogniser, "dev"))
        found = [mark_scores(model, tagger.scorer, call) for call in calls]
        if model.reads_pauses:
            found = [
                corrected(model.weights[PAUSES], own, call.timing()) for own, call in zip(found, calls, strict=True)
            ]
        scores[f"{recogniser}, with times"] = Scored.of(calls, found).figures()
    for column, corpus in _WRITTEN.items():
        (output,), dev = tagger.outputs(column), load_corpus(corpus).dev
        (answers,) = predict(model, tagger.scorer, [casing.fold_each(one.tokens) for one in dev], [output])
        gold = [one.tokens if output.task.recases else one.columns.get(column, one.tags) for one in dev]
        scores[f"{corpus}, lowercased"] = {column: total(output.task.counts(gold, [one.labels for one in answers])).f1}
    return {name: {kind: round(value, 2) for kind, value in figures.items()} for name, figures in scores.items()}


def mean_score(scores: dict[str, dict[str, float]]) -> float:
    """Each dev set counts alike."""
    return mean(mean(figures.values()) for figures in scores.values())
