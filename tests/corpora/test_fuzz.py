"""Bad bytes give casetag's own error, never a traceback or a hang. HYPOTHESIS_PROFILE=fuzz runs these for long."""

import gzip
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.corpora.reading import READERS, read
from casetag.corpora.writing import WRITERS, render
from casetag.errors import InputError

SEEDS = [
    b"-DOCSTART- -X- O\n\nAda NNP B-PER\nleft VBD O\n\nBye UH O\n",
    b"# id\n1\tAda\tB-PER\t-\tsam\n2\tleft\tO\n\n1\tBye\tO\n",
    b"# id\n1-2\tab" + b"\t_" * 8 + b"\n1\ta\t_\tX\tY\t_\t0\t_\t_\tNER=O\n2\tb\t_\tX\tY\t_\t1\t_\t_\t_\n\n",
    b"[ The/DT dog/NN ]\n=====\nran/VBD ./.\n",
    b"( (S (NP (-NONE- *)) (VB Go)\n(. .)))\n",
    b'Title\nSentence #,Word,POS,Tag\n1,"""",X,O\n,",",Y,O\n2,NA,Z,B-ORG\n',
    b'{"tokens": ["Ada", 1.5], "tags": ["B-PER", "O"]}\n',
    b"We met in Oslo .\tWe met .\nIt was cold .\tIt was .\n",
    b'[\n{"text": "Ada left",\n"label": [[0, 3, "PER"]]},\n'
    b'["Bo", {"entities": [{"start": 0, "end": 2, "label": "X"}]}]]',
    b'[[{"id": 1, "text": "Ada", "ner": "S-PER"}], {"text": "a", "tokens": [{"start": 0, "end": 1}], "ents": []}]',
    b"tokens,tags\n\"['Ada' 'left']\",\"['B_PER', 'O']\"\n",
    b"\"['Ada', 'left']\",\"['NNP', 'VBD']\",\"['PER', 'O']\"\n",
    b"We|PRP|O met|VBD|O Ada|NNP|B-PER\n",
    b"#FORMAT=WebAnno TSV 3.3\n#T_SP=a.NamedEntity|value\n\n1-1\t0-3\tAda\tPER[1]|X\n1-2\t4-5\ta\t_\n",
    b"# global.columns = ID FORM NER\n# id a1\tdomain=en\n1\tAda\tB-Job Title\n",
]
PIECES = [
    *"|='\t\n\r ,;\"()[]{}#/_-.01²\\\ufeff\xa0\x1c\0",
    "O",
    "B-X",
    "word",
    "tag",
    "sent",
    "-DOCSTART-",
    "\\ud800",
    "null",
]
pieces = st.lists(st.sampled_from(PIECES), max_size=12).map(lambda parts: "".join(parts).encode())


@st.composite
def damaged_files(draw):
    content = draw(st.sampled_from(SEEDS))
    if draw(st.integers(0, 9)) == 9:
        content = gzip.compress(content, mtime=0)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        content = content[:start] + draw(pieces | st.binary(max_size=2)) + content[start + draw(st.integers(0, 12)) :]
    return content


@pytest.mark.parametrize("format", [None, *READERS])
@given(
    content=damaged_files() | pieces | st.binary(),
    task=st.sampled_from([None, "pos", "ner", "truecase"]),
    column=st.sampled_from([None, None, None, 1, 2, 3, 12, "xpos", "ner", "tag", "", "_"]),
    encoding=st.sampled_from([None, None, None, "cp1252", "utf-16"]),
)
def test_any_bytes_give_sound_sentences_or_an_input_error(tmp_path_factory, format, content, task, column, encoding):
    path = tmp_path_factory.getbasetemp() / f"fuzz-{format}"
    path.write_bytes(content)
    try:
        sentences = read(path, format=format, task=task, column=column, encoding=encoding)
    except InputError as error:
        assert error.file == str(path)
        return
    for sentence in sentences:
        assert sentence.tokens and all(map(str.strip, sentence.tokens))
        assert task == "truecase" or (len(sentence.tags) == len(sentence) and all(sentence.tags))
        for output in WRITERS:
            try:
                render(sentence, output).encode()
            except InputError as error:
                assert "cannot hold" in str(error)


@pytest.mark.parametrize("format", [None, *READERS])
@pytest.mark.parametrize("run", ["[", "a|", "(", "( ", '"', "/", "\t", ",", "\r", "1", "a ", "#\n", "a,", "a\t"])
def test_a_long_run_of_one_thing_takes_little_time(saved, format, run):
    path = saved("a\tO\n" * (run in "\t,") + run * 100_000 + "x\n" + "a\tO\n" * 200)
    start = time.process_time()
    try:
        read(path, format=format)
    except InputError as error:
        assert error.file == str(path)
    assert time.process_time() - start < 2
