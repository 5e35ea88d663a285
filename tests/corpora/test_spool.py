import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from casetag.corpora.spool import DiskCorpus, fingerprint, hold_out, spool
from casetag.text.sentence import Sentence

TEXT = [
    Sentence([str(number), "é\n\ud800"], columns={"upos": ["NUM", "X"], "ner": ["O", "O"]}, column="ner")
    for number in range(30)
]


def test_only_a_large_stream_goes_to_disk():
    assert spool(TEXT, tokens_in_memory=1) is TEXT
    assert spool(iter(TEXT)) == TEXT
    corpus = spool(iter(TEXT), tokens_in_memory=9)
    assert isinstance(corpus, DiskCorpus)
    assert list(corpus) == TEXT


def test_a_disk_corpus_indexes_as_a_list_does():
    corpus = DiskCorpus(TEXT)
    assert (len(corpus), corpus[-1], corpus[25::2]) == (30, TEXT[-1], TEXT[25::2])
    with pytest.raises(IndexError):
        corpus[30]


@pytest.mark.parametrize(("count", "held_out"), [(2, 1), (30, 3)])
def test_a_seeded_tenth_is_held_out(count, held_out):
    train, dev = hold_out(TEXT[:count], seed=0)
    assert len(dev) == held_out
    assert sorted([*train, *dev], key=TEXT.index) == TEXT[:count]
    assert hold_out(DiskCorpus(TEXT[:count]), seed=0) == (train, dev)


def test_the_fingerprint_sees_tokens_labels_and_the_split():
    others = [
        (TEXT[:2], TEXT[2:3]),
        (TEXT[:1], TEXT[1:3]),
        (TEXT[:2], TEXT[3:4]),
        (TEXT[:2], [TEXT[2].choose("upos")]),
        (TEXT[:2], [TEXT[2].with_tags(["O", "B-X"])]),
    ]
    assert len({fingerprint(*parts) for parts in others}) == len(others)
    assert fingerprint(DiskCorpus(TEXT)) == fingerprint(TEXT)


def test_threads_share_a_disk_corpus():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(DiskCorpus(TEXT).__getitem__, list(range(30)) * 10)) == TEXT * 10


def test_a_full_disk_is_named(monkeypatch):
    small = sqlite3.connect("")
    small.execute("PRAGMA max_page_count = 3")
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **__: small)
    with pytest.raises(OSError, match="temporary folder: database or disk is full"):
        DiskCorpus(TEXT * 100)
    small.close()


@pytest.mark.parametrize("count", [0, 64, 65, 200])
def test_a_corpus_on_disk_is_read_through_in_order(count):
    sentences = [Sentence([str(number)], ["CD"]) for number in range(count)]
    assert list(DiskCorpus(sentences)) == sentences
