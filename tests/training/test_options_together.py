"""Every pair of options meets in some case, which trains with a checkpoint, saves, loads, tags and exports."""

import random
from itertools import combinations, product

import pytest

import casetag
from casetag.corpora.flavors import FLAVORS
from casetag.errors import ModelError
from casetag.serving.export import FORMATS, export
from casetag.tasks import TASKS
from tests.network.contextual.conftest import tiny_bert, tiny_elmo
from tests.training.support import FLAT, corpus

__all__ = ["tiny_bert", "tiny_elmo"]
pytestmark = pytest.mark.slow

OPTIONS = {
    "task": tuple(TASKS),
    "embedding": ("char-cnn", "glove", "elmo", "bert"),
    "fine_tune": (False, True),
    "encoder": ("bilstm", "window"),
    "decoder": ("softmax", "crf"),
    # Between them these mix and transform text in every way. tests/api/test_fitting.py saves a model of each flavor.
    "casing": ("uncased", "half", "random", "truecase-all"),
    "strategy": ("mirrored", "single"),
    "format": tuple(FORMATS),
}
SIZES = {"word_size": 4, "character_size": 4, "character_filters": 4, "hidden_units": 4, "batch_size": 8, "epochs": 1}
TEXT = [casetag.Sentence([*one.tokens, "."], [*one.columns["ner"], "O"]) for one in corpus(8)]


def covering(seed):
    """Cases chosen greedily, until each pair of values that may go together has done so."""
    cases = [dict(zip(OPTIONS, values, strict=True)) for values in product(*OPTIONS.values())]
    cases = [case for case in cases if TASKS[case["task"]].defaults.get("casing", case["casing"]) == case["casing"]]
    random.Random(seed).shuffle(cases)
    pairs = [set(combinations(case.items(), 2)) for case in cases]
    unmet = set().union(*pairs)
    while unmet:
        best = max(range(len(cases)), key=lambda at: len(pairs[at] & unmet))
        unmet -= pairs[best]
        yield cases[best]


def is_exportable(case):
    """The table in docs/serving.md."""
    if case["format"] == "savedmodel":
        return case["embedding"] != "bert" or case["fine_tune"]
    return case["embedding"] not in ("elmo", "bert") and FLAVORS[case["casing"]].input != "truecased"


@pytest.fixture(scope="module")
def truecaser():
    return casetag.Tagger("truecase", values=FLAT.flat() | {"casing": "uncased"}).fit(TEXT, TEXT, strategy="single")


@pytest.fixture
def tiny_glove(tmp_path):
    (tmp_path / "vectors.txt").write_text("the 1 0\na 1 1\ndog 0 1\ncat 0 2\noslo 2 0\nin 2 2\nsaw 1 2\n")
    return tmp_path / "vectors.txt"


# Of the first dozen seeds, this one has the fewest BiLSTMs, which are the slowest to trace.
@pytest.mark.parametrize("case", list(covering(seed=7)), ids=lambda case: "-".join(map(str, case.values())))
def test_options_work_together(case, truecaser, tmp_path, request):
    kind = case["embedding"]
    embeddings = ("words", kind) if kind == "char-cnn" else (f"{kind}:{request.getfixturevalue(f'tiny_{kind}')}",)
    values = {name: case[name] for name in ("fine_tune", "encoder", "decoder", "casing")} | {"embeddings": embeddings}
    tagger = casetag.Tagger(case["task"], truecaser=truecaser, values=SIZES | values)
    tagger.fit(TEXT, TEXT[:3], strategy=case["strategy"], checkpoint=tmp_path / "checkpoint")
    tagger.save(tmp_path / "model")
    loaded, tokens = casetag.load(tmp_path / "model"), [["Anna", "saw", "the", "FOX"], [], ["oslo"]]
    found = loaded.predict(tokens)
    assert list(map(len, found)) == [4, 0, 1]
    assert found == tagger.predict(tokens)
    if is_exportable(case):
        assert (export(loaded, tmp_path / "export", format=case["format"]) / FORMATS[case["format"]]).stat().st_size
    else:
        with pytest.raises(ModelError):
            export(loaded, tmp_path / "export", format=case["format"])
