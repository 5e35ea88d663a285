import pytest

from casetag.corpora.reading import read
from casetag.errors import InputError


def sentences(path, **options):
    return [" ".join(sentence.tokens) for sentence in read(path, task="truecase", **options)]


@pytest.mark.parametrize(
    "lines",
    [
        ["We met in Oslo"],
        ["The dog runs .", "The cat runs ."] * 20,
        ["WE MET IN OSLO", "IT WAS VERY COLD"],
        ["Well , we left , Ada said .", "Yes , Bo ."],
        ["Hello, world", "Bye, Ada"],
        ["# is a sign and/or a tag", "( So ) it goes"],
        ["1 man left the room", "2 men came in later on", "Then all was quiet"],
        ["The word tag is odd , the label too", "It is so"],
        ["Ada and I left", "Bo and I ran"],
        ["Oslo , 25 May .", "-", "We met Ada there", "It was cold and wet .", "-", "So we left"],
    ],
)
def test_plain_text_is_one_sentence_on_each_line(saved, lines):
    assert sentences(saved("\n".join(lines))) == lines


def test_a_stray_tab_is_a_space(saved):
    assert sentences(saved("We met\tin Oslo\nIt was cold\nSo we left")) == [
        "We met in Oslo",
        "It was cold",
        "So we left",
    ]


def test_of_a_table_of_sentences_the_first_column_of_text_is_read(saved):
    path = saved("1\tWe met in Oslo\tWe met there\n2\tIt was cold\tIt was so")
    assert sentences(path) == ["We met in Oslo", "It was cold"]
    assert sentences(path, column=3) == ["We met there", "It was so"]


@pytest.mark.parametrize("content", ["We met in Oslo\nIt rained all day long", "We met in Oslo\tO O O B-LOC"])
def test_text_is_not_taken_for_tags(saved, content):
    with pytest.raises(InputError, match="line 1: no tags found"):
        read(saved(content), task="ner")
