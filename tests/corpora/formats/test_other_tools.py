"""What annotation tools, libraries and shared tasks export."""

import csv
import io
import json
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag import limits
from casetag.corpora.reading import read
from casetag.errors import InputError, LimitError
from casetag.text.spans import to_spans

EXPECTED = ["Ada/B-PER King/I-PER left/O Oslo/B-LOC", "Bye/O"]
TEXT, TOKENS, TAGS = "Ada King left Oslo", ["Ada", "King", "left", "Oslo"], ["B-PER", "I-PER", "O", "B-LOC"]
TRIPLES = [[0, 8, "PER"], [14, 18, "LOC"]]
SPANS = [{"start": start, "end": end, "label": label} for start, end, label in TRIPLES]
REGIONS = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in TRIPLES]
OFFSETS = [{"start": TEXT.index(word), "end": TEXT.index(word) + len(word)} for word in TOKENS]
WORDS = [[{"text": word, "ner": tag} for word, tag in zip(TOKENS, TAGS, strict=True)], [{"text": "Bye", "ner": "O"}]]


def task(text, *annotations):
    results = [{"result": [{"type": "labels", "value": region} for region in each]} for each in annotations]
    return {"id": 1, "annotations": results, "predictions": [], "data": {"ner": text}}


RECORDS = {
    "lists": [{"tokens": TOKENS, "ner_tags": TAGS}, {"tokens": ["Bye"], "ner_tags": ["O"]}],
    "spaced": [{"text": TEXT, "labels": " ".join(TAGS)}, {"text": "Bye", "labels": "O"}],
    "doccano": [{"text": TEXT, "label": TRIPLES, "Comments": []}, {"text": "Bye", "label": []}],
    "doccano, early": [{"data": TEXT, "labels": TRIPLES[::-1]}, {"data": "Bye", "labels": []}],
    "doccano, relations": [
        {"text": TEXT, "entities": [{"label": label, "start_offset": a, "end_offset": b} for a, b, label in TRIPLES]},
        {"text": "Bye", "entities": [], "relations": []},
    ],
    "a class beside the spans": [{"text": TEXT, "label": ["news"], "entities": TRIPLES}, {"text": "Bye"}],
    "prodigy": [
        {"text": TEXT, "tokens": [{"text": word} for word in TOKENS], "spans": SPANS, "answer": "accept"},
        {"text": "Wrong", "spans": [{"start": 0, "end": 5, "label": "PER"}], "answer": "reject"},
        {"text": "Bye", "tokens": [{"text": "Bye"}], "answer": "accept"},
    ],
    "label studio": [task(TEXT, REGIONS, REGIONS[:1]), task("Not yet labelled"), task("Bye", [])],
    "label studio, minimal": [{"text": TEXT, "names": REGIONS, "annotator": 1}, {"text": "Bye", "annotator": 1}],
    "spacy pairs": [[TEXT, {"entities": TRIPLES}], ["Bye", {"entities": []}]],
    "spacy docs": [
        {"text": TEXT, "ents": SPANS, "sents": [{"start": 0, "end": 18}], "tokens": OFFSETS},
        {"text": "Bye", "ents": [], "tokens": [{"start": 0, "end": 3}]},
    ],
    "spacy 2": [{"paragraphs": [{"raw": TEXT, "sentences": [{"tokens": words} for words in WORDS]}]}],
    "stanza": WORDS,
    "columns": [{"tokens": [TOKENS, ["Bye"]], "labels": [TAGS, ["O"]]}],
}
LAYOUTS = {
    "lines": lambda records: "\n".join(map(json.dumps, records)),
    "array": json.dumps,
    "indented array": lambda records: json.dumps(records, indent=2),
    "indented values": lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
    "wrapped": lambda records: json.dumps({"classes": ["PER"], "examples": records}, indent=1),
}


@pytest.mark.parametrize("tool", RECORDS)
def test_json_gives_the_same_sentences_however_it_is_laid_out(pairs, tool):
    for name, layout in LAYOUTS.items():
        if name != "indented values" or isinstance(RECORDS[tool][0], dict):
            assert pairs(layout(RECORDS[tool])) == pairs(layout(RECORDS[tool]), task="ner") == EXPECTED, name


