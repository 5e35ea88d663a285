"""The rules around a punctuation head. A stand-in scorer labels by a word list, so each right answer is known."""

import pickle
import re
import textwrap
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import casetag
from casetag.errors import ModelError, SettingsError
from casetag.features.featurizer import Featurizer
from casetag.runtime.labels import Output
from casetag.runtime.model import Model
from casetag.runtime.prediction import CONTEXT_UNITS
from casetag.tasks import TASKS
from casetag.text import line_ends
from casetag.text.casing import fold
from casetag.zoo.settings import Head, Settings

LABELS = {
    "ner": {"sarah": "S-PER", "austin": "S-LOC", "may": "S-PER"},
    "truecased": {"sarah": "title", "austin": "title", "i": "title"},
    "marks": {"austin": "PERIOD", "her": "QUESTION", "well": "COMMA", "inc.": "PERIOD", "it": "COMMA", "$": "COMMA"},
    "entities": {"monday": "S-DATE", "may": "S-DATE"},
}
SPEECH = "so i met sarah in austin did you see her"
WRITTEN = "So I met Sarah in Austin. Did you see her?"


class WordListScorer:
    """A stop after `stop` needs `go` as the fifth word on, so it is missed wherever a window gives no context."""

    def scores(self, sentences, outputs):
        return [np.array([row for one in sentences for row in self._rows(one, output)]) for output in outputs]

    def _rows(self, tokens, output):
        for at, token in enumerate(tokens):
            label = LABELS[output.column].get(token.lower(), output.labels[0])
            if output.column == "marks" and token == "stop" and tokens[at + 5 : at + 6] == ["go"]:
                label = "PERIOD"
            yield 5 * (np.array(output.labels) == label).astype(np.float32)


@pytest.fixture(scope="module")
def tagger():
    tasks = {"ner": "ner", "truecased": "truecase", "marks": "punctuate", "entities": "ner"}
    settings = Settings(heads=tuple(Head(task, column, "softmax") for column, task in tasks.items()))
    outputs = tuple(
        Output(head, TASKS[head.task].label_set(LABELS[head.column].values(), "iobes"), "iobes")
        for head in settings.heads
    )
    tagger = casetag.Tagger.from_model(Model(settings, Featurizer(settings.features, {}, {}, {}), outputs))
    tagger.scorer = WordListScorer()
    return tagger


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SPEECH, WRITTEN),
        (SPEECH.upper(), WRITTEN),
        (WRITTEN, WRITTEN),
        ("", ""),
        (" \n", " \n"),
        ("well  we\tmet \r\n", "Well,  we\tmet. \r\n"),
        ("well, we met in austin! did you see her", "Well, we met in Austin! Did you see her?"),
        ("well it's $ 5 at acme inc. we met", "Well, it's $ 5 at acme inc. We met."),
        ("we met at acme inc.", "We met at acme inc."),
        ("well - we met:", "Well - we met:"),
        ('we said "well"', 'We said "well".'),
        ("we met 😀", "We met. 😀"),
        ("<i>we met in austin</i> did you see her [laughter]", "<i>We met in Austin.</i> Did you see her? [laughter]"),
        ("maria: we met\ntom: did you see her\n", "Maria: We met.\nTom: Did you see her?\n"),
        ("Well we met in Austin and left.", "Well we met in Austin and left."),
    ],
)
def test_marks_and_capitals(tagger, text, expected):
    assert tagger.punctuate(text) == expected


def test_a_word_list_applies(tagger):
    assert tagger.punctuate("we met grpc", words=["gRPC"]) == "We met gRPC."


def test_run_on_text_has_sentences_and_keeps_its_offsets(tagger):
    document = tagger(SPEECH)
    assert [" ".join(token.text for token in one) for one in document.sentences] == [SPEECH[:24], SPEECH[25:]]
    assert document.truecased == tagger.restore(SPEECH) == re.sub("[.?]", "", WRITTEN)
    assert (document.edited, tagger.columns) == (document.truecased, ["ner", "truecased"])
    (punctuated,) = tagger.pipe([SPEECH], punctuate=True)
    assert (punctuated.edits[-1], punctuated.edited) == ((37, 40, "her", "?"), WRITTEN)


