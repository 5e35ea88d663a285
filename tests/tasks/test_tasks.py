import ast
from pathlib import Path

import pytest

import casetag
from casetag.tasks import TASKS, get_task

PACKAGE = Path(casetag.__file__).parent
ANSWERS = {
    "pos": ["NNP", "NNP", "VBD"],
    "ner": ["B-PER", "I-PER", "O"],
    "truecase": ["Ada", "McAllister", "left"],
    "punctuate": ["O", "COMMA", "PERIOD"],
}


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_answers_become_labels_and_come_back(task):
    tokens, answers = ["ada", "mcallister", "left"], ANSWERS[task.name]
    labels = task.to_labels(answers, "iobes")
    assert set(labels) <= set(task.label_set(labels, "iobes"))
    assert task.to_answers(tokens, labels, task.learn_forms([casetag.Sentence(ANSWERS["truecase"])])) == answers
    assert task.to_labels([*answers, ""], "iobes") == [*labels, ""]
    assert [counts.f1 for counts in task.counts([answers], [answers])] == [100]


def test_marks_are_scored_without_the_words_that_have_none():
    gold, found = ["O", "COMMA", "PERIOD", "QUESTION", "O"], ["O", "COMMA", "QUESTION", "O", "O"]
    figures = get_task("punctuate").figures([gold], [found])
    assert (figures["precision"], round(figures["recall"]), figures["f1"]) == (50, 33, 40)
    assert round(figures["ends_f1"]) == 67
    assert list(figures["by_label"]) == ["COMMA", "PERIOD", "QUESTION"]


def test_well_written_text_becomes_run_on_text_with_no_capital_for_a_sentence_s_start():
    text = [casetag.Sentence(line.split()) for line in ("Well , the dog saw Ada .", "The dog left ?", "Ada left .")]
    (window,) = get_task("punctuate").prepare(text)
    assert " ".join(window.tokens) == "Well the dog saw Ada the dog left Ada left"
    assert [label for label in window.columns["marks"] if label != "O"] == ["COMMA", "PERIOD", "QUESTION", "PERIOD"]
    assert list(get_task("punctuate").prepare([window])) == [window]


def test_no_code_outside_the_tasks_compares_a_task_s_name():
    def names_a_task(node):
        return any(isinstance(part, ast.Constant) and part.value in TASKS for part in ast.walk(node))

    comparisons = [
        f"{file.relative_to(PACKAGE)}: {ast.unparse(node)}"
        for file in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Compare) and "task" in ast.unparse(node) and names_a_task(node)
    ]
    assert comparisons == []
