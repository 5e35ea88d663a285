"""`casetag tag`, `truecase` and `models`, on tiny models under the zoo's names."""

import gzip
import json
from pathlib import Path

import pytest

import casetag
from casetag import limits

CONLLU = """\
# sent_id = 1
# text = we met in oslo
1-2\twemet\t_\t_\t_\t_\t_\t_\t_\t_
1\twe\twe\t{}\tx\tCase=Nom\t2\tnsubj\t_\t_
2\tmet\tmeet\t{}\tx\t_\t0\troot\t_\t_
2.1\tmet\tmeet\t_\t_\t_\t_\t_\t2:conj\t_
3\tin\tin\t{}\tx\t_\t4\tcase\t_\t_
4\toslo\tOslo\t{}\tx\t_\t2\tobl\t_\tSpaceAfter=No

"""
MIXED = "we met in oslo\r\n\r\nthe dog likes zürich. call McAllister now\rwe met in the\nnew york 😀 \t\n\nsarah"


@pytest.fixture
def run(zoo, casetag_command):
    return casetag_command


def test_a_pipe_gets_plain_columns(run):
    assert run("tag", "call mcallister now")[:3] == (
        0,
        "call\tVB\tVERB\tO\tCall\nmcallister\tNNP\tPROPN\tB-PER\tMcAllister\nnow\tRB\tADV\tO\tnow\n\n",
        "",
    )


