import pytest

from casetag.text.sentence import Sentence
from recipes import teacher

TEXT = [Sentence(line.split()) for line in ("Ann ran", "we met Bo", "Oslo is cold", "it rained")]


@pytest.fixture
def asked(monkeypatch, tmp_path):
    """The sentences given to a teacher that takes any capital for a name."""
    asked = []

    class Capitals:
        def __init__(self, model):
            pass

        def label(self, pairs):
            for source, sentence in pairs:
                asked.append(sentence)
                tags = ["B-PER" if token.istitle() else "O" for token in sentence.tokens]
                confidence = [1.0] * len(tags)
                yield {"tokens": sentence.tokens, "tags": tags, "confidence": confidence, "source": source}

    monkeypatch.setattr(teacher, "Teacher", Capitals)
    monkeypatch.setenv("CASETAG_CACHE", str(tmp_path))
    return asked


def test_more_text_labels_only_what_is_new(asked):
    some, every = teacher.model_labelled("web", TEXT[:2]), teacher.model_labelled("web", TEXT)
    assert every[:2] == some
    assert Sentence(["Ann", "ran"], ["B-PER", "O"], column="ner") in every
    assert (len(asked), len(every)) == (3, 4)
    assert Sentence(["it", "rained"], ["O", "O"], column="ner") in every


@pytest.mark.parametrize(
    ("text", "expected"),
    [("The dog ran", False), ('" The dog and I', False), ("Ann ran", True), ("The dog met Bo", True), ("I ran", False)],
)
def test_only_a_sentence_with_an_unexplained_capital_needs_the_teacher(text, expected):
    plain = teacher.plain_words([Sentence(["in", "the", "Ann", "ann"])] * 5)
    assert plain == {"the"}
    assert teacher.may_hold_names(text.split(), plain) == expected


def test_a_killed_run_goes_on_from_its_last_whole_line(asked, tmp_path):
    file, pairs = tmp_path / "labels.jsonl", [("web", sentence) for sentence in TEXT]
    labels = teacher.label_once(pairs, file)
    file.write_bytes(file.read_bytes()[:-20])
    assert teacher.label_once(pairs, file) == teacher.label_once(pairs, file) == labels
    assert asked == [*TEXT, TEXT[-1]]


@pytest.mark.hub
def test_the_real_teacher(monkeypatch):
    monkeypatch.setenv("CASETAG_OFFLINE", "0")
    (labelled,) = teacher.Teacher().label([("web", Sentence(["Ann", "Kowalczyk", "flew", "to", "Oslo", "."]))])
    assert labelled["tags"] == ["B-PER", "I-PER", "O", "O", "B-LOC", "O"]
    assert all(0.9 < confidence <= 1 for confidence in labelled["confidence"])
