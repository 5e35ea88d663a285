import csv

import pytest

from casetag.grids import escape_controls, to_csv, to_markdown


def cells(row):
    return next(csv.reader([to_csv([row])]))


@pytest.mark.parametrize("text", ["=1+1", "+ characters", "-nya", "@ada", " =A1", "-1+2", "+1\n=2"])
def test_text_that_a_spreadsheet_would_compute_stays_text(text):
    assert cells([text]) == [f"'{text}"]


def test_numbers_and_other_text_are_written_as_they_are():
    assert cells(["-1.5", "+2", -3, "-1e-05", "a=b", 'x,"y"', None]) == [
        "-1.5",
        "+2",
        "-3",
        "-1e-05",
        "a=b",
        'x,"y"',
        "",
    ]


def test_markdown_lines_up_and_keeps_a_bar_inside_its_cell():
    assert to_markdown([["name", "n"], ["a|b|c", "1000"]], labels=1) == [
        r"| name    |    n |",
        r"| ------- | ---: |",
        r"| a\|b\|c | 1000 |",
    ]


def test_a_control_character_neither_starts_a_row_nor_reaches_a_terminal():
    assert (
        to_csv([["Ann\r=2+2", "a\x1b[2J\x9b\u202e", "two\r\nlines"]])
        == 'Ann\\r=2+2,a\\x1b[2J\\x9b\\u202e,"two\r\nlines"\n'
    )
    assert escape_controls("a\tb\n\xa0👩\u200d🔬") == "a\\tb\\n\xa0👩\u200d🔬"