def table(*rows, delimiter=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue()


WEBANNO = """\
#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value


#Text=Ada King left Oslo
1-1\t0-3\tAda\tNNP\t*[1]\tPER[1]\t
1-2\t4-8\tKing\tNNP\t*[1]|*[2]\tPER[1]|TITLE[2]\t
1-3\t9-13\tleft\tVBD\t_\t_\t
1-4\t14-18\tOslo\tNNP\t*\tLOC\t
1-4.1\t14-16\tOs\t_\t*\tLOC\t

#Text=Bye
2-1\t19-22\tBye\tUH\t_\t_\t
"""


def rows(template, tags=(*TAGS, "O"), above=""):
    """The two sentences, with `template` filled from each token's id, word and tag."""
    lines = [template.format(*row) for row in zip([1, 2, 3, 4, 1], [*TOKENS, "Bye"], tags, strict=True)]
    return "\n".join([*filter(None, [above]), *lines[:4], "", *filter(None, [above]), lines[4], ""])


TABLES = {
    "multiconer": rows("{1} _ _ {2}", above="# id 5239d808-f300\tdomain=en"),
    "multiconer with spaces": rows("{1} _ _ {2}", above="# id a1 domain=en"),
    "comments as wide as rows": rows("{1}\t{2}", above="# id a1\tdomain=en"),
    "plain comments": rows("{1} {2}", above="# sent_id = 7\n# checked\n#begin document"),
    "germeval": rows("{0}\t{1}\t{2}\tO", above="#\thttp://example.org\t[2009-10-17]").replace(
        "I-PER\tO", "I-PER\tB-OTH"
    ),
    "nested first": rows("{1}\tO\t{2}").replace("O\tI-PER", "B-OTH\tI-PER"),
    "chunks": rows("{1} NN B-NP {2}"),
    "label studio": "-DOCSTART- -X- O\n" + rows("{1} -X- _ {2}"),
    "blanks for O": rows("{1}\tNN\t{2}", ["B-PER", "I-PER", "_", "B-LOC", "_"]),
    "corenlp": rows("{0}\t{1}\t{1}\tNNP\t{2}\t0\troot", ["PER", "PER", "O", "LOC", "O"]),
    "document names": rows("bc/news/00 {0} {1} {2}"),
    "offsets": rows("7-{0}\t10-1{0}\t{1}\t{2}"),
    "an unknown header": "TOKEN\tNE-COARSE-LIT\n" + rows("{1}\t{2}"),
    "a header in German": "Wort;Klasse\n" + rows("{1};{2}"),
    "labels before tokens": "POS,Kata,Tag\n" + rows("NN,{1},{2}"),
    "conllu plus": "# global.columns = ID FORM UPOS NER\n" + rows("{0}\t{1}\tX\t{2}", above="# sent_id = 1"),
    "conllu and more": rows("{0}\t{1}\t_\tX\t_\t_\t0\tdep\t_\t_\t*\t{2}"),
    "webanno": WEBANNO,
    "spacy iob": "Ada|NNP|B-PER King|NNP|I-PER left|VBD|O Oslo|NNP|B-LOC\nBye|UH|O",
    "spacy iob, no tags": "Ada|B-PER King|I-PER left|O Oslo|B-LOC\nBye|O",
    "slashes": "Ada/NNP/B-PER King/NNP/I-PER left/VBD/O Oslo/NNP/B-LOC\nBye/UH/O",
    "pandas": table(["", "tokens", "ner_tags"], [0, TOKENS, TAGS], [1, ["Bye"], ["O"]]),
    "no header": table([TOKENS, ["NNP"] * 4, TAGS], [["Bye"], ["UH"], ["O"]]),
    "tabs and other names": table(["toks", "labels"], [TOKENS, TAGS], [["Bye"], ["O"]], delimiter="\t"),
    "json cells": table(*[map(json.dumps, row) for row in ([TOKENS, TAGS], [["Bye"], ["O"]])], delimiter=";"),
    "numpy": table(
        ["tokens", "tags"], ["['Ada' 'King'\n 'left' 'Oslo']", "['B-PER' 'I-PER' 'O' 'B-LOC']"], [["Bye"], ["O"]]
    ),
    "spaced cells": table(["text", "labels"], [TEXT, " ".join(TAGS)], ["Bye", "O"]),
    "spaced cells and tabs": table(["sentence", "tags"], [TEXT, " ".join(TAGS)], ["Bye", "O"], delimiter="\t"),
    "text and lists": table(
        ["Sentence #", "Sentence", "Tag"], ["Sentence: 1", TEXT, TAGS], ["Sentence: 2", "Bye", ["O"]]
    ),
    "label studio csv": table(["id", "label", "text"], [1, json.dumps(REGIONS), TEXT], [2, "", "Bye"]),
    "tuples": table(["text", "entities"], [TEXT, list(map(tuple, TRIPLES))], ["Bye", []]),
}


@pytest.mark.parametrize("tool", TABLES)
def test_tables_give_the_same_sentences(saved, pairs, tool):
    assert pairs(TABLES[tool], task="ner") == EXPECTED
    assert [sentence.tokens for sentence in read(saved(TABLES[tool]), task="truecase")] == [TOKENS, ["Bye"]]


@pytest.mark.parametrize(
    ("tags", "names"),
    [
        ("PER PER O LOC O", "PER LOC"),
        ("B_PER I_PER O B_LOC O", "PER LOC"),
        ("PER-B PER-I O LOC-B O", "PER LOC"),
        ("b-per i-per o b-loc o", "per loc"),
        ("B-PER M-PER 0 W-LOC 0", "PER LOC"),
        ("B I O B O", "ENTITY ENTITY"),
    ],
)
def test_any_scheme_gives_iob2(saved, caplog, tags, names):
    person, place = names.split()
    path = saved(rows("{1} {2}", tags.split()))
    assert [each.tags for each in read(path, task="ner")] == [[f"B-{person}", f"I-{person}", "O", f"B-{place}"], ["O"]]
    assert len(caplog.messages) == 1 and "line 1: reading labels such as" in caplog.text
    assert read(path)[0].tags == tags.split()[:4]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("chief -X- _ B-Job Title", {}, ["chief/B-Job Title"]),
        ("a O\nchief B-JOB TITLE\nclerk I-JOB TITLE", {}, ["a/O chief/B-JOB TITLE clerk/I-JOB TITLE"]),
        ("Ada B-PER NNP", {"task": "ner"}, ["Ada/B-PER"]),
        ("# id = 1\na\tO\nb\tO", {}, ["a/O b/O"]),
        ("#derby\tHT\n# id\tNN\n\n#\tsym\nis\tVBZ", {}, ["#derby/HT # id/NN", "#/sym is/VBZ"]),
        (TABLES["spacy iob"], {"task": "pos"}, ["Ada/NNP King/NNP left/VBD Oslo/NNP", "Bye/UH"]),
        ("a|DT|O ||SYM|O", {"column": 2}, ["a/DT |/SYM"]),
        ("The_DT snake_case_NN ._.", {}, ["The/DT snake_case/NN ./."]),
        (WEBANNO, {"task": "pos"}, ["Ada/NNP King/NNP left/VBD Oslo/NNP", "Bye/UH"]),
        (TABLES["no header"], {"task": "pos"}, ["Ada/NNP King/NNP left/NNP Oslo/NNP", "Bye/UH"]),
        (TABLES["germeval"], {"column": 4}, ["Ada/O King/B-OTH left/O Oslo/O", "Bye/O"]),
        (TABLES["conllu and more"], {"column": 12}, EXPECTED),
        ("1\tdogs\tdog\tdog\tNNS\tNNS\t_\t_\t0\t0\tROOT\tROOT", {"column": 5}, ["dogs/NNS"]),
        (table([["it's", '"', ","], ["A", "B", "C"]]), {}, ["it's/A \"/B ,/C"]),
        ("[1]\tCD\n[a]\tLS", {}, ["[1]/CD [a]/LS"]),
        ('{"text": "Oslofjord is", "label": [[0, 4, "LOC"]]}', {}, ["Oslo/B-LOC fjord/O is/O"]),
        ('{"text": "Ada Bo ", "label": [[0, 4, "PER"], [4, 7, "PER"], [0, 2, "X"]]}', {}, ["Ada/B-PER Bo/B-PER"]),
        (
            '{"text": "Go. See Oh! Calcutta", "label": [[8, 20, "X"]]}',
            {},
            ["Go/O ./O", "See/O Oh/B-X !/I-X Calcutta/I-X"],
        ),
        ('{"text": "Hi"}\n{"text": "Ada", "label": [[0, 3, "PER"]]}', {}, ["Hi/O", "Ada/B-PER"]),
        ('{"text": "I\'m Bo", "label": [[4, 6, "PER"]]}', {"language": "plain"}, ["I'm/O Bo/B-PER"]),
    ],
)
def test_odd_cases(pairs, content, options, expected):
    assert pairs(content, **options) == expected


