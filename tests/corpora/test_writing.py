import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.corpora.reading import read
from casetag.corpora.writing import WRITERS, render, write
from casetag.errors import InputError, SettingsError
from casetag.text.sentence import Sentence

AWKWARD = [
    "#",
    "# id",
    "_",
    "1",
    "2",
    "0",
    "1-2",
    "2.1",
    '"',
    '""',
    ",",
    ";",
    "(",
    "NA",
    "rumah sakit",
    "a/b",
    "\\",
    "O",
]
TAGS = ["NN", "O", "B-PER", "I-PER", ",", "``", "#", "PRP$", "-LRB-", "("]


def corpora(tokens):
    rows = st.lists(st.tuples(tokens, st.sampled_from(TAGS)), min_size=1, max_size=5)
    return st.lists(rows.map(lambda pairs: Sentence(*zip(*pairs, strict=True))), min_size=1, max_size=4)


def contents(sentences):
    return [(sentence.tokens, sentence.tags) for sentence in sentences]


@pytest.mark.parametrize("format", WRITERS)
@given(corpora(st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=5)))
def test_what_is_written_is_detected_and_read_back(tmp_path_factory, format, sentences):
    path = tmp_path_factory.getbasetemp() / f"detected-{format}"
    write(sentences, path, format)
    assert contents(read(path)) == contents(sentences)


@pytest.mark.parametrize("format", WRITERS)
@given(corpora(st.text(max_size=4).filter(str.strip)))
def test_any_token_is_read_back_or_refused(tmp_path_factory, format, sentences):
    path = tmp_path_factory.getbasetemp() / f"any-{format}"
    try:
        write(sentences, path, format)
    except InputError as error:
        assert format != "jsonl"
        assert "cannot hold" in str(error)
    else:
        assert contents(read(path, format=format)) == contents(sentences)


def test_several_columns_are_all_written():
    sentence = Sentence(["Ada"], columns={"upos": ["PROPN"], "xpos": ["NNP"], "ner": ["B-PER"]})
    assert render(sentence, "conll") == "Ada\tPROPN\tNNP\tB-PER\n\n"
    assert render(sentence, "conllu") == "1\tAda\t_\tPROPN\tNNP\t_\t_\t_\t_\tNER=B-PER\n\n"
    assert json.loads(render(sentence, "jsonl")) == {"tokens": ["Ada"], "tags": ["PROPN"], **sentence.columns}


@pytest.mark.parametrize("format", WRITERS)
def test_a_sentence_with_no_labels_is_read_back(saved, format):
    sentences = [Sentence(["Ada", "left"]), Sentence(["Bye"])]
    stream = io.StringIO()
    write(sentences, stream, format)
    assert read(saved(stream.getvalue()), labelled=False) == sentences


def test_a_record_stays_on_one_line_for_any_reader():
    assert len(render(Sentence(["a\u2028b\x85c\nd"], ["X"]), "jsonl").splitlines()) == 1


@pytest.mark.parametrize(
    ("sentence", "format"),
    [
        (Sentence(["a\tb"], ["X"]), "conll"),
        (Sentence(["a\nb"], ["X"]), "conllu"),
        (Sentence([" a"], ["X"]), "conll"),
        (Sentence([""], ["X"]), "conllu"),
        (Sentence(["-DOCSTART-"], ["X"]), "conll"),
        (Sentence(["rumah sakit"]), "conll"),
        (Sentence(["a"], [""]), "conll"),
        (Sentence(["a"], ["B-A|B"], column="ner"), "conllu"),
    ],
)
def test_a_refusal_leaves_the_earlier_file_whole(saved, sentence, format):
    path = saved("earlier")
    with pytest.raises(InputError, match=f"the {format} format cannot hold"):
        write([Sentence(["fine"], ["X"]), sentence], path, format)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


def test_an_unknown_format_lists_the_choices():
    with pytest.raises(SettingsError, match="conll, conllu, jsonl"):
        write([], io.StringIO(), "xml")
