import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy import displacy
from spacy.tokens import Doc
from spacy.training import Example

import casetag
from casetag.errors import ModelError

TEXT = "we met sarah at goldman sachs in austin. she lives in new york."
OWN_MODEL = Path(__file__).parents[1] / "compatibility" / "format-1" / "models" / "bilstm-crf"

LOADS_AND_SPAWNS = """
import multiprocessing, pickle, sys, spacy
multiprocessing.set_start_method("spawn")
print(pickle.loads(sys.stdin.buffer.read())("met sarah")._.truecased)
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


@pytest.mark.parametrize("ruler_first", [True, False])
def test_an_entity_ruler_s_spans_stay_and_ours_fill_the_rest(ruler_first):
    nlp = pipeline()
    ruler = nlp.add_pipe("entity_ruler", first=ruler_first or None, config={"overwrite_ents": True})
    ruler.add_patterns([{"label": "BANK", "pattern": "sachs", "id": "gs"}, {"label": "ACT", "pattern": "lives"}])
    doc = nlp(TEXT)
    assert [(entity.text, entity.label_, entity.id_) for entity in doc.ents] == [
        ("sarah", "PER", ""),
        ("sachs", "BANK", "gs"),
        ("austin", "LOC", ""),
        ("lives", "ACT", ""),
        ("new york", "LOC", ""),
    ]
    assert doc.has_annotation("ENT_IOB", require_complete=True)


@pytest.mark.parametrize(
    ("overwrite", "starts", "tag", "first_entity"),
    [(False, [0, 3], "MINE", "goldman sachs"), (True, [0, 9], "VBD", "sarah")],
)
def test_preset_starts_tags_and_blocked_tokens_stay_unless_it_overwrites(overwrite, starts, tag, first_entity):
    nlp = pipeline(overwrite=overwrite)
    doc = nlp.make_doc(TEXT)
    doc[3].is_sent_start, doc[9].is_sent_start, doc[1].tag_ = True, False, "MINE"
    doc.set_ents([], blocked=[doc[2:3]], default="unmodified")
    doc = nlp(doc)
    assert ([sentence.start for sentence in doc.sents], doc[1].tag_, doc.ents[0].text) == (starts, tag, first_entity)


def test_evaluate_scores_tags_entities_and_sentences(nlp):
    gold = {"tags": ["PRP", "VBD", "NNP", "XX"], "entities": [(7, 12, "PER")], "sent_starts": [1, -1, -1, -1]}
    scores = nlp.evaluate([Example.from_dict(nlp.make_doc("we met sarah today"), gold)])
    assert [scores[name] for name in ("tag_acc", "ents_f", "sents_f", "pos_acc")] == [0.75, 1, 1, None]


@pytest.mark.parametrize(("option", "polished"), [("lines", "We met.\nSarah."), ("paragraphs", "We met\nSarah.")])
def test_line_ends_and_polishing_are_settings(option, polished):
    french = "le soir on va dormir et le matin nous allons à la gare avec les enfants"
    english, foreign = pipeline(polish=True, **{option: True}).pipe(["um we met\nsarah", french])
    assert (english._.polished, len(list(english.sents)), foreign._.polished) == (polished, polished.count("."), french)


def test_words_and_capitals_are_settings():
    doc = pipeline(words=["zenDESK"], keep_capitals=False)("we USE zendesk")
    assert doc._.truecased == "We use zenDESK"


def test_two_processes_and_a_pickle_give_the_same(nlp):
    texts = [TEXT, "", "call john in paris", "hello"]
    expected = [answers(nlp(text)) for text in texts]
    assert list(map(answers, nlp.pipe(texts, n_process=2, batch_size=1))) == expected
    assert answers(pickle.loads(pickle.dumps(nlp.get_pipe("casetag")))(nlp.make_doc(TEXT))) == expected[0]


@pytest.mark.slow
def test_a_new_process_unpickles_a_pipeline_loads_a_saved_one_and_spawns(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    command = [sys.executable, "-c", LOADS_AND_SPAWNS, tmp_path]
    result = subprocess.run(command, input=pickle.dumps(nlp), capture_output=True)
    assert result.stdout == b"Met Sarah\nMet Sarah in Austin ['Sarah', 'Austin'] VBD\nHello [] UH\n", result.stderr
    assert not (tmp_path / "casetag").exists()


def test_a_saved_pipeline_holds_a_user_s_own_model(tmp_path):
    shutil.copytree(OWN_MODEL, tmp_path / "own")
    own = pipeline(model=str(tmp_path / "own"))
    own.to_disk(tmp_path / "saved")
    content, pickled = own.to_bytes(), pickle.dumps(own)
    shutil.rmtree(tmp_path / "own")
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    tags = [token.xpos or token.upos for token in casetag.load(OWN_MODEL)(TEXT)]
    assert all(tags)
    from_bytes = spacy.util.load_model_from_config(own.config).from_bytes(content)
    assert from_bytes.to_bytes(exclude=["vocab"]) == from_bytes.to_bytes(exclude=["vocab"])
    for copy in spacy.load(tmp_path / "saved"), from_bytes, pickle.loads(pickled):
        assert [token.tag_ for token in copy(TEXT)] == tags


def test_an_unknown_model_lists_the_choices():
    with pytest.raises(ModelError, match="one of en,"):
        pipeline(model="english")(TEXT)


def test_displacy_draws_the_entities(nlp):
    page = displacy.render(nlp(TEXT), style="ent", jupyter=False)
    assert (page.count("<mark"), page.count(">LOC<")) == (4, 2)
