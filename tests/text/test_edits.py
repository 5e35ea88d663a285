import random
import re

import pytest

from casetag.text.edits import Edit, OffsetMap, apply, settle


def dropping(text, *words):
    return [Edit(*found.span(), "") for found in re.finditer("|".join(words), text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("um we met", "we met"),
        ("we um met", "we met"),
        ("we um uh met", "we met"),
        ("we met um", "we met"),
        ("we met um uh\nthen", "we met\nthen"),
        ("we met um.", "we met."),
        ("  um we", "  we"),
        ("um", ""),
    ],
)
def test_a_dropped_word_leaves_no_space_over(text, expected):
    assert apply(text, dropping(text, "um", "uh")) == expected


def test_a_dropped_mark_takes_no_space():
    assert apply("we, went", dropping("we, went", ",")) == "we went"
    assert apply("we, uh, went", dropping("we, uh, went", "uh,", ",")) == "we went"


def test_of_edits_that_overlap_the_first_and_longest_wins():
    merged, capital, inner, later = Edit(0, 9, "a"), Edit(0, 3, "b"), Edit(4, 12, "c"), Edit(9, 12, "d")
    assert settle([later, capital, inner, merged]) == [merged, later]


def test_offsets_follow_their_words_through_any_edits():
    for seed in range(300):
        draw = random.Random(seed)
        words = list(re.finditer(r"\S+", text := " ".join(f"w{at}" for at in range(12))))
        edits, expected, at = [], [], 0
        while at < len(words):
            run = words[at : at + draw.choice([1, 1, 2])]
            new, mark = draw.choice([(None, ""), ("", ""), ("X", ""), ("LONGER", ","), (run[0][0], "?")])
            edits += [Edit(run[0].start(), run[-1].end(), new, mark)] if new is not None else []
            expected += [word[0] if new is None else new for word in run]
            at += len(run)
        edited, moved = apply(text, edits), OffsetMap(text, edits)
        assert [edited[slice(*moved.span(*word.span()))] for word in words] == expected, seed
        assert edited == " ".join(edited.split()), seed
