"""From labelled sentences to a calibrated model, on a few sentences of our own."""

from collections import Counter

import pytest

from casetag import Tagger
from recipes import large, small
from recipes.calibration import calibrated
from recipes.labels import model_labelled
from recipes.mixture import STYLES, Mixture
from recipes.rounds import Course, Round, examples, halfway

LINES = {
    "We met Ada in Oslo .": "O O B-PER O B-LOC O",
    "Well , did you see her ?": "O O O O O O O",
    "The dog left Oslo today .": "O O O B-LOC O O",
}


def labelled(line, names):
    tokens = line.split()
    tags, sure = ["PUNCT" if token in ",.?" else "NN" for token in tokens], [1.0] * len(tokens)
    dates = [("DATE", 4, 5)] if "today" in tokens else []
    return model_labelled(tokens, [(tags, sure), (tags, sure), (names.split(), sure)], dates)


class Sources:
    def __init__(self):
        self.inside = Counter(["the", "we", "well"] * 9)

    def __call__(self, name):
        return [labelled(*pair) for pair in LINES.items()] * 20


def text(plan):
    return examples(Mixture(Sources(), Sources().inside), plan, seed=0)


def test_a_round_chooses_how_much_text_runs_on():
    apart, together = (text(Round({"ewt": 1}, {}, {"ewt": share})) for share in (0, 1))
    assert max(map(len, apart)) == 7
    assert max(map(len, together)) > 30
    assert {"COMMA", "PERIOD", "QUESTION"} < {label for one in together for label in one.columns["marks"]}


def test_a_round_chooses_the_size_of_its_windows():
    assert max(map(len, text(Round({"rev16": 1}, {}, {"rev16": 1}, window=(120, 120))))) == 120


def test_a_question_follows_a_statement_and_its_first_word_has_its_own_case():
    found = text(Round({}, {}, questions=3))
    assert len(found) == 3
    for example in found:
        assert example.columns["marks"][4:] == ["PERIOD", "COMMA", "O", "O", "O", "QUESTION"]
        assert example.columns["truecased"][5] == "well"


@pytest.mark.parametrize(("share", "has_marks"), [(0, True), (1, False)])
def test_a_teacher_takes_over_a_share_of_the_marks(share, has_marks):
    assert {"marks" in one.columns for one in text(Round({"rev16": 1}, {}, taught={"marks": share}))} == {has_marks}


def test_rewording_swaps_words_of_one_tag_and_leaves_the_labels_to_the_teacher():
    plain, changed = (text(Round({"ewt": 1}, {}, reworded=share)) for share in (0, 1))
    pairs = [pair for old, new in zip(plain, changed, strict=True) for pair in zip(old.tokens, new.tokens, strict=True)]
    swapped = [(old, new) for old, new in pairs if old != new]
    assert 0.05 * len(pairs) < len(swapped) < 0.25 * len(pairs)
    assert all(old.isalpha() and new.isalpha() for old, new in swapped)
    assert not any(one.columns for one in changed)


@pytest.mark.parametrize(
    "plan", [*small.ROUNDS, *small.NARROWED_ROUNDS, *large.ROUNDS, *large.TAUGHT_ROUNDS, *large.PRUNED_ROUNDS]
)
def test_the_shipped_rounds_name_real_sources_and_settings(plan):
    assert {*plan.thousands, *plan.run_on} <= set(STYLES)
    large.SETTINGS.change(**plan.settings).check()


def test_a_course_goes_on_from_its_saved_rounds_and_calibration_keeps_the_tags(tmp_path, monkeypatch):
    monkeypatch.setattr("recipes.rounds._DEV_TOKENS", 300)
    heads = [{"task": head.task, "column": head.column} for head in small.HEADS]
    tiny = Tagger(heads=heads, embeddings=(), encoder="window", decoder="softmax").settings
    tiny, rounds = tiny.change(embeddings=["words"], word_size=8), [Round({"ewt": 1}, {"epochs": 1})]
    model = Course(tmp_path, Sources()).run(rounds, tiny)
    monkeypatch.delattr(Tagger, "fit")
    assert Course(tmp_path, Sources()).run(rounds, tiny).digest == model.digest

    models = model, calibrated(model, Sources())
    plain, cooled, between = (one.weights["xpos_scores"][0] for one in (*models, halfway(*models)))
    assert between - plain == pytest.approx(cooled - between, abs=1e-6)
    before, after = (Tagger.from_model(one)("we met ada.").tokens[2] for one in models)
    assert before.xpos == after.xpos
    assert before.confidences["xpos"] != after.confidences["xpos"]
