import json

import numpy as np
import pytest

from casetag.errors import InputError, MissingDataError
from recipes.vectors import english_vectors, string_id

KEYS = ["the", "The", "Paris", "a b", "NATO", "iPhone", "youtube", "wow", "YouTube", "WoW", "paris", "x" * 30, "dog"]
WORDS = ["the", "paris", "nato", "iphone", "youtube", "wow", "dog"]


@pytest.fixture
def model(tmp_path):
    """A spaCy model's `vocab` folder, in which `dog` has the vector of `the`."""
    folder = tmp_path / "vocab"
    folder.mkdir()
    rows = [*range(len(KEYS) - 1, 0, -1), len(KEYS) - 1]
    entries = (b"\xcf" + string_id(key).to_bytes(8) + bytes([row]) for key, row in zip(KEYS, rows, strict=True))
    (folder / "key2row").write_bytes(b"\xde" + len(KEYS).to_bytes(2) + b"".join(entries))
    (folder / "strings.json").write_text(json.dumps(sorted(KEYS)))
    with (folder / "vectors").open("wb") as file:
        np.save(file, np.random.default_rng(0).normal(size=(len(KEYS), 5)).astype(np.float32))
    return tmp_path


def test_string_ids_are_spacys():
    ids = [string_id(string) for string in ("coffee", "apple", "internationalisé")]
    assert ids == [3197928453018144401, 8566208034543834098, 3982284276215740113]


def test_the_table_holds_lowercase_words_in_order_of_frequency(model):
    table = english_vectors(model, width=7)
    assert table.words == WORDS
    assert table.matrix.dtype == np.int8
    components = table.lookup(WORDS)[:, :3]
    np.testing.assert_allclose(components.std(axis=0, ddof=1), 0.3, atol=0.01)
    assert components[0].tolist() == components[-1].tolist() != components[1].tolist()
    assert english_vectors(model, words=5, width=7).words == WORDS[:5]


def test_the_last_columns_rank_each_casing(model):
    cases = english_vectors(model, width=7).lookup(["the", "paris", "nato", "iphone"])[:, -4:]
    assert cases.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert (cases > 0).sum(axis=1).tolist() == [2, 2, 1, 1]


def test_a_wrong_or_damaged_folder_is_explained(model):
    with pytest.raises(MissingDataError, match="en_core_web_lg"):
        english_vectors(model / "vocab")
    file = model / "vocab" / "key2row"
    file.write_bytes(file.read_bytes()[:-3])
    with pytest.raises(InputError, match="key2row"):
        english_vectors(model)
