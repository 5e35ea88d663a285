import gzip
import tracemalloc

import numpy as np
import pytest

from casetag.errors import InputError, MissingDataError, SettingsError
from casetag.features import vectors
from casetag.features.vectors import VectorTable, load_vectors, train_word2vec, vectors_available

NAME = "glove-wiki-gigaword-100"


@pytest.fixture
def no_data(tmp_path, monkeypatch):
    monkeypatch.setenv("CASETAG_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("GENSIM_DATA_DIR", str(tmp_path / "gensim"))


def test_the_lookup_falls_back_across_casings_in_order():
    words = ["US", "Us", "us", "PARIS", "Paris", "NATO", "us", "Åsa"]
    table = VectorTable(words, np.zeros((len(words), 1), np.float32))
    rows = {"US": 0, "Us": 1, "us": 2, "uS": 2, "paris": 4, "nato": 5, "ÅSA": 7, "dog": -1, "": -1}
    assert {word: table.row(word) for word in rows} == rows


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8])
def test_a_saved_table_is_memory_mapped_and_scaled(tmp_path, dtype):
    VectorTable(["a", "\ud800"], np.array([[2, 4], [-6, 8]], dtype), 0.5).save(tmp_path)
    VectorTable.load(tmp_path).save(tmp_path)
    table = load_vectors("vectors", str(tmp_path))
    assert isinstance(table.matrix, np.memmap)
    assert table.matrix.dtype == dtype
    found = table.lookup(["\ud800", "missing", "A"])
    assert found.dtype == np.float32
    assert found.tolist() == [[-3, 4], [0, 0], [1, 2]]
    assert table.lookup([]).shape == (0, 2)


def test_an_empty_table_gives_zeros(tmp_path):
    VectorTable([], np.zeros((0, 3), np.int8)).save(tmp_path)
    assert VectorTable.load(tmp_path).lookup(["a"]).tolist() == [[0, 0, 0]]


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "vectors.npy").unlink(),
        lambda folder: (folder / "vectors.npy").write_bytes((folder / "vectors.npy").read_bytes()[:-1]),
        lambda folder: np.save(folder / "vectors.npy", np.array([[{}]], object)),
        lambda folder: (folder / "words.json").write_text('{"scale": 1, "words": ["a", "b"]}'),
        lambda folder: (folder / "words.json").write_text('{"scale": 1, "words": [[]]}'),
        lambda folder: (folder / "words.json").write_text("[]"),
    ],
)
def test_a_damaged_folder_is_an_input_error(tmp_path, damage):
    VectorTable(["a"], np.ones((1, 2), np.float32)).save(tmp_path)
    damage(tmp_path)
    with pytest.raises(InputError, match="not a folder of saved vectors"):
        VectorTable.load(tmp_path)


def test_a_file_is_parsed_once_and_again_when_it_changes(tmp_path, monkeypatch):
    parsed, read_rows = [], vectors.read_rows
    monkeypatch.setattr(vectors, "read_rows", lambda path: parsed.append(path) or read_rows(path))
    file = tmp_path / "v.txt"
    file.write_text("a 1 2\n")
    for _ in range(2):
        assert load_vectors("glove", str(file)).lookup(["a"]).tolist() == [[1, 2]]
    assert len(parsed) == 1
    file.write_text("a 3 4.5\n")
    assert load_vectors("glove", str(file)).lookup(["a"]).tolist() == [[3, 4.5]]


def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("CASETAG_CACHE", str(tmp_path / "cache"))
    (tmp_path / "v.txt").write_text("a 1 2\n")
    load_vectors("glove", str(tmp_path / "v.txt"))
    next(tmp_path.rglob("vectors.npy")).write_bytes(b"")
    assert load_vectors("glove", str(tmp_path / "v.txt")).lookup(["a"]).tolist() == [[1, 2]]
    assert "is damaged" in caplog.text


