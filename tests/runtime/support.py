"""Tiny models of every architecture. Their weights are random, so that each weight and each label matters."""

from dataclasses import replace
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np

from casetag.features.vectors import VectorTable
from casetag.text.sentence import Sentence
from casetag.zoo.presets import preset_settings
from casetag.zoo.settings import Head

_TAGGED = """
    Sarah/PROPN/NNP/B-PER McAllister/PROPN/NNP/I-PER bought/VERB/VBD/O an/DET/DT/O iPhone/NOUN/NN/O ./PUNCT/./O
    The/DET/DT/O 3rd/ADJ/JJ/O NATO/PROPN/NNP/B-ORG summit/NOUN/NN/O was/AUX/VBD/O in/ADP/IN/O İzmir/PROPN/NNP/B-LOC
    we/PRON/PRP/O met/VERB/VBD/O in/ADP/IN/O New/PROPN/NNP/B-LOC York/PROPN/NNP/I-LOC in/ADP/IN/O 1984/NUM/CD/O
    Οδυσσέας/PROPN/NNP/B-PER liked/VERB/VBD/O the/DET/DT/O café/NOUN/NN/O 😀/SYM/NFP/O
"""


def _sentence(line):
    tokens, upos, xpos, ner = zip(*(token.split("/") for token in line.split()), strict=True)
    return Sentence(tokens, columns={"upos": upos, "xpos": xpos, "ner": ner})


SENTENCES = [_sentence(line) for line in _TAGGED.strip().splitlines()]
WORDS = sorted({token for sentence in SENTENCES for token in sentence.tokens})
#: Words that each of the fall-backs finds, and one that is there twice.
VECTOR_WORDS = ["the", "The", "sarah", "Summit", "MET", "café", "CAFÉ", "oslo", "the", "Ωμέγα"]
BATCH = [
    *(sentence.tokens for sentence in SENTENCES),
    [],
    ["one"],
    ["", "hi"],
    ["WE", "MET", "IN", "OSLO", "http://a.com/b"],
    ["ωμέγα", "ΟΔΥΣΣΈΑΣ", "x" * 300, "maß", "ÅSA", "e\u0301", "12:30", "rumah sakit"],
    WORDS * 3,
]

_SIZES = {"word_size": 5, "affix_size": 3, "shape_size": 2, "character_size": 3, "character_filters": 4}
_SIZES |= {"character_units": 3, "hidden_units": 8, "min_word_count": 1, "min_affix_count": 1}
_ALL_HEADS = (
    Head("pos", "xpos", "softmax", depth=1),
    Head("pos", "upos", "softmax", depth=1),
    Head("ner", "ner", "crf"),
    Head("truecase", "", "softmax"),
)
_DEFAULT_EMBEDDINGS = ("words", "prefixes", "suffixes", "shape", "char-cnn")
#: Between them they use every embedding, encoder, decoder and option of the network.
ARCHITECTURES = {
    "crf": ("bilstm-crf", "pos", {"casing": "uncased"}),
    "paper-ner": ("paper-ner", "ner", {}),
    "window": ("idn-ff", "ner", {"dense_units": 7, "filter_width": 4, "max_characters": 5, "scheme": "iob2"}),
    "characters": ("paper-truecase", "truecase", {}),
    "truecaser": ("bilstm", "truecase", {}),
    "relu": ("paper-pos", "pos", {"embeddings": ("word2vec", "suffixes")}),
    "heads": (
        "bilstm",
        "pos",
        {
            "embeddings": (*_DEFAULT_EMBEDDINGS, "vectors"),
            "layers": 2,
            "missing_vectors": "zero",
            "fold_shouting": True,
        },
    ),
}


def random_model(settings):
    """A model whose vocabularies and labels are those of `SENTENCES`."""
    from casetag.network.build import build_network, get_weights
    from casetag.training.preparation import new_model, to_examples

    random = np.random.default_rng(0)
    column = "ner" if settings.heads[0].task == "ner" else "upos"
    sentences = [sentence.choose(column) for sentence in SENTENCES]
    with TemporaryDirectory() as folder:
        matrix = random.integers(-127, 127, (len(VECTOR_WORDS), 4), np.int8)
        VectorTable(VECTOR_WORDS, matrix, 0.01).save(folder)
        static = ("glove", "word2vec", "vectors")
        embeddings = [f"{kind}:{folder}" if kind in static else kind for kind in settings.features.embeddings]
        settings = settings.change(embeddings=embeddings)
        model = new_model(settings, sentences, to_examples(sentences, settings))
    weights = {
        layer: [random.normal(0, 0.2 if array.ndim == 1 else 0.7, array.shape).astype(np.float32) for array in arrays]
        for layer, arrays in get_weights(build_network(model)).items()
    }
    return replace(model, weights=weights)


def tiny_settings(preset, task, values):
    return preset_settings(preset, task).change(**_SIZES | values)


@cache
def tiny_model(architecture):
    settings = tiny_settings(*ARCHITECTURES[architecture])
    return random_model(replace(settings, heads=_ALL_HEADS) if architecture == "heads" else settings)
