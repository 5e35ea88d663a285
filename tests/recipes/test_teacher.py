from collections import Counter

import pytest

from recipes import teacher


@pytest.mark.parametrize(
    ("text", "expected"),
    [("The dog ran", False), ('" The dog and I', False), ("Ann ran", True), ("The dog met Bo", True), ("I ran", False)],
)
def test_only_a_sentence_with_an_unexplained_capital_needs_the_teacher(text, expected):
    plain = teacher.plain_words(Counter(["the", "Ann", "ann"] * 5))
    assert plain == {"the"}
    assert teacher.may_hold_names(text.split(), plain) == expected


@pytest.mark.hub
def test_the_real_teacher(monkeypatch):
    monkeypatch.setenv("CASETAG_OFFLINE", "0")
    (found,) = teacher.Teacher().names([["Ann", "Kowalczyk", "flew", "to", "Oslo", "."]])
    assert found.labels == ["B-PER", "I-PER", "O", "O", "B-LOC", "O"]
    assert all(0.9 < confidence <= 1 for confidence in found.confidence)
