import pytest

from casetag.errors import InputError, SettingsError
from casetag.rewriting.word_list import WordList, checked, read_words
from casetag.text.tokenizer import Tokenizer

WORDS = WordList(
    ["New Relic\tORG", "New Relic One", "Relic\tPRODUCT", "McDonald's \t ORG\t", "gRPC\t", ""], Tokenizer()
)


@pytest.mark.parametrize(
    ("tokens", "tags", "expected"),
    [
        ("tom at NEW relic", "B-PER O O O", "B-PER O B-ORG I-ORG"),
        ("new relic one relic relic", "O O O O O", "B-ORG I-ORG O B-PRODUCT B-PRODUCT"),
        ("old new relic inc oslo", "B-LOC I-LOC B-PER I-PER B-LOC", "O B-ORG I-ORG O B-LOC"),
        ("mcdonald 's mcdonald's", "B-PER O O", "B-ORG I-ORG B-ORG"),
        ("grpc is new", "B-ORG O O", "B-ORG O O"),
    ],
)
def test_a_typed_phrase_is_that_entity(tokens, tags, expected):
    assert WORDS.mark(tokens.split(), tags.split()) == expected.split()


def test_the_type_is_no_part_of_the_spelling():
    assert WORDS.spell(["new", "relic", "org", "grpc"]) == {0: "New", 1: "Relic", 3: "gRPC"}


@pytest.mark.parametrize("line", ["\tORG", "New\tRelic\tORG", "Acme\tbig firm", "Acme\tB-ORG", "Acme\tO", "Acme\t12"])
def test_a_bad_line_is_named(line, tmp_path):
    file = tmp_path / "words.txt"
    file.write_text(f"gRPC\n\n{line}\n")
    with pytest.raises(InputError, match=r"words\.txt, line 3: .*entity type"):
        read_words(file)


def test_a_file_from_a_spreadsheet_reads_as_a_clean_one(tmp_path):
    file = tmp_path / "words.txt"
    file.write_bytes("\ufeffNew Relic\tORG\r\ngRPC\t\r\n".encode())
    words = WordList(read_words(file), Tokenizer())
    assert (words.phrases[-2:], words.entities) == ([["New", "Relic"], ["gRPC"]], [(["new", "relic"], "ORG")])


def test_a_word_is_a_string():
    with pytest.raises(SettingsError, match="not 3"):
        checked(["a", 3])


@pytest.mark.parametrize(
    ("tokens", "names"),
    [
        ("will said he will come", [0]),
        ("i met will", [2]),
        ("ask mark to mark the date", [1]),
        ("bill paid the bill", [0]),
    ],
)
def test_a_name_that_is_an_ordinary_word_there_is_left_to_the_model(tokens, names):
    words, tokens = WordList(["Will\tPER", "Mark\tPER", "Bill\tPER"], Tokenizer()), tokens.split()
    assert list(words.spell(tokens)) == names
    assert [at for at, tag in enumerate(words.mark(tokens, ["O"] * len(tokens))) if tag != "O"] == names


def test_the_languages_own_spellings_come_first_and_open_a_sentence_with_a_capital():
    tokens = ["mm", "-", "hmm", "wi", "-", "fi", "mm", "-", "hmm"]
    assert "".join(WordList([], Tokenizer()).spell(tokens).values()) == "Mm-hmmWi-Fimm-hmm"
    assert "".join(WordList(["wi-fi"], Tokenizer()).spell(tokens[3:6]).values()) == "wi-fi"
