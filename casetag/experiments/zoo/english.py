"""The recipe of the shipped English model: one encoder under four heads."""

import random
from dataclasses import replace
from pathlib import Path
from typing import Any

from casetag.api.tagger import Tagger
from casetag.experiments.zoo.corpus import CASE_COLUMN, dev_sentences, training_sentences
from casetag.experiments.zoo.vectors import english_vectors, mixed_case_forms
from casetag.files import cache_folder
from casetag.runtime.labels import by_folded
from casetag.runtime.model import Bundle, NeuralModel
from casetag.zoo.settings import Head, Settings

_WORDS = 170_000

# The POS heads read the first layer, so that `en-pos` runs only that one.
SETTINGS = Settings(
    heads=(
        Head("pos", "xpos", "softmax", depth=1),
        Head("pos", "upos", "softmax", depth=1),
        Head("ner", "ner", "crf"),
        Head("truecase", CASE_COLUMN, "softmax"),
    )
).change(
    embeddings=("words", "prefixes", "suffixes", "shape", "char-cnn", "vectors:en"),
    min_word_count=6,
    min_affix_count=8,
    missing_vectors="zero",
    fold_shouting=True,
    word_size=48,
    affix_size=12,
    character_filters=32,
    max_characters=12,
    hidden_units=128,
    layers=2,
    dropout=0.25,
    unknown_rate=0.1,
    casing_shares=(0.3, 0.62, 0.03, 0.05),
    batch_size=64,
    learning_rate=0.005,
    rate_decay=0.45,
    epochs=6,
)

_FINISH = SETTINGS.change(casing_shares=(0.47, 0.47, 0.02, 0.04), learning_rate=0.001, rate_decay=1.0, epochs=2, seed=1)
_FINISH_SHARE = 0.3

#: English spellings that need no context, and that the training text lacks or has both ways.
_SPELLINGS = ("I", "iOS", "iPadOS", "macOS", "PyTorch", "TensorFlow", "ChatGPT", "OpenAI", "TikTok", "WhatsApp")


def train_english(spacy_model: Path, **fit_options: Any) -> Bundle:
    """The first stage. `spacy_model` is the data folder of `en_core_web_lg`, whose vectors are CC0."""
    vectors = cache_folder("zoo", "vectors")
    english_vectors(spacy_model, words=_WORDS).save(vectors)
    tagger = Tagger(preset=SETTINGS, embeddings=[f"vectors:{vectors}"])
    bundle = tagger.fit(training_sentences(), dev_sentences(), **fit_options).bundle
    model = bundle.model
    assert isinstance(model, NeuralModel)
    # The vectors' forms come from casual text (`CoD`, `BoA`), so they serve only words that the corpus lacks.
    known = set(bundle.known_words.split("\n"))
    extra = {word: form for word, form in by_folded(mixed_case_forms(spacy_model)).items() if word not in known}
    *others, truecasing = model.outputs
    blueprint = replace(model.blueprint, settings=SETTINGS)
    model = replace(model, blueprint=blueprint).with_outputs(
        *others, replace(truecasing, forms=extra | dict(truecasing.forms))
    )
    return replace(bundle, model=model, spellings=_SPELLINGS)


def finish_english(start: Bundle, **fit_options: Any) -> Bundle:
    """Train on, with the treebank as a larger share of the text, and more of the text as written.

    The teacher takes more capitalised words for entities than the treebank's labellers did, which costs a model
    that learned mostly from it much of what capitals are worth.
    """
    draw = random.Random(0)
    sentences = [one for one in training_sentences() if "upos" in one.columns or draw.random() < _FINISH_SHARE]
    bundle = (
        Tagger(preset=_FINISH, init=Tagger.from_bundle(start)).fit(sentences, dev_sentences(), **fit_options).bundle
    )
    assert isinstance(start.model, NeuralModel) and isinstance(bundle.model, NeuralModel)
    # The first stage saw all the text, so its spellings and known words stand.
    *others, truecasing = bundle.model.outputs
    model = bundle.model.with_outputs(*others, replace(truecasing, forms=start.model.outputs[-1].forms))
    return replace(bundle, model=model, spellings=start.spellings, known_words=start.known_words)