def test_words_with_two_tags_carry_both_columns(saved):
    (sentence,) = read(saved("We|PRP|O met|VBD|O Ada|NNP|B-PER"))
    assert sentence.columns == {"pos": ["PRP", "VBD", "NNP"], "ner": ["O", "O", "B-PER"]}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (TABLES["germeval"], "columns 3 and 4 hold spans; reading column 3, the outer one"),
        (TABLES["multiconer"], "are comments"),
        (TABLES["a header in German"], "line 1: this row is read as a header"),
        (TABLES["labels before tokens"], "reading the tokens from column 2"),
        (WEBANNO, "dropped 1 nested or overlapping span."),
        (json.dumps(RECORDS["label studio"]), "dropped 1 further annotation."),
        (json.dumps(RECORDS["prodigy"]), "dropped 1 rejected or skipped record."),
        (json.dumps(RECORDS["label studio, minimal"]), "reading the spans under 'names'"),
        ("the DT\ndog NN", "line 1: 'DT' and the like are not entity labels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_choice_is_told_once(pairs, caplog, content, said):
    with caplog.at_level(logging.INFO, "casetag"):
        pairs(content, task="ner")
    assert caplog.text.count(said) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Sentence #,POS,Tag\nSentence: 1,NNP,B-PER\n,VBD,O", "line 1: the header .* has no column of tokens"),
        ("id\tpos\tner\n1\tNNP\tB-PER\n2\tVBD\tO", "line 1: the header .* has no column of tokens"),
        ("Ada B-PER O\nleft O O\nOslo O B-LOC", "line 1: columns 2 and 3 mark different spans; .* --column"),
        ("Ada B-PER\nKing I-PER\n\nin O\nOslo LOC", "line 4: the label 'LOC'"),
        ("id,text,label\n1,met sarah,pos", "line 2: 2 tokens but 1 tags"),
        (table(["tokens", "tags"], ["['a' ... 'b']", ["O", "O"]]), "line 2: .* is not a whole list"),
        (table(["tokens", "tags"], ["[Ada, left]", "[B-PER, O]"]), "line 2: .* is not a whole list"),
        (table(["tokens", "gold"], [TOKENS, TAGS]), "line 2: .* --column"),
        ("a|DT|O b|NN|O\nc|DT|O d|O e|NN|O" + " f|NN|O" * 9, "line 2: 'd|O' has no tag"),
        ('{"text": "Ada", "label": [[0, 4, "PER"]]}', "line 1: the span from 0 to 4 does not fit"),
        (
            '{"text": "Ada", "label": [[0, 3, "PER"]]}\n{"text": "Bo", "label": [[-1, 2, "X"]]}',
            "line 2: the span from -1",
        ),
        ('{"text": "Ada", "spans": [{"start": 0, "end": 2, "text": "Ada", "label": "X"}]}', "'Ada' is not at 0 to 2"),
        (json.dumps({"text": TEXT, "tokens": TOKENS, "entities": [[0, 2, "PER"]]}), "line 1: .* count tokens"),
        (json.dumps({"tokens": TOKENS, "ner": [[0, 1, "PER"]]}), "line 1: 'ner' holds spans, but there is no 'text'"),
        ('{"text": "so good", "label": ["positive"]}', "line 1: 2 tokens but 1 tags"),
        ('{"text": "Ada", "ner": "B-PER"}\n{"text": "left", "ner": "O"}', "line 1: no list of 'tokens'"),
        (json.dumps([RECORDS["lists"][0], {"id": 2}]), "line 1: no list of 'tokens'; the keys are 'id'"),
        (json.dumps([RECORDS["lists"][0], {"tokens": []}], indent=1), "line 16: 'ner_tags' is missing"),
        (json.dumps(RECORDS["lists"], indent=1)[:-1], "not valid JSON: .* never closed"),
        (json.dumps(RECORDS["lists"], indent=1).replace('"Bye"', "Bye"), "line 18: not valid JSON"),
        (WEBANNO.replace("NamedEntity", "Mine"), "line 1: choose the labels with --column, from POS.PosValue, Mine"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_cannot_be_known_is_an_error(pairs, content, message):
    with pytest.raises(InputError, match=message):
        pairs(content, task="ner")


def test_an_array_is_read_an_item_at_a_time_and_an_item_has_a_limit(pairs, monkeypatch):
    monkeypatch.setattr(limits, "FILE_CHARACTERS", 500)
    assert pairs(json.dumps(RECORDS["lists"] * 50, indent=1)) == EXPECTED * 50
    with pytest.raises(LimitError, match="line 1: one JSON value may have at most 500"):
        pairs(json.dumps({"examples": RECORDS["lists"] * 50}, indent=1))


@given(
    st.lists(st.tuples(st.text("ab .,'\n😀é-", min_size=1, max_size=9), st.sampled_from(["", "X", "Y"])), min_size=1)
)
def test_any_spans_keep_their_characters(tmp_path_factory, parts):
    text, spans = "Go ", [[0, 2, "X"]]
    for part, label in parts:
        spans += [[len(text), len(text + part), label]] * bool(label and part.strip())
        text += part
    path = tmp_path_factory.getbasetemp() / "spans"
    path.write_text(json.dumps({"text": text, "label": spans}))
    sentences = read(path, task="ner")
    assert "".join(token for sentence in sentences for token in sentence.tokens) == "".join(text.split())
    found = [(label, "".join(each.tokens[a:b])) for each in sentences for label, a, b in to_spans(each.tags)]
    assert found == [(label, "".join(text[a:b].split())) for a, b, label in spans]


@pytest.mark.parametrize("again", ["7", "07", "7.0", "７"])
def test_a_sentence_id_is_the_same_in_any_spelling(pairs, caplog, again):
    assert pairs(f"sentence,word,tag\n7,Ada,B-PER\n{again},left,O\n8,Go,O\n") == ["Ada/B-PER left/O", "Go/O"]
    assert not caplog.records


def test_a_sentence_id_that_comes_back_is_reported(pairs, caplog):
    assert len(pairs("sentence,word,tag\n1,Ada,B-PER\n#REF!,left,O\n1,Oslo,B-LOC\n")) == 3
    assert "line 4: a sentence id comes back" in caplog.text


def test_offsets_that_cut_a_word_are_reported(pairs, caplog):
    pairs('{"text": "Ada left Oslo", "label": [[0, 3, "PER"]]}')
    assert "cuts a word" not in caplog.text
    # JavaScript counts an emoji twice.
    assert pairs('{"text": "\U0001f600 Ada left", "label": [[3, 6, "PER"]]}') == ["\U0001f600/O A/O da/B-PER left/O"]
    assert "line 1: a span cuts a word in two" in caplog.text


def test_tokens_that_are_no_list_are_named(pairs):
    with pytest.raises(InputError, match="line 1: 'tokens' must be a list of tokens, not 'Ada'"):
        pairs('{"tokens": "Ada", "source": "x"}')