def test_a_writer_s_own_sentence_is_not_cut(tagger):
    assert len(tagger("we met in austin and left.").sentences) == 1


def test_no_stop_is_missed_at_the_edge_of_a_window_or_of_a_piece(tagger):
    assert CONTEXT_UNITS > 5
    lengths = np.random.default_rng(0).integers(0, 9, 1500)
    text = " ".join("a b c d go " + "x " * length + "stop" for length in lengths)
    assert [len(sentence) for sentence in tagger(text).sentences] == (lengths + 6).tolist()
    assert tagger.punctuate(text) == text.replace("stop", "stop.").replace("a b", "A b")


@pytest.mark.parametrize("width", [32, 40, 72, 80, 120])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_line_end_in_hard_wrapped_text_is_a_space(tagger, width, end):
    paragraph = textwrap.fill(" ".join([SPEECH] * 30), width)
    found = tagger.punctuate(f"{paragraph}\n\n{paragraph}\n".replace("\n", end))
    assert found.split() == WRITTEN.split() * 60


def test_a_line_end_after_an_utterance_ends_a_sentence(tagger):
    lengths = np.random.default_rng(0).integers(1, 20, 300)
    text = "".join("we" + " met" * length + "\n" for length in lengths)
    assert tagger.punctuate(text) == text.replace("we", "We").replace("\n", ".\n")
    assert "".join(tagger.punctuate_stream(["we\nmet\n\nwe"], paragraphs=True)) == "We\nmet.\n\nWe."


def test_a_stream_is_answered_before_it_ends(tagger):
    chunks = iter([f"{SPEECH} " * 100] * 100)
    assert next(filter(None, tagger.punctuate_stream(chunks))).startswith(WRITTEN)
    assert len(list(chunks)) > 90


PIECES = ["austin ", "her ", "well ", "we met " * 9, "x" * 230, " " * 230, "It's", "İ", "<b>", *' \n\n\r\t.,?"-']


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.lists(st.integers(0, 2000), max_size=8))
@example(f"{SPEECH} " * 60, [1, 500, 501, 1999])
def test_only_marks_and_case_change_however_the_text_is_cut(tagger, text, cuts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(line_ends, "LONGEST_PASSAGE", 1200)
        whole = tagger.punctuate(text)
        chunks = [text[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
        assert "".join(tagger.punctuate_stream(chunks)) == whole
    assert re.fullmatch("[,.?]?".join(map(re.escape, fold(text))) + "[,.?]?", fold(whole))
    assert len(re.findall(r"(?=[,.?]{2})", whole)) == len(re.findall(r"(?=[,.?]{2})", text))


def test_further_entities_join_the_names_only_when_asked_for(tagger):
    def entities(one):
        return [(entity.text, entity.label) for entity in one("sarah met may on monday").entities]

    every = tagger.with_entities("all")
    assert entities(tagger) == [("sarah", "PER"), ("may", "PER")]
    assert entities(every) == [*entities(tagger), ("monday", "DATE")]
    assert every.predict([["on", "monday"]]) == [["O", "B-DATE"]]
    assert (every.columns, every.entity_types) == (tagger.columns, ["LOC", "PER", "DATE", "PHONE", "EMAIL", "URL"])
    listed = every.with_words(["On Monday\tEVENT"])
    assert entities(listed)[-1] == ("on monday", "EVENT")
    assert listed("on monday").entities[0].confidence == 1


def test_a_mistake_is_explained(tagger):
    rules = casetag.Tagger(preset="id-rules")
    with pytest.raises(ModelError, match="does not punctuate"):
        rules.punctuate("ibu")
    with pytest.raises(ModelError, match="no head for further"):
        rules.with_entities("all")
    with pytest.raises(SettingsError, match="names, all"):
        tagger.with_entities("dates")
    with pytest.raises(ModelError, match="save it first"):
        pickle.dumps(tagger)
