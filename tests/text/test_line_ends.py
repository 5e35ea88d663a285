import random
import re
import textwrap
from itertools import pairwise

import pytest

from casetag.errors import InputError, SettingsError
from casetag.languages import DEFAULT
from casetag.text import line_ends
from casetag.text.line_ends import chosen, read_passages

SPEECH = "so we met sarah in austin last week stop did you see her there stop "


def chances(texts):
    """A stand-in model, for which a sentence ends only after `stop`."""
    return [{word.end(): 0.9 if word[0] == "stop" else 0.001 for word in re.finditer(r"\S+", text)} for text in texts]


def texts(*chunks, mode=None, model=chances):
    return [passage.text for passage in read_passages(chunks, DEFAULT, mode, model)]


@pytest.mark.parametrize("width", [32, 50, 72, 120])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_wrapped_text_is_one_passage_unless_lines_are_asked_for(width, end):
    lines = [line + end for line in textwrap.wrap(("we met sarah in austin last week " * 4 + "stop ") * 8, width)]
    assert texts(*lines) == ["".join(lines)]
    assert texts(*lines, mode="lines") == lines


def test_utterances_of_like_length_stay_apart_unless_paragraphs_are_asked_for():
    lines = [f"please play song number {number} by whoever sang it last stop\n" for number in range(10, 40)]
    assert texts(*lines) == lines
    assert texts(*lines, mode="paragraphs") == ["".join(lines)]


def test_with_no_model_only_written_stops_show_wrapping():
    prose = textwrap.fill("We met Sarah in Austin last week, where it rained for days on end. " * 4, 50)
    assert len(texts(prose, model=None)) == 1
    assert len(texts(re.sub("[.,]", "", prose), model=None)) > 3


def test_a_paragraph_ends_at_a_blank_line_and_at_an_item_of_a_list():
    assert texts("in new\nyork\n- tea\n\nend", mode="paragraphs") == ["in new\nyork\n", "- tea\n", "\n", "end"]


@pytest.mark.parametrize(
    "markup", ["<!-- a\nb\nc -->", "<script>\nif (a < b)\n</SCRIPT>", '<img\n src="a"\n>', "(a\nb)"]
)
def test_markup_over_several_lines_stays_in_one_passage(markup):
    assert texts(f"we met\n{markup}\nwe left", mode="lines") == ["we met\n", f"{markup}\n", "we left"]


def test_markup_that_never_closes_joins_nothing():
    assert texts("use <script>\nwe met\nwe left") == ["use <script>\n", "we met\n", "we left"]


def test_a_long_line_is_cut_at_sentence_ends_and_keeps_its_place():
    text = "first\n" + SPEECH * 2000
    first, *others = read_passages([text], DEFAULT, None, chances)
    assert len(others) == 5 and all(one.text.endswith("stop ") for one in others)
    assert all(text[len(first.text) + one.column :].startswith(one.text) and one.line == 2 for one in others)


def test_a_line_is_given_out_before_the_next_is_read():
    def lines():
        yield "we met sarah in austin last week and then we left\n"
        raise AssertionError("read ahead")

    assert next(read_passages(lines(), DEFAULT, "lines", chances)).line == 1


def test_what_comes_before_a_bad_line_is_given_out():
    def lines():
        yield "we met sarah in austin last week and then we left\n"
        raise InputError("bad")

    passages = read_passages(lines(), DEFAULT, None, chances)
    assert next(passages).text.startswith("we met")
    with pytest.raises(InputError, match="bad"):
        next(passages)


def test_passages_join_up_to_any_text_wherever_it_is_cut():
    pieces = [
        SPEECH,
        "we saw the",
        "x" * 18_000,
        " " * 18_000,
        SPEECH * 300,
        "<!--",
        "-->",
        "(",
        ")",
        "- ",
        *"\n\n\r. ",
    ]
    for seed in range(60):
        draw = random.Random(seed)
        text, mode = "".join(draw.choices(pieces, k=25)), draw.choice([None, "lines", "paragraphs"])
        cuts = sorted(draw.sample(range(len(text)), 10))
        whole = texts(text, mode=mode)
        assert "".join(whole) == text, seed
        assert texts(*(text[start:end] for start, end in pairwise([0, *cuts, None])), mode=mode) == whole, seed


def test_an_endless_token_is_refused(monkeypatch):
    monkeypatch.setattr(line_ends.limits, "LINE_CHARACTERS", 100_000)
    with pytest.raises(InputError, match="at most 100,000"):
        texts(*["x" * 50_000] * 5)


def test_the_two_options_exclude_each_other():
    with pytest.raises(SettingsError, match="opposites"):
        chosen(lines=True, paragraphs=True)
