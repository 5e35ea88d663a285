"""Files as people save them give the same sentences in every command that reads a corpus."""

import gzip
import json
from pathlib import Path

import pytest

import casetag
from casetag import Sentence, Tagger

PLAIN = ["Zoë/NNP left/VBD", "It/PRP rained/VBD"]
CLEAN = "Zoë\tNNP\nleft\tVBD\n\nIt\tPRP\nrained\tVBD\n"
REST = "\t_" * 6
FILES = {
    "hashes": ("#derby\tO\n#\tO\ntoday\tO", ["#derby/O #/O today/O"]),
    "document start": ("-DOCSTART- O\nRain O\nfell O", ["Rain/O fell/O"]),
    "a space in a token": ("rumah sakit\tNN\nbesar\tJJ\n", ["rumah_sakit/NN besar/JJ"]),
    "crlf and trailing tabs": (CLEAN.replace("\n", "\t \r\n").rstrip(), PLAIN),
    "cr": (CLEAN.replace("\n", "\r"), PLAIN),
    "byte-order marks": ("\ufeff" + CLEAN.replace("It", "\ufeffIt"), PLAIN),
    "utf-16": (CLEAN.encode("utf-16"), PLAIN),
    "gzip": (gzip.compress(CLEAN.encode()), PLAIN),
    "a blank token": (CLEAN + " \tNN\n", PLAIN),
    "conllu": (f"1-2\tab\t_\t_{REST}\n1\t_\t_\tSYM{REST}\n2\tb\t_\tX{REST}\n2.1\tc\t_\tX{REST}\n", ["\\/SYM b/X"]),
    "ids from 0": ("0\tZoë\tNNP\n1\tleft\tVBD\n\n0\tIt\tPRP\n1\trained\tVBD\n", PLAIN),
    "three and five columns": ("1\tAnn\tB-PER\n2\tleft\tO\n\n1\tIt\tO\t-\t-\n", ["Ann/B-PER left/O", "It/O"]),
    "word/tag": ("The/DT 1\\/2/CD", ["The/DT 1\\/2/CD"]),
    "trees": ("( (S (NP (NNP Zoë) (-NONE- *)) (VBD left)) )", PLAIN[:1]),
    "csv": ('My data\nSentence;Word;Tag\n1;NA;NN\n;"""";SYM\n2;null;NN\n;,;SYM\n', ['NA/NN "/SYM', "null/NN ,/SYM"]),
    "jsonl": ('{"tokens": ["Zoë", "left"], "labels": ["NNP", "VBD"]}\n', PLAIN[:1]),
}
COMMANDS = {
    "train": "train {} --task pos --preset memo --out new",
    "evaluate": "evaluate model {} --json",
    "tag": "tag {} -m model --input auto --format jsonl",
}


def parsed(line):
    """In these lines `_` stands for a space, and a lone backslash for `_`."""
    words, tags = zip(*(pair.rsplit("/", 1) for pair in line.split()), strict=True)
    return Sentence(["_" if word == "\\" else word.replace("_", " ") for word in words], tags)


@pytest.mark.parametrize("source", ["file", "-"])
@pytest.mark.parametrize("kind", FILES)
def test_each_command_sees_the_same_sentences(casetag_command, kind, source):
    content, lines = FILES[kind]
    content, expected = content if isinstance(content, bytes) else content.encode(), list(map(parsed, lines))
    Path("file").write_bytes(content)
    Tagger(preset="memo").fit(expected).save("model")
    results = {name: casetag_command(line.format(source), content) for name, line in COMMANDS.items()}
    assert casetag.load("new").model.baseline == casetag.load("model").model.baseline
    figures = json.loads(results["evaluate"].out)["as_written"]
    assert (figures["accuracy"], figures["tokens"]) == (100, sum(map(len, expected)))
    assert [Sentence(**json.loads(line)) for line in results["tag"].out.splitlines()] == expected
    assert {result.err.count("warning: ") for result in results.values()} == {kind == "a blank token"}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "file, line 1: the text is not valid UTF-8. Name its encoding with --encoding"),
        (CLEAN.encode() + b"alone\n", "file, line 6: the token 'alone' has no tag"),
        (b'{"tokens": ["a", "b"], "tags": ["X"]}', "file, line 1: 2 tokens but 1 tags"),
        (b"PK\x03\x04\0\0", "file, line 1: this is a binary file"),
        (b"", "file: no sentences"),
    ],
)
def test_each_command_names_the_file_the_line_and_the_cause(casetag_command, command, content, message):
    Path("file").write_bytes(content)
    Tagger(preset="memo").fit(map(parsed, PLAIN)).save("model")
    result = casetag_command(COMMANDS[command].format("file"))
    assert result.status == 1 and result.err.startswith(f"casetag: {message}")
    if "--encoding" in message:
        assert casetag_command(COMMANDS[command].format("file --encoding cp1252")).status == 0
