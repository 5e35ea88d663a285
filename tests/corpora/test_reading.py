import gzip
import io
import os
import sys
import tracemalloc
from pathlib import Path

import pytest

from casetag import limits
from casetag.corpora.reading import iter_read, read
from casetag.errors import InputError, LimitError, SettingsError

EXPECTED = ["Zoë/NNP left/VBD", "Bye/UH"]
SAMPLES = {
    "tabs": "Zoë\tNNP\nleft\tVBD\n\nBye\tUH\n",
    "spaces": "Zoë NNP\nleft VBD\n\nBye UH\n",
    "ids": "# note\n1\tZoë\tNNP\n2\tleft\tVBD\n\n1\tBye\tUH\n",
    "conllu": "# note\n1\tZoë\t_\tNNP{0}\n2\tleft\t_\tVBD{0}\n\n1\tBye\t_\tUH{0}\n".format("\t_" * 6),
    "wordtag": "Zoë/NNP left/VBD\nBye/UH\n",
    "treebank": "( (S\n  (NP (NNP Zoë))\n  (VBD left)))\n(UH Bye)\n",
    "csv": "sentence,word,tag\n1,Zoë,NNP\n1,left,VBD\n2,Bye,UH\n",
    "jsonl": '{"tokens": ["Zoë", "left"], "tags": ["NNP", "VBD"]}\n{"tokens": ["Bye"], "tags": ["UH"]}\n',
}
SAVED_AS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no final line end": str.rstrip,
    "blank lines around": lambda text: "\n" * 2_000 + text + "\n\n",
    "byte-order mark": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}
every_format = pytest.mark.parametrize("text", SAMPLES.values(), ids=SAMPLES)


@every_format
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(pairs, text, save):
    assert pairs(save(text)) == EXPECTED


@every_format
def test_joined_files_read_like_both(pairs, text):
    assert pairs(f"\ufeff{text}\n\ufeff{text}") == EXPECTED * 2


@every_format
def test_windows_1252_needs_its_name(pairs, text):
    with pytest.raises(InputError, match="--encoding"):
        pairs(text.encode("cp1252"))
    assert pairs(text.encode("cp1252"), encoding="cp1252") == EXPECTED


@every_format
def test_standard_input_reads_like_a_file(saved, monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert read("-") == read(saved(text))


@every_format
def test_a_tagged_file_serves_for_truecasing(saved, text):
    assert [sentence.tokens for sentence in read(saved(text), task="truecase")] == [["Zoë", "left"], ["Bye"]]


@every_format
def test_a_long_sentence_is_refused(saved, monkeypatch, text):
    monkeypatch.setattr(limits, "SENTENCE_TOKENS", 1)
    with pytest.raises(LimitError, match="at most 1 tokens"):
        read(saved(text))


@every_format
def test_a_long_token_is_refused(saved, monkeypatch, text):
    monkeypatch.setattr(limits, "TOKEN_CHARACTERS", 3)
    with pytest.raises(LimitError, match="at most 3 characters"):
        read(saved(text))


@every_format
def test_lazy_reading_takes_no_more_memory_for_a_longer_file(saved, monkeypatch, text):
    monkeypatch.setattr("casetag.lines._CHUNK_BYTES", 256)
    monkeypatch.setattr("casetag.corpora.formats.source.SAMPLE_LINES", 20)

    def peak(copies):
        path = saved(f"{text}\n" * copies)
        tracemalloc.start()
        assert sum(1 for _ in iter_read(path)) == 2 * copies
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(100) + 30_000 > peak(1_000)


@pytest.mark.parametrize(
    ("content", "options"),
    [(SAMPLES["jsonl"], {}), (SAMPLES["conllu"], {}), (SAMPLES["treebank"], {}), ("Zoë left\n", {"format": "tokens"})],
)
def test_a_pipe_gives_its_first_sentence_without_waiting_for_more(monkeypatch, content, options):
    class Pipe:
        def __init__(self):
            self.buffer, self.chunks = self, [content.encode()]

        def read1(self, _):
            assert self.chunks, "the reader would have waited"
            return self.chunks.pop()

    monkeypatch.setattr(sys, "stdin", Pipe())
    assert next(iter_read("-", labelled=False, **options)).tokens == ["Zoë", "left"]


@pytest.mark.parametrize("content", ["", "\n \n", "\ufeff", "-DOCSTART- O\n\n", "word,tag\n", gzip.compress(b"")])
def test_a_file_with_no_sentence_is_an_error(saved, content):
    with pytest.raises(InputError, match="corpus: no sentences"):
        read(saved(content))


def test_a_folder_is_read_in_order_without_its_notes(saved, tmp_path):
    for name, content in {"b/1": "two\tCD", "a": "one\tCD", "README": "Notes", ".hidden": b"\0", "empty": ""}.items():
        saved(content, name)
    assert [sentence.tokens for sentence in read(tmp_path)] == [["one"], ["two"]]


def test_a_folder_of_mixed_formats_is_an_error(saved, tmp_path):
    saved("The/at dog/nn", "ca01")
    saved("ca01 news", "cats.txt")
    with pytest.raises(InputError, match=r"cats.txt: this looks like conll, but .* wordtag"):
        read(tmp_path)


@pytest.mark.parametrize("options", [{"format": "xml"}, {"task": "parse"}, {"column": 0}, {"column": "-1"}])
def test_bad_options_are_refused_before_reading(options):
    with pytest.raises(SettingsError, match=str(*options.values())):
        iter_read("absent", **options)


def data_files():
    tasks = {"ud-en-ewt/*.conllu": "pos", "idn/*.tsv": "pos", "nltk_data/corpora/conll2000/*.txt": "pos"}
    tasks |= dict.fromkeys(["uner-en-ewt/*", "btc/*", "wnut17/*", "wikigold/*", "wikineural-en/*"], "ner")
    tasks |= {"nltk_data/corpora/conll2002/???.t*": "ner", "wiki/*": "truecase", "wikisplit/*": "truecase"}
    tasks |= {"nltk_data/corpora/brown/c?[0-9][0-9]": "pos", "nltk_data/corpora/treebank/combined/*.mrg": "pos"}
    return tasks.items()


def count_tokens(pattern, text):
    """A count that owes nothing to the readers."""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("-DOCSTART-")]
    if "treebank" in pattern:
        return sum(not part.startswith("-NONE-") and ")" in part for part in text.split("("))
    if "brown" in pattern:
        return len(text.split())
    if pattern.startswith(("wiki/", "wikisplit/")):
        return sum(len(list(filter(None, line.split("\t")[0].split(" ")))) for line in lines)
    if "ewt" in pattern:
        return sum(line.split("\t")[0].isdigit() for line in lines)
    return sum(bool(line.split("\t")[0].strip()) for line in lines)


@pytest.mark.real_data
@pytest.mark.parametrize(("pattern", "task"), data_files())
def test_every_public_file_reads_with_only_its_task(pattern, task):
    files = sorted(Path(os.environ["CASETAG_DATA"]).glob(pattern))
    assert files
    for file in files:
        sentences = read(file, task=task)
        assert sum(map(len, sentences)) == count_tokens(pattern, file.read_text(encoding="utf-8")), file
        if task == "ner":
            assert {tag[:2] for sentence in sentences for tag in sentence.tags} <= {"O", "B-", "I-"}, file
