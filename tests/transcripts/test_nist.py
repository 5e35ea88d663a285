"""CTM, STM and Kaldi's text."""

import pytest

from casetag.errors import InputError
from casetag.text.edits import Edit
from tests.transcripts.support import CTM, STM, edited, opened, passages, place, polish, restore, texts


def rows(*words):
    return "".join(f"r {row}\n" for row in words)


def test_ctm_is_read_across_its_lines_until_the_channel_or_the_recording_changes():
    assert texts(CTM) == ["we met sarah in oslo", "yes", "no"]
    assert place(CTM, "sarah in oslo") == (4, "A", 1.0, 2.5)
    assert [passage.recording for passage in passages(CTM)] == ["call", "call", "other"]
    words = [line.split()[4] for line in edited(CTM, restore).splitlines()[1:] if line]
    assert words == ["We", "met", "Sarah,", "<unk>", "in", "Oslo.(2)", "Yes.", "No."]


@pytest.mark.parametrize("order", [sorted, list])
def test_a_sentence_runs_on_under_crosstalk_and_ends_when_the_other_channel_takes_a_turn(order):
    words = [
        "A 0.0 0.3 twelve",
        "B 0.2 0.2 yeah",
        "A 0.4 0.3 percent",
        "B 0.6 0.2 right",
        "B 1.0 0.5 so",
        "A 2.5 0.3 yes",
    ]
    content = rows(*order(words))
    assert texts(content) == ["twelve percent", "yeah right so", "yes"]
    assert edited(content, polish) == rows(*order(["A 0.0 0.7 12%", words[1], *words[3:]]))


def test_what_nist_says_is_no_word_or_no_speaker():
    content = rows(
        *("1 0.0 0.2 sil", "1 0.2 0.2 cough 0.5 non-lex ann", "1 0.5 0.2 we NA lex ann", "1 * * <ALT_BEGIN>"),
        *("1 0.7 0.2 met 0.5 lex NA", "1 * * <ALT>", "1 0.7 0.2 mat", "1 * * <ALT>", "1 0.7 0.2 @", "1 * * <ALT_END>"),
        "1 0.9 0.2 sarah 0.5 lex bob",
    )
    (passage,) = passages(content)
    assert (passage.text, [word.speaker for word in passage.segments]) == ("we met sarah", ["ann", "1", "bob"])


def test_a_word_that_becomes_two_becomes_two_rows():
    result = edited("r A 1.00 0.50 gonna 0.9", lambda _: [Edit(0, 5, "going to", ".")])
    assert result == "r A 1.00 0.25 going 0.9\nr A 1.25 0.25 to. 0.9"


@pytest.mark.parametrize("row", ["call A 3.0", "call A x 0.1 so", "call A 3.0 0.1 two words"])
def test_a_damaged_ctm_row_is_named(row):
    with pytest.raises(InputError, match=r"call\.ctm, line 11: a CTM row is"):
        opened(CTM + row, name="call.ctm")


def test_stm_keeps_its_ids_times_labels_and_alternatives():
    assert (texts(STM), place(STM, "sarah in oslo")) == (["we met sarah in oslo", "yeah", "no"], (2, "ann", 0.0, 5.0))
    expected = STM.replace("> we", "> We").replace("} sarah", "} Sarah,").replace("oslo", "Oslo.")
    assert edited(STM, restore) == expected.replace("yeah", "Yeah.").replace("50 no", "50 No.")
    with pytest.raises(InputError, match="line 7: an STM row is"):
        opened(STM + "rec2 1 ann soon\n")


@pytest.mark.parametrize(
    ("ids", "name"),
    [(["utt_001", "utt_002"], None), (["1272-128104-0000", "84-121123-0001"], None), (["a1", "b2"], "data/text")],
)
def test_kaldis_utterances_keep_their_ids_even_with_no_words_left(ids, name):
    content = "{} we met sarah\n{}\tum\n".format(*ids)
    assert edited(content, restore, name=name) == "{} We met Sarah.\n{}\tUm.\n".format(*ids)
    assert edited(content, polish, name=name).split("\n")[1].split() == ids[1:]
