import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy import displacy
from spacy.tokens import Doc

import casetag
from casetag.errors import ModelError

TEXT = "we met sarah at goldman sachs in austin. she lives in new york."
OWN_MODEL = Path(__file__).parents[1] / "compatibility" / "format-1" / "models" / "bilstm-crf"

LOADS_AND_SPAWNS = """
import multiprocessing, sys, spacy
multiprocessing.set_start_method("spawn")
for doc in spacy.load(sys.argv[1]).pipe(["met sarah in austin", "hello"], n_process=2, batch_size=1):
    print(doc._.truecased, [entity._.truecased for entity in doc.ents], doc[0].tag_)
"""


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("casetag", config=config)
    return nlp


def answers(doc):
    return [(token.tag_, token.pos_, token.ent_type_, token.is_sent_start, token._.truecased) for token in doc]


@pytest.fixture(scope="module")
def nlp():
    return pipeline(model="en")


def test_it_gives_casetag_s_own_answers(nlp):
    doc, own = nlp(TEXT), nlp.get_pipe("casetag").tagger(TEXT)
    assert [(token.text, token.tag_, token.pos_, token._.truecased) for token in doc] == [
        (token.text, token.xpos, token.upos, token.truecased) for token in own
    ]
    assert [(entity._.truecased, entity.label_) for entity in doc.ents] == [
        ("Sarah", "PER"),
        ("Goldman Sachs", "ORG"),
        ("Austin", "LOC"),
        ("New York", "LOC"),
    ]
    assert [sentence._.truecased for sentence in doc.sents] == [
        "We met Sarah at Goldman Sachs in Austin.",
        "She lives in New York.",
    ]
    assert doc.text == TEXT


def test_tokens_that_are_cut_elsewhere_keep_their_cuts(nlp):
    words = ["we", "met", "sar", "ah", "at goldman", "sachs in austin.", "she", "left."]
    doc = nlp(Doc(nlp.vocab, words, spaces=[word not in ("sar", "left.") for word in words]))
    assert [token.text for token in doc] == words
    assert [token.pos_ for token in doc] == ["PRON", "VERB", "PROPN", "PROPN", "PROPN", "PROPN", "PRON", "VERB"]
    assert [token._.truecased for token in doc[2:5]] == ["Sar", "ah", "at Goldman"]
    assert [(entity.start, entity.end, entity.label_) for entity in doc.ents] == [(2, 4, "PER"), (4, 6, "ORG")]
    assert [sentence.start for sentence in doc.sents] == [0, 6]


@pytest.mark.parametrize("text", ["", " ", "\n\n  hi  there \r\n", "\ufeffİ ß 🙂\u200b a\u00a0b", "cannot e-mail 5km"])
def test_any_text_is_tagged_whole(nlp, text):
    doc = nlp(text)
    assert "".join(sentence.text_with_ws for sentence in doc.sents) == text
    assert len(doc._.truecased) == len(text)
    assert all(token.tag_ for token in doc)
    assert [token.pos_ == "SPACE" for token in doc] == [token.is_space for token in doc]


def test_a_parse_and_what_the_model_has_no_head_for_stay():
    nlp = pipeline(model="en-ner")
    words = ["thanks", ".", "call", "sarah"]
    doc = nlp(Doc(nlp.vocab, words, tags=["X"] * 4, heads=[0] * 4, deps=["ROOT", "dep", "dep", "dep"]))
    assert ([token.tag_ for token in doc], len(list(doc.sents)), doc[3]._.truecased) == (["X"] * 4, 1, None)
    assert [entity.text for entity in doc.ents] == ["sarah"]


def test_words_and_capitals_are_settings():
    doc = pipeline(words=["zenDESK"], keep_capitals=False)("we USE zendesk")
    assert doc._.truecased == "We use zenDESK"


def test_two_processes_and_a_pickle_give_the_same(nlp):
    texts = [TEXT, "", "call john in paris", "hello"]
    expected = [answers(nlp(text)) for text in texts]
    assert list(map(answers, nlp.pipe(texts, n_process=2, batch_size=1))) == expected
    assert answers(pickle.loads(pickle.dumps(nlp.get_pipe("casetag")))(nlp.make_doc(TEXT))) == expected[0]


def test_a_saved_pipeline_loads_by_the_entry_point_and_spawns(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    result = subprocess.run([sys.executable, "-c", LOADS_AND_SPAWNS, tmp_path], capture_output=True, text=True)
    assert result.stdout == "Met Sarah in Austin ['Sarah', 'Austin'] VBD\nHello [] UH\n", result.stderr
    assert not (tmp_path / "casetag").exists()


def test_a_saved_pipeline_holds_a_user_s_own_model(tmp_path):
    shutil.copytree(OWN_MODEL, tmp_path / "own")
    pipeline(model=str(tmp_path / "own")).to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "own")
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    tags = [token.xpos or token.upos for token in casetag.load(OWN_MODEL)(TEXT)]
    assert all(tags)
    assert [token.tag_ for token in spacy.load(tmp_path / "saved")(TEXT)] == tags


def test_an_unknown_model_lists_the_choices():
    with pytest.raises(ModelError, match="one of en,"):
        pipeline(model="english")(TEXT)


def test_displacy_draws_the_entities(nlp):
    page = displacy.render(nlp(TEXT), style="ent", jupyter=False)
    assert (page.count("<mark"), page.count(">LOC<")) == (4, 2)