@pytest.mark.parametrize("keys", ["dog_NOUN dog_VERB ran_VERB", "/c/en/dog /c/en/a /c/en/ran", "dog New_York ran"])
def test_keys_with_a_tag_or_a_language_match_their_words(tmp_path, keys):
    (tmp_path / "v.txt").write_text("".join(f"{key} {at} 1\n" for at, key in enumerate(keys.split(), 1)))
    assert load_vectors("vectors", str(tmp_path / "v.txt")).lookup(["Dog", "ran", "New"])[:, 0].tolist() == [1, 3, 0]


def test_vectors_of_many_languages_are_refused(tmp_path):
    (tmp_path / "v.txt").write_text("/c/de/gift 1 2\n/c/en/gift 3 4\n")
    for source in (str(tmp_path / "v.txt"), "conceptnet-numberbatch-17-06-300"):
        with pytest.raises((InputError, SettingsError), match="mixes languages"):
            load_vectors("vectors", source)


def test_parsing_never_holds_the_matrix_in_memory(tmp_path):
    import filelock  # noqa: F401 (its import is not what is measured)

    row = b" " + np.full(1000, 0.5, "<f4").tobytes()
    (tmp_path / "v.bin").write_bytes(b"5000 1000\n" + b"".join(b"w%d" % index + row for index in range(5000)))
    tracemalloc.start()
    table = load_vectors("word2vec", str(tmp_path / "v.bin"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.lookup(["w4999"]).sum() == 500
    assert peak < table.matrix.nbytes / 3


@pytest.mark.parametrize("folder", ["data", "gensim"])
def test_a_name_is_found_with_no_download(tmp_path, no_data, folder):
    assert not vectors_available("glove", None)
    with pytest.raises(MissingDataError, match="CASETAG_OFFLINE"):
        load_vectors("glove", None)
    (tmp_path / folder / NAME).mkdir(parents=True)
    (tmp_path / folder / NAME / f"{NAME}.gz").write_bytes(gzip.compress(b"1 2\na 1 2\n"))
    assert vectors_available("glove", None)
    assert list(load_vectors("glove", None).words) == ["a"]


def test_gensim_downloads_a_name_and_keeps_off_standard_output(tmp_path, no_data, monkeypatch, capsys):
    def download(name, return_path):
        print("50% downloaded")
        if name != NAME:
            raise OSError("no route")
        return str(tmp_path / "v.txt")

    (tmp_path / "v.txt").write_text("a 1 2\n")
    monkeypatch.setenv("CASETAG_OFFLINE", "0")
    monkeypatch.setattr("gensim.downloader.load", download)
    assert list(load_vectors("glove", None).words) == ["a"]
    with pytest.raises(MissingDataError, match="no route"):
        load_vectors("word2vec", None)
    assert capsys.readouterr().out == ""


def test_a_wrong_source_lists_the_choices():
    with pytest.raises(MissingDataError, match="glove-twitter-25"):
        load_vectors("glove", "no-such-file.txt")
    with pytest.raises(SettingsError, match="vectors:FILE"):
        load_vectors("vectors", None)


@pytest.mark.real_data
def test_the_sample_of_google_news():
    assert vectors_available("word2vec", "word2vec-sample")
    assert load_vectors("word2vec", "word2vec-sample").matrix.shape == (43981, 300)


def test_training_is_repeatable_and_follows_the_seed():
    text = [["the", animal, "ran", "home"] for animal in ["dog", "cat"] * 20] + [["once"], []]
    first, again, other = (train_word2vec(iter(text), width=8, seed=seed) for seed in (1, 1, 2))
    assert sorted(first.words) == ["cat", "dog", "home", "ran", "the"]
    assert first.width == 8
    assert np.array_equal(first.matrix, again.matrix)
    assert not np.array_equal(first.matrix, other.matrix)
    with pytest.raises(InputError, match="no text"):
        train_word2vec([[]])
