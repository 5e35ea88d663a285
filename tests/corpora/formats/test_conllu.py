import pytest

from casetag.corpora.reading import read
from casetag.corpora.writing import render
from casetag.errors import InputError

SENTENCE = """\
# sent_id = 1
# text = Ada's _
1-2\tAda's\t_\t_\t_\t_\t_\t_\t_\t_
1\tAda\tAda\tPROPN\tNNP\tNumber=Sing\t0\troot\t_\tNER=B-PER
2\t's\tbe\tAUX\tVBZ\t_\t1\tcop\t_\tNER=O
2.1\there\there\tADV\tRB\t_\t_\t_\t1:advmod\t_
3\t_\t_\tSYM\tNFP\t_\t1\tpunct\t_\tSpaceAfter=No|NER=O

"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Ada/PROPN 's/AUX _/SYM"),
        ({"task": "pos"}, "Ada/PROPN 's/AUX _/SYM"),
        ({"column": "XPOS"}, "Ada/NNP 's/VBZ _/NFP"),
        ({"column": 5}, "Ada/NNP 's/VBZ _/NFP"),
        ({"column": "deprel"}, "Ada/root 's/cop _/punct"),
        ({"task": "ner"}, "Ada/B-PER 's/O _/O"),
    ],
)
def test_ranges_and_empty_nodes_are_skipped(pairs, options, expected):
    assert pairs(SENTENCE, **options) == [expected]


@pytest.mark.parametrize("content", [SENTENCE.replace("\t", "  ") * 2, SENTENCE[:-1] * 2])
def test_spaces_for_tabs_and_missing_blank_lines_change_nothing(saved, content):
    assert "".join(render(sentence, "conllu") for sentence in read(saved(content))) == SENTENCE * 2


def test_tagging_keeps_everything_else(saved):
    (sentence,) = read(saved(SENTENCE))
    assert list(sentence.columns) == ["upos", "xpos", "ner"]
    tagged = sentence.with_tags(["X", "AUX", "SYM"]).with_tags(["B-ORG", "O", "O"], "ner")
    assert render(tagged, "conllu") == SENTENCE.replace("PROPN", "X").replace("B-PER", "B-ORG")


def test_a_file_that_fills_only_xpos_is_read_from_there(pairs):
    assert pairs("1\tHi\t_\t_\tUH\t_\t_\t_\t_\t_") == ["Hi/UH"]


def test_an_untagged_file_is_read_only_on_request(saved):
    path = saved("1\tHi" + "\t_" * 8)
    assert read(path, labelled=False)[0].columns == {}
    with pytest.raises(InputError, match="line 1: the token 'Hi' has no tag in column upos"):
        read(path)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (SENTENCE.replace("\tcop", ""), {}, "line 5: a CoNLL-U row has 10 columns, but this one has 9"),
        (SENTENCE.replace("\n3\t", "\n4\t"), {}, "line 7: expected the word id 3, not '4'"),
        (SENTENCE.replace("AUX", "_"), {}, 'line 5: the token "\'s" has no tag'),
        (SENTENCE.replace("NER=", "Gloss="), {"task": "ner"}, "no entity labels"),
        (SENTENCE, {"column": "gloss"}, "choose from lemma, upos, xpos"),
        (SENTENCE, {"column": 11}, "no label column 11"),
    ],
)
def test_a_fault_is_named(pairs, content, options, message):
    with pytest.raises(InputError, match=message):
        pairs(content, **options)