def test_a_terminal_gets_a_table_that_it_cannot_mistake_for_commands(run, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1mtoken" in run("tag", "we met in oslo", terminal=True).out
    table = run("tag --column ner --format table", "call mcallister now\n\x1b").out
    assert table.startswith("token       ner\ncall        O\nmcallister  B-PER\nnow         O\n\n")
    assert "\x1b" not in table


def test_jsonl_has_lines_offsets_entities_and_confidence(run):
    (record,) = map(json.loads, run("tag --format jsonl", "\n call McAllister now").out.splitlines())
    assert (record["tokens"], record["tags"], record["line"]) == (["call", "McAllister", "now"], record["xpos"], 2)
    assert record["offsets"][1] == [record["entities"][0]["start"], record["entities"][0]["end"]] == [6, 16]
    assert {len(values) for values in record["confidence"].values()} == {3}


@pytest.mark.parametrize("format", ["conll", "conllu", "jsonl"])
def test_the_output_can_be_read_back(run, format):
    Path("out").write_bytes(run(f"tag --format {format}", "\ufeffzürich, a | _\n\ufeff# b\n").out.encode())
    sentences = casetag.read("out", format=format, task="pos")
    assert [sentence.tokens for sentence in sentences] == [["zürich", ",", "a", "|", "_"], ["#", "b"]]


def test_conllu_from_raw_text_keeps_the_spacing(run):
    lines = run("tag -m en-pos --format conllu", "the  dog.\n").out.splitlines()
    assert (lines[1], lines[3]) == ("# text = the dog.", "2\tdog\t_\tNOUN\tNN\t_\t_\t_\t_\tSpaceAfter=No")


@pytest.mark.parametrize("flags", ["", "--input conllu", "--input auto"])
def test_tagging_conllu_keeps_its_other_columns(run, flags):
    tagged = run(f"tag --column upos {flags}", CONLLU.format(*"____")).out
    assert tagged == CONLLU.format("PRON", "VERB", "ADP", "PROPN")


def test_truecasing_conllu_changes_its_words_wherever_they_are_spelled(run):
    given = CONLLU.format(*"XXXX")
    expected = given.replace("we met in oslo", "We met in Oslo").replace("\twemet", "\tWemet")
    assert run("truecase", given).out == expected.replace("1\twe", "1\tWe").replace("\toslo", "\tOslo")


@pytest.mark.parametrize(
    "corpus",
    [
        "the\tDT\ndog\tNN\n.\t.\n",
        "\ufeffthe O\r\ndog B-PER\r\n. O",
        "-DOCSTART- O\n\nthe O\ndog O\n. O\n",
        'Sentence #,"Word",Tag\n1,the,X\n,dog,X\n,.,X\n',
        "( (S (DT the) (NN dog) (. .)) )\n",
        "the/DT dog/NN ./.\na/DT cat/NN\n",
    ],
)
def test_a_corpus_is_recognised_and_keeps_its_tokens(run, corpus):
    result = run("tag --format jsonl", corpus)
    assert (json.loads(result.out.splitlines()[0])["tokens"], result.err) == (["the", "dog", "."], "")
    assert result.out == run("tag --format jsonl --input auto", corpus).out


@pytest.mark.parametrize(
    "text", ["ann\tOK\nbob\twe met in oslo\n", "and/or he/she\n" * 2, "word, tag\n", "(so (it) is)\n", "USA/UK\n" * 2]
)
def test_text_that_is_a_little_like_a_corpus_is_text(run, text):
    assert run("tag", text).out == run("tag --input text", text).out != ""


@pytest.mark.parametrize("rows", ["the\tDT\ndog\tNN\nran\tVBD\n", "word;tag\ndog;NN\n"])
def test_rows_under_a_title_are_not_taken_for_prose(run, rows):
    assert run("tag", f"my data\n{rows}").status == 1
    assert run("tag --input text", f"my data\n{rows}").err == run("tag", "ann\twe met in oslo\n").err == ""


def test_truecase_changes_no_other_byte(run):
    text = "\ufeffwe  met\tin oslo \r\n\r\n\xa0the dog likes zürich.\rWE MET IN OSLO"
    assert run("truecase", text).out == "\ufeffWe  met\tin Oslo \r\n\r\n\xa0The dog likes Zürich.\rWe met in Oslo"
    assert run("truecase", "")[:3] == (0, "", "")


def test_the_options_of_truecase(run):
    Path("words").write_text("\ufeffOsLo\r\n\r\n")
    Path("text").write_bytes(gzip.compress("the DOG likes zürich.".encode("cp1252")))
    assert run("truecase --words words", "we MET in oslo").out == "We MET in OsLo"
    assert run("truecase text --drop-capitals --encoding cp1252").out == "The dog likes Zürich."
    assert run("truecase --input tokens", "we met in oslo\n").out == "We met in Oslo\n"
    assert run("truecase", "sarah likes the\ndog.\n").out.endswith("\nDog.\n")
    assert run("truecase --paragraphs", "sarah likes the\ndog.\n").out.endswith("\ndog.\n")


@pytest.mark.parametrize("command", ["tag", "tag --format jsonl --paragraphs", "truecase", "tag --input tokens"])
@pytest.mark.parametrize("ending", [b"", b"\n\xff"])
def test_the_answer_does_not_depend_on_the_chunks(run, command, ending):
    data = MIXED.encode() + ending
    whole = run(command, [data])
    assert "zürich" in whole.out.lower() and whole.status == bool(ending)
    for size in (1, 7):
        assert run(command, [data[at : at + size] for at in range(0, len(data), size)])[:3] == whole[:3]


@pytest.mark.parametrize(
    ("command", "piece"),
    [
        ("tag", "the dog\n"),
        ("truecase", "\n"),
        ("truecase", "#oslo\r\n"),
        ("truecase --paragraphs", "the dog\n\n"),
        ("tag --input tokens", "the dog\n"),
        ("tag", '{"tokens": ["dog"]}\n'),
        ("tag", CONLLU.format(*"____")),
    ],
)
def test_each_piece_is_answered_before_the_next_is_awaited(run, command, piece):
    answer = run(command, piece).out
    assert answer and run(command, [piece] * 2).waits[:3] == ["", answer, answer * 2]


def test_a_file_is_tagged_in_batches_of_bounded_size(run, monkeypatch):
    sizes = []
    monkeypatch.setattr("casetag.cli.work.restore_parts", lambda _, parts: sizes.append(len(parts)) or ())
    Path("text.gz").write_bytes(gzip.compress((" " * 127 + "\n").encode() * 1024))
    assert run("truecase text.gz").status == 0
    assert sizes == [256] * 4


def test_a_token_past_the_limit_is_refused_with_its_line(run):
    result = run("truecase", "we met in oslo\n" + "x" * (limits.TOKEN_CHARACTERS + 1))
    assert result[:2] == (1, "We met in Oslo\n")
    assert "standard input, line 2: a token may have" in result.err


def test_models_lists_the_zoo_and_prints_a_card(run):
    assert [line.split()[0] for line in run("models").out.splitlines()[1:5]] == ["en", "en-large", "en-pos", "en-ner"]
    assert run("models en-ner").out == "# Card of en\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tag missing.txt", "missing.txt is neither a file"),
        ("truecase missing.txt --input text", "missing.txt: No such file"),
        ("truecase --words missing.txt", "missing.txt: No such file"),
        ("tag -m english", "there is no model 'english'"),
        ("tag -m .", "not a casetag model"),
        ("tag --format xml", "choose from table"),
        ("tag --input xml", "choose from text, auto"),
        ("tag --column lemma", "choose from xpos"),
        ("tag --encoding klingon", "unknown encoding"),
        ("tag --input conll --paragraphs", "is for raw text"),
        ("truecase -m en-pos", "does not truecase"),
        ("models english", "choose from en,"),
    ],
)
def test_a_mistake_gets_one_line(run, command, message):
    status, out, err, _ = run(command)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("casetag: ") and message in err
