import io
import json

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.corpora.reading import read
from casetag.corpora.writing import WRITERS, render, with_case, write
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


def corpora(tokens, tags=None):
    rows = st.lists(st.tuples(tokens, st.sampled_from(TAGS) if tags is None else tags), min_size=1, max_size=5)
    return st.lists(rows.map(lambda pairs: Sentence(*zip(*pairs, strict=True))), min_size=1, max_size=4)


def contents(sentences):
    return [(sentence.tokens, sentence.tags) for sentence in sentences]


@pytest.mark.parametrize("format", WRITERS)
@given(corpora(st.sampled_from(AWKWARD) | st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=5)))
def test_what_is_written_is_detected_and_read_back(tmp_path_factory, format, sentences):
    path = tmp_path_factory.getbasetemp() / f"detected-{format}"
    write(sentences, path, format)
    assert contents(read(path)) == contents(sentences)


TRICKY = [
    *AWKWARD,
    *TAGS,
    "|",
    "\\p",
    "a  b",
    "word",
    "tag",
    "#a=b",
    "['a']",
    '"a"',
    '{"a":',
    "a|B",
    "a_B",
    "_",
    "NOUN",
]
anything = st.sampled_from(TRICKY) | st.text(max_size=4)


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


@pytest.mark.parametrize("format", WRITERS)
@given(corpora(anything, anything) | corpora(st.sampled_from(TRICKY), st.sampled_from(TRICKY)))
def test_any_tokens_and_labels_are_read_back_with_no_option_or_refused(tmp_path_factory, format, sentences):
    path = tmp_path_factory.getbasetemp() / f"anything-{format}"
    try:
        write(iter(sentences), path, format)
    except InputError as error:
        assert "cannot hold" in str(error)
        return
    assert contents(read(path)) == contents(sentences)
    if format == "conllu":
        parsed = conllu.parse(path.read_bytes().decode())
        assert [[word["form"] for word in words] for words in parsed] == [each.tokens for each in sentences]
        assert [words.metadata["sent_id"] for words in parsed] == [str(at + 1) for at in range(len(sentences))]
        assert [words.metadata["text"] for words in parsed] == [" ".join(each.tokens) for each in sentences]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["SYM", "NOUN"], ("SYM", None, None)),
        (["SYM", "NN"], ("_", "SYM", None)),
        (["O", "B-Job Title"], ("_", None, {"NER": "O"})),
        (["O", "PERSON"], ("_", None, {"NER": "O"})),
    ],
)
def test_the_whole_file_decides_where_conllu_holds_its_tags(tags, expected):
    stream = io.StringIO()
    write((Sentence(["a"], [tag]) for tag in tags), stream, "conllu")
    ((word,), _) = conllu.parse(stream.getvalue())
    assert (word["upos"], word["xpos"], word["misc"]) == expected


def test_misc_is_escaped_and_read_back(saved):
    words = ["|", "\\p", "a\\"]
    written = render(Sentence(words, words, column="truecased"), "conllu")
    assert [line.split("=")[1] for line in written.splitlines()[:3]] == ["\\p", "\\\\p", "a\\\\"]
    assert read(saved(written), column="truecased")[0].tags == words


@pytest.mark.parametrize("misc", ["name=Fido", "NE=B-ANIMAL|SpaceAfter=No", "name=B-PER"])
def test_what_we_did_not_add_stays_as_it_was(saved, misc):
    row = "1\t{}\t_\tPROPN\t_\t_\t0\troot\t_\t{}\tfurther\n\n"
    (sentence,) = read(saved(row.format("fido", misc)))
    assert render(with_case(sentence, ["Fido"]), "conllu") == row.format("Fido", misc)
    tagged = render(sentence.with_tags(["B-ORG"], "ner"), "conllu")
    assert tagged == row.format("fido", f"{misc}|NER=B-ORG")
    assert read(saved(tagged), task="ner")[0].tags == ["B-ORG"]


def test_the_text_follows_ranges_and_spacing(saved):
    rows = [("1-2", "can't", "SpaceAfter=No"), ("1", "ca", "_"), ("2", "n't", "_"), ("2.1", "go", "_"), ("3", "!", "_")]
    (sentence,) = read(
        saved("\n".join("\t".join([at, word, *"_" * 7, misc]) for at, word, misc in rows)), labelled=False
    )
    assert render(sentence, "conllu", 7).startswith("# sent_id = 7\n# text = can't!\n1-2")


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
        (Sentence(["# id"], ["domain=en"]), "conll"),
        (Sentence(["a"], ["two words"]), "conllu"),
        (Sentence([" "], ["X"]), "jsonl"),
        (Sentence(["\ud800"], ["X"]), "jsonl"),
        (Sentence(["a"]), "jsonl"),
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
