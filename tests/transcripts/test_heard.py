import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casetag.errors import InputError
from casetag.transcripts.heard import Heard, read_heard

WORDS = st.lists(st.text('ab"{}\\é', min_size=1, max_size=4), max_size=4).map(" ".join)


def cut(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def finals(*results):
    return [heard.words for heard in read_heard(map(json.dumps, results)) if heard.is_final]


@given(
    st.lists(st.tuples(st.booleans(), WORDS)),
    st.sampled_from([None, 2]),
    st.sampled_from(["", "\r\n"]),
    st.integers(1, 9),
)
def test_vosks_results_are_read_wherever_they_are_cut(results, indent, gap, size):
    results = [*results, (True, "")]
    text = gap.join(
        json.dumps({"text" if is_final else "partial": words}, indent=indent) for is_final, words in results
    )
    assert list(read_heard(cut(text, size))) == [Heard(words, None, is_final) for is_final, words in results]


@given(st.text("ab \t\r\n"), st.integers(1, 5))
def test_words_come_whole(text, size):
    assert [word for heard in read_heard(cut(text, size), is_text=True) for word in heard.words.split()] == text.split()


@given(st.text('{}[]":,1 \n', max_size=20), st.sampled_from(["text", "partial", "segment", "alternatives", "result"]))
def test_damage_gives_an_input_error_and_no_words(text, key):
    found = []
    with suppress(InputError):
        found += read_heard([f'{{"{key}": {text}'])
    assert all(set(heard.words) <= set(text) for heard in found)


def test_line_ends_in_a_row_are_counted():
    assert [heard.line_ends for heard in read_heard(["a\r", "\n", " \r\nb\n"])] == [0, 1, 2, 1]


def test_a_final_result_has_its_words_times():
    best = {"text": "hi", "result": [{"word": "hi", "start": 1, "end": 1.5}]}
    for result in (best, {"alternatives": [best, {"text": "high"}]}):
        assert list(read_heard([json.dumps(result)])) == [Heard("hi", [(1.0, 1.5)])]


def test_each_of_sherpas_segments_is_final_once_whether_or_not_it_says_so():
    results = [{"text": text, "segment": number} for text, number in (("A", 0), ("A B", 0), ("C", 1), ("C D", 1))]
    assert finals(*results) == ["A B", "C D"]
    closed = results[1] | {"is_final": True}
    assert finals(results[0], closed, closed, *results[2:]) == ["A B", "C D"]


@pytest.mark.parametrize(("rest", "cause"), [("{'text': 1}\n", "not valid JSON"), ('{"a": 1}', "no result of Vosk's")])
def test_a_bad_result_is_named_by_its_line(rest, cause):
    with pytest.raises(InputError, match=f"talk, line 3: .*{cause}"):
        list(read_heard(['{\n"text": "hi"}\n', rest], "talk"))


@pytest.mark.parametrize(
    "chunks", [["1\n00:00:01,000 --> 00:00:02,000\nhi\n"], ['[{"text": "hi"}]'], ["ready\n", '{"text": "hi"}']]
)
def test_structure_is_not_taken_for_words(chunks):
    with pytest.raises(InputError):
        list(read_heard(chunks))
