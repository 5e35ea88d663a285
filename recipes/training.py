"""The networks of `en` and `en-large`, and the one training of each."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from casetag import Tagger
from casetag.runtime.model import Model
from casetag.text.marks import WINDOW
from casetag.zoo.settings import Head, Settings
from recipes.mixture import Mixture, written_dev
from recipes.sources import SOURCES
from recipes.speech_scores import spoken_dev

# The rate falls to zero, so the last epoch is as a rule the best, and no mean of weights is needed.
_ONE_RUN = {"decay": "linear", "patience": 0, "average_weights": False, "monitor": "loss", "dropout": 0.1}

# The POS heads read the first layer, so that tagging tokens with `en-pos` runs only that one.
SMALL = Settings().change(
    heads=(
        Head("pos", "xpos", "softmax", depth=1),
        Head("pos", "upos", "softmax", depth=1, weight=0.5),
        Head("ner", "ner", "crf", weight=2.0),
        Head("truecase", "truecased", "softmax", weight=1.5),
        Head("punctuate", "marks", "softmax", weight=2.0),
        Head("ner", "entities", "softmax", weight=0.7),
    ),
    language="english",
    fold_shouting=True,
    min_word_count=6,
    min_affix_count=8,
    max_characters=12,
    missing_vectors="zero",
    word_size=48,
    affix_size=12,
    character_filters=32,
    layers=2,
    # With the runtime's two pins they make 112, a multiple of the 16 that vector instructions take at once.
    hidden_units=110,
    # Capitals give the marks away, so most text is shown lowercased.
    casing_shares=(0.15, 0.83, 0.005, 0.015),
    unknown_rate=0.05,
    epochs=14,
    batch_tokens=3200,
    optimizer="soap",
    learning_rate=0.007,
    warmup_steps=60,
    **_ONE_RUN,
)
#: From long windows, such as it tags in, the BiLSTM learns to use more context.
_SMALL_WINDOW = (50, 220)

#: How the released `en-large` is trained further. The text is seen about once, so its own dropout would only cost time.
LARGE = {"epochs": 3, "learning_rate": 0.002, "bert_dropout": 0.0, "rehearsal": 0.0, "start_share": 0.0, **_ONE_RUN}
_LARGE_WINDOW = (50, WINDOW[1])


def _fitted(
    tagger: Tagger, mixture: Mixture, dev: Path, released: Model, checkpoint: Path, teacher: Tagger | None = None
) -> Model:
    """In int8, and with the released model's irregular spellings, such as `iPhone`, for words that the text lacks."""
    judged = [*written_dev(dev), *spoken_dev()]
    model = tagger.fit(mixture.examples, judged, checkpoint=checkpoint, teacher=teacher).model
    (forms,) = (output.forms for output in released.outputs if output.task.recases)
    outputs = [replace(one, forms={**forms, **one.forms}) if one.task.recases else one for one in model.outputs]
    # The sources are cut by English's own rules, so there are no other conventions to learn.
    return replace(model.with_outputs(*outputs), spellings=released.spellings, precision="int8", tokenizer=None)


def train_small(
    labelled: Mapping[str, Path], dev: Path, vectors: Path, released: Model, scale: float, checkpoint: Path
) -> Model:
    """`en`, from scratch."""
    embeddings = ("words", "prefixes", "suffixes", "shape", "char-cnn")
    mixture = Mixture(labelled, {name: 1000 * scale * SOURCES[name].small for name in labelled}, _SMALL_WINDOW)
    tagger = Tagger(preset=SMALL.change(embeddings=(*embeddings, f"vectors:{vectors}")))
    # The words that the labels leave in doubt are the ones that look like names and may be none, such as products.
    # A model that learns nothing from them takes them all for names, so the released one's odds fill those gaps.
    teacher = Tagger.from_model(released.with_outputs(*(one for one in released.outputs if one.column == "ner")))
    model = _fitted(tagger, mixture, dev, released, checkpoint, teacher)
    # The table is saved with the model, which should not name a folder of this machine.
    return replace(model, settings=model.settings.change(embeddings=(*embeddings, "vectors:en")))


def train_large(labelled: Mapping[str, Path], dev: Path, released: Model, scale: float, checkpoint: Path) -> Model:
    """`en-large`, from the released one, which also teaches it wherever the text has no label."""
    mixture = Mixture(labelled, {name: 1000 * scale * SOURCES[name].large for name in labelled}, _LARGE_WINDOW)
    tagger = Tagger(preset=released.settings, init=Tagger.from_model(released), values=LARGE)
    return _fitted(tagger, mixture, dev, released, checkpoint)
