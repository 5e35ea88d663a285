import pytest

from casetag.errors import InputError

CHUNKED = """\
*x* Copyright *x*
======================================

[ The/DT dog/NN ]
said/VBD

``/`` hi/UH ./. ''/''

[ It/PRP ]
left/VBD
======================================
Bye/UH
"""


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("The/DT 1\\/2/CD", ["The/DT 1\\/2/CD"]),
        ("\n\n\tThe/at and/or/cc //in\n\n\n\t(/( It/pps\n", ["The/at and/or/cc //in", "(/( It/pps"]),
        ("(/( 1/cd )/) It/pps", ["(/( 1/cd )/) It/pps"]),
        ("The/DT\ndog/NN\n\nHi/UH", ["The/DT dog/NN", "Hi/UH"]),
        ("#tag/NN *T*/-NONE- runs/VBZ", ["#tag/NN runs/VBZ"]),
        (CHUNKED, ["The/DT dog/NN said/VBD ``/`` hi/UH ./. ''/''", "It/PRP left/VBD", "Bye/UH"]),
        ("( (S (NP-SBJ (-NONE- *)) (VP (VB Go) (-LRB- -LRB-))) )", ["Go/VB -LRB-/-LRB-"]),
        ("*x* Copyright (C) *x*\n(\n(S\n(NN\ndog)))\n(ROOT (UH Hi))(ROOT (# #))", ["dog/NN", "Hi/UH", "#/#"]),
        ("(S (-NONE- *))\n(S (UH Hi))", ["Hi/UH"]),
    ],
)
def test_words_and_tags_are_found(pairs, content, expected):
    assert pairs(content) == expected


def test_a_deep_tree_needs_no_recursion(pairs):
    assert pairs("(S " * 5_000 + "(NN dog)" + ")" * 5_000, format="treebank") == ["dog/NN"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("The/DT dog/NN\nIt/PRP ran", "line 2: 'ran' has no tag"),
        ("The/DT dog/", "line 1: 'dog/' has no tag"),
        ("The/DT dog/NN 1\\/2", "line 1: .* has no tag"),
        ("(S (NN dog))\n(S (NN cat)", "line 2: the tree that starts here is never closed"),
        ("(S (NN dog)))", "line 1: a closing bracket has no opening one"),
        ("(S (NN dog) runs)", "'runs' is not in a leaf"),
        ("(S (DT a) (NN hot dog))", "'dog' is not in a leaf"),
        ("(S (DT a) (NP big (NN dog)))", "'big' has no tag"),
        ("(S (DT a) (dog))", "needs a tag and a word"),
    ],
)
def test_a_fault_is_named(pairs, content, message):
    with pytest.raises(InputError, match=message):
        pairs(content)
