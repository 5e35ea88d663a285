import pytest

from casetag.corpora.reading import read
from casetag.errors import InputError

GOOD = '{"tokens": ["Ada"], "tags": ["B-PER"]}\n'


@pytest.mark.parametrize("key", ["tags", "ner_tags", "labels", "Labels"])
def test_the_usual_keys_are_found(pairs, key):
    assert pairs(f'{{"id": 1, "text": "Ada", "tokens": ["Ada"], "{key}": ["B-PER"]}}') == ["Ada/B-PER"]


@pytest.mark.parametrize(
    ("options", "expected"), [({"task": "pos"}, "NNP"), ({"task": "ner"}, "B-PER"), ({"column": "chunks"}, "B-NP")]
)
def test_the_task_or_the_column_picks_the_key(pairs, options, expected):
    content = '{"words": ["Ada"], "pos_tags": ["NNP"], "chunks": ["B-NP"], "ner_tags": ["B-PER"]}'
    assert pairs(content, **options) == [f"Ada/{expected}"]


def test_numbers_keep_their_spelling_and_class_numbers_get_a_warning(pairs, caplog):
    assert pairs('{"tokens": ["pay", 1.50], "ner_tags": [0, 7]}\n' * 2) == ["pay/0 1.50/7"] * 2
    (warning,) = caplog.messages
    assert "class numbers" in warning


def test_labels_may_be_absent_on_request(saved):
    assert read(saved('{"tokens": ["Ada"]}'), task="truecase")[0].columns == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + '{"tokens": ["a", "b"], "tags": ["O"]}', "line 2: 2 tokens but 1 tags"),
        (GOOD + '{"tokens": ["a"]}', "line 2: 'tags' is missing"),
        (GOOD + '{"tokens": ["a"], "tags": [""]}', "line 2: the token 'a' has no tag"),
        (GOOD + '{"tokens": [null], "tags": ["O"]}', "line 2: 'tokens' must be a list of strings"),
        (GOOD + '{"tokens": ["\\ud83d"], "tags": ["O"]}', "line 2: .* surrogate"),
        (GOOD + '{"tokens": ["a"', "line 2: not valid JSON"),
        (GOOD + "[" * 100_000, "line 2: the JSON is nested too deeply"),
        (f"```jsonl\n{GOOD}```", "line 1: not valid JSON"),
        ("// exported today\n" + GOOD * 2, "line 1: not valid JSON"),
        (GOOD + '["Ada", "left"]', "line 2: a sentence is an object"),
        ('{"text": "Ada"}', "no list of 'tokens'; the keys are 'text'"),
        ('{"tokens": ["Ada"], "gold": ["O"]}', "--column. The keys are 'tokens', 'gold'"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named(pairs, content, message):
    with pytest.raises(InputError, match=message):
        pairs(content)
