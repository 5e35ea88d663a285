"""Transcripts as training text, and telling them from corpora."""

import json

import pytest

from casetag.corpora.reading import corpus_format, read
from casetag.errors import InputError
from casetag.transcripts.source import Source
from tests.transcripts.layouts import LAYOUTS
from tests.transcripts.support import FILES

TOKENS = [["We", "met", "Sarah", "in", "Oslo", "."], ["Did", "you", "?"]]
WORDS = [(word, at / 2, at / 2 + 0.25) for at, word in enumerate(["We", "met", "Sarah", "in", "Oslo.", "Did", "you?"])]
SCRIPT = [WORDS[:4], WORDS[4:]]


class First:
    """In place of a random choice."""

    def choice(self, options):
        return options[0]

    def choices(self, options, k):
        return [0] * k

    def random(self):
        return 1


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
def test_a_sentence_runs_on_across_cues_and_times_are_no_words(saved, layout):
    sentences = read(saved(layout.write(SCRIPT, First())), task="truecase")
    assert [[token for token in one.tokens if token not in "«»"] for one in sentences] == TOKENS
    assert not any(one.columns for one in sentences)


def test_punctuation_learns_from_the_times_of_words_and_not_from_those_of_cues(saved):
    first, _ = read(saved("r A 0.0 0.5 It's\nr A 0.75 0.25 late.\nr A 2.0 0.5 Go\n"), task="punctuate")
    assert (first.tokens, first.columns) == (
        ["It", "'s", "late", "."],
        {"start": ["0.0", "0.0", "0.75", ""], "end": ["0.5", "0.5", "1.0", ""], "speaker": ["A", "A", "A", ""]},
    )
    assert not any(one.columns for one in read(saved(FILES["a.srt"][0]), task="punctuate"))


def test_a_folder_may_hold_text_and_transcripts_under_titles(saved):
    saved("We met Sarah in Oslo.\n", "all/a.txt")
    path = saved("A call\n\n1\n00:00:01,000 --> 00:00:02,000\nDid you?\n", "all/b.srt")
    assert [one.tokens for one in read(path.parent, task="truecase")] == TOKENS


def test_a_transcript_has_no_labels_and_a_web_page_is_no_text(saved):
    with pytest.raises(InputError, match=r"this is a transcript \(ctm\), which has no labels"):
        read(saved(FILES["a.ctm"][0]), task="pos")
    with pytest.raises(InputError, match="corpus, line 1: this is HTML"):
        read(saved("<html>\n<p>We met. We left.</p>\n</html>"), task="truecase")


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("Ada\tB-PER\nleft\tO\n", "conll"),
        ("\n\nAda B-PER\nleft O\n", "conll"),
        ("word,tag\nthe,DT\nrumah sakit,NN\n", "csv"),
        ("Sentence #,Word\n1,the\n1,dog\n", "csv"),
        ("tokens,tags\n\"['Ada', 'left']\",\"['B-PER', 'O']\"\n", "csv"),
        ("words,tags\nAda left,B-PER O\n", "csv"),
        ('{"tokens": ["we", "met"], "text": "we met"}\n', "jsonl"),
        ('[\n {"words": [\n  "we"]}]', "jsonl"),
        ("id,words\n1,we met sarah\n2,okay\n", None),
        ("id,words\n1,yes\n2,no\n", None),
        ("id,text,label\n1,yes,pos\n2,,neg\n3,okay,pos\n", None),
        ("id,text,label\n1,we met sarah,POS\n2,she left early,NEG\n", None),
        (json.dumps({"text": "WE", "tokens": [" WE"], "timestamps": [0.2]}), None),
        ("we met, and left\n", None),
        *((content, None) for content, _, _ in FILES.values()),
    ],
)
def test_a_corpus_is_told_from_the_rest_and_no_line_is_used_up(content, format):
    source = Source.of_text(content)
    assert corpus_format(source) == format
    assert "".join(line for _, line in source.lines) == content
