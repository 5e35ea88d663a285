"""A column of a CSV or TSV file, with the csv module as an independent reader."""

import csv
import io
import pickle
import random

import pytest

from casetag.errors import InputError
from casetag.transcripts.fields import FieldError
from tests.transcripts.support import CSV, edited, opened, passages, place, polish, restore, texts


def test_only_the_field_changes_and_a_cell_that_gains_a_comma_gains_quotes():
    assert edited(CSV, restore, field="text") == (
        'id,text,label\n1,"Met Sarah, today.",pos\n2,"She said ""Oslo""\nand left.",neg\n3,,pos\n4,NA,neg\n'
    )
    assert edited('text,n\nsarah is 5" tall ,1', restore, field="text") == 'text,n\n"Sarah, is 5"" tall. ",1'
    assert place(CSV, "oslo", field="text") == (2, None, None, None)


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_any_table_reads_back_with_only_its_field_changed(delimiter):
    draw = random.Random(delimiter)
    pieces = ["sarah ", "oslo", " ", ",", ";", "\t", "|", '"', "\n", "\r\n", "é", "we met"]
    for quoting in [csv.QUOTE_MINIMAL, csv.QUOTE_ALL] * 20:
        rows = [["".join(draw.choices(pieces, k=draw.randrange(6))) for _ in range(3)] for _ in range(5)]
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([["id", "text", "more"], *rows])
        result = edited(file.getvalue(), restore, field="text")
        _, *after = csv.reader(io.StringIO(result, newline=""), delimiter=delimiter, strict=True)
        unmarked = str.maketrans("", "", ",.")
        assert [(row[0], row[1].lower().translate(unmarked), *row[2:]) for row in after] == [
            (row[0], row[1].translate(unmarked), row[2]) for row in rows
        ]
        assert not any(" sarah " in row[1] for row in after)


@pytest.mark.parametrize(
    ("content", "field"),
    [
        ("My calls;;\n;;\nId;Text;Label\n1;we met, sarah;pos\n;;\nId;Text;Label\ntotal\n", "text"),
        ('sep=,\nid, text\n1, "we met, sarah"\n', "text"),
        ('text\n"we met, sarah"\n', "text"),
        ("1\twe met, sarah\n2\t=upper(a1)\n", "2"),
        ("id\ttext\n1\twe met, sarah\n", "2"),
        ("id\ttext\t\t\n1\twe met, sarah\t\t\n", "text"),
        (f'text,{"x," * 6000}y\n"we met, sarah"\n', "text"),
    ],
)
def test_tables_as_spreadsheets_save_them(content, field):
    assert texts(content, field=field) == ["we met, sarah"]


def test_a_quote_in_tsv_may_be_speech():
    content = 'id\ttext\n1\t"we left," she said\n2\t"and then\n3\tit rained"\n4\t"two\nlines"\n'
    assert texts(content, field="text") == ['"we left," she said', '"and then', 'it rained"', "two lines"]


def test_timed_rows_are_read_across_until_the_speaker_changes_or_time_goes_back():
    content = "Speaker,Start Time,End Time,text\nann,0:01,0:02,we met\nann,0:02,0:03.5,sarah\nbob,4,5,no\nbob,0,1,so\n"
    assert texts(content, field="text") == ["we met sarah", "no", "so"]
    assert place(content, "met sarah", field="text") == (1, "ann", 1.0, 3.5)
    assert place("start\tend\ttext\n0\t2000\twe met\n2000\t2010\tsarah\n", "sarah", field="text") == (2, None, 2, 2.01)
    assert texts("speaker,time,text\nann,1,we met\nann,2,sarah\n", field="text") == ["we met", "sarah"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CSV, {}, "name the field to read with --field; these hold text: text$"),
        (CSV, {"field": "txt"}, "no field 'txt' holds text; these hold text: text$"),
        ("Calls\n\nq;a\nwho is it;it is me\n", {"name": "a.csv"}, "these hold text: q, a$"),
        ("1,met sarah,pos\n2,she left,neg\n", {"name": "a.csv"}, "these hold text: 2$"),
    ],
)
def test_without_the_field_the_error_lists_those_that_hold_text(content, options, message):
    with pytest.raises(FieldError, match=message) as caught:
        opened(content, **options)
    assert pickle.loads(pickle.dumps(caught.value)).fields == caught.value.fields


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("5,met sarah, then left,pos\n", "line 7: 4 cells under 3 names"),
        ('5,"met sarah,pos\n6,left,neg\n', "line 7: not valid CSV: a quote opens a cell"),
        ('5,"met" sarah,pos\n', "line 7: not valid CSV: a quote opens a cell"),
    ],
)
def test_a_damaged_row_is_named(row, message):
    with pytest.raises(InputError, match=message):
        opened(CSV + row, field="text")


@pytest.mark.parametrize(
    ("content", "field", "expected"),
    [
        ("text\nwe met sarah today\nokay\n", "text", 'text\n"We met Sarah, today."\nOkay.\n'),
        ("id,words\n1,yes\n2,\n3,no\n", "words", "id,words\n1,Yes.\n2,\n3,No.\n"),
        ('0, 2000, "we met in"\n2000, 4000, "oslo"', "3", '0, 2000, "We met in"\n2000, 4000, "Oslo."'),
        ("1,5,great\n2,4,bad\n", "3", "1,5,Great.\n2,4,Bad.\n"),
    ],
)
def test_any_table_stays_a_table(content, field, expected):
    with pytest.raises(FieldError, match="this is a table"):
        opened(content, name="a.csv")
    assert edited(content, restore, field=field) == expected


def test_one_slow_row_does_not_make_the_times_milliseconds():
    content = "start,end,text\n0,4,we met sarah\n4,400,okay\n600,604,we flew to chicago"
    assert place(content, "chicago", field="text") == (3, None, 600, 604)


def test_two_recordings_are_two_texts_and_each_row_gives_its_other_columns():
    content = "call_id,start,end,text\nA,0,3,ask for john\nB,4,6,smith street is closed"
    assert [(one.text, one.recording) for one in passages(content, field="text")] == [
        *(("ask for john", "A"), ("smith street is closed", "B"))
    ]
    assert opened(content, field="text").parts[-1].columns(0, 3) == {"call_id": "B", "start": "4", "end": "6"}


@pytest.mark.parametrize(
    "content",
    ["id,subject,body\n1,oslo,we met\n", '{"id": 1, "subject": "oslo", "body": "we met"}\n'],
    ids=["csv", "json"],
)
def test_every_field_that_is_named_is_read(content):
    options = {"fields": ["body", "subject"]}
    assert edited(content, restore, **options) == content.replace("oslo", "Oslo.").replace("we met", "We met.")
    assert opened(content, **options).is_table
    with pytest.raises(FieldError, match="no field 'title'"):
        opened(content, fields=["body", "title"])


def test_a_row_with_no_times_stays_when_its_words_are_dropped():
    assert edited("id,text\n1,um\n2,four thousand\n", polish, field="text") == 'id,text\n1,\n2,"4,000"\n'


@pytest.mark.parametrize(("cell", "expected"), [('um "no" she said', '"no" she said'), ("um =1+1", "'=1+1")])
def test_a_dropped_word_lays_bare_no_quote_or_formula(cell, expected):
    assert list(csv.reader(edited(f"id,text\n1,{cell}\n", polish, field="text").splitlines()))[1] == ["1", expected]
