"""The shipped English word vectors, cut down from the CC0 vectors of spaCy's `en_core_web_lg`.

The model's files are read directly, so spaCy need not be installed.
"""

import re
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from casetag.errors import InputError, MissingDataError, SettingsError
from casetag.features.vectors import VectorTable
from casetag.files import read_json
from casetag.text import casing

CASE_COLUMNS = ("lower", "title", "upper", "mixed")
#: The size of the table that `en` has.
SHIPPED = {"words": 170_000, "width": 100}

_WORD = re.compile(r"[^\W\d_]+([-'.&][^\W\d_]+)*\.?")
_LONGEST_WORD = 24
# Numbers, symbols and the like earn a row only when they are this frequent.
_COMMON_RANK = 30_000
_ABSENT_RANK = 1_000_000
_PCA_WORDS = 50_000
_DEVIATION = 0.3
_LARGEST_VALUE = 1.5


def english_vectors(spacy_model_folder: Path, *, words: int = 200_000, width: int = 100) -> VectorTable:
    """An int8 table of the most frequent words, in lowercase.

    The first `width - 4` columns are whitened principal components, each with a deviation of 0.3. The last four,
    `CASE_COLUMNS`, say how frequent each casing of the word is: from 0 (never seen) to about 1.4, by its log rank.
    """
    keys = _read_keys(spacy_model_folder)
    source = np.load(spacy_model_folder / "vocab" / "vectors", mmap_mode="r")
    if not 0 < width - len(CASE_COLUMNS) <= source.shape[1]:
        raise SettingsError(f"the width must be from 5 to {source.shape[1] + len(CASE_COLUMNS)}, not {width}")
    forms = _forms(keys, words)
    vectors = source[[keys[next(iter(ranks))] for ranks in forms.values()]]
    components = _principal_components(vectors, width - len(CASE_COLUMNS))
    ranks = np.array([_case_ranks(ranks) for ranks in forms.values()])
    # The offset keeps the few most frequent words from stretching the range that int8 must cover.
    frequencies = np.log((_ABSENT_RANK + 10) / (ranks + 10)) / 8
    scale = _LARGEST_VALUE / 127
    matrix = np.hstack([components * _DEVIATION, frequencies], dtype=np.float32) / scale
    return VectorTable(list(forms), matrix.round().clip(-127, 127).astype(np.int8), scale)


def _forms(keys: dict[str, int], words: int) -> dict[str, dict[str, int]]:
    """For each of the first `words` words, the rank of each of its casings, the most frequent first."""
    forms: dict[str, dict[str, int]] = {}
    for rank, key in enumerate(keys):
        word = casing.fold(key)
        is_plain = key.isprintable() and " " not in key and 0 < len(key) <= _LONGEST_WORD
        if word in forms or (is_plain and (rank < _COMMON_RANK or _WORD.fullmatch(key))):
            forms.setdefault(word, {})[key] = rank
    return dict(islice(forms.items(), words))


def _case_ranks(ranks: dict[str, int]) -> list[int]:
    best = dict.fromkeys(CASE_COLUMNS, _ABSENT_RANK)
    for form, rank in ranks.items():
        for column in _casings_of(form):
            best[column] = min(best[column], rank)
    return list(best.values())


def _casings_of(form: str) -> list[str]:
    """The columns that a form counts in: `I` is both title and upper, and `42` only lower."""
    if form == casing.fold(form):
        return ["lower"]
    plain = {"title": casing.upper(form[:1]) + casing.fold(form[1:]), "upper": casing.upper(form)}
    return [column for column, spelling in plain.items() if form == spelling] or ["mixed"]


def _principal_components(vectors: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import normalize

    # A vector's length mostly tells its word's frequency, which the case columns tell in less room.
    directions = normalize(vectors)
    analysis = PCA(count, whiten=True, svd_solver="covariance_eigh").fit(directions[:_PCA_WORDS])
    return np.asarray(analysis.transform(directions), np.float32)


def _read_keys(spacy_model_folder: Path) -> dict[str, int]:
    """Each key's row. The keys are in order of frequency; the rows are not."""
    folder = spacy_model_folder / "vocab"
    if not (folder / "key2row").is_file():
        raise MissingDataError(
            f"{spacy_model_folder} has no vocab/key2row; give the folder of a spaCy model, such as en_core_web_lg-3.8.0"
        )
    strings = {string_id(string): string for string in read_json(folder / "strings.json")}
    return {strings[key]: row for key, row in _read_integer_map(folder / "key2row").items() if key in strings}


def _read_integer_map(file: Path) -> dict[int, int]:
    """A MessagePack map from unsigned integers to unsigned integers."""
    data = file.read_bytes()
    position = {0xDE: 3, 0xDF: 5}.get(data[0], 1)
    size = int.from_bytes(data[1:position]) if position > 1 else data[0] - 0x80
    numbers = []
    while position < len(data):
        marker = data[position]
        if marker >= 0x80 and not 0xCC <= marker <= 0xCF:
            break
        length = 0 if marker < 0x80 else 1 << (marker - 0xCC)
        numbers.append(int.from_bytes(data[position + 1 : position + 1 + length]) if length else marker)
        position += 1 + length
    if position != len(data) or len(numbers) != 2 * size:
        raise InputError("not a whole MessagePack map of integers", file)
    return dict(zip(numbers[::2], numbers[1::2], strict=True))


def string_id(string: str) -> int:
    """spaCy's id for a string: MurmurHash64A of its UTF-8, with seed 1."""
    data = string.encode(errors="surrogatepass")
    multiplier, mask = 0xC6A4A7935BD1E995, (1 << 64) - 1
    state = 1 ^ (len(data) * multiplier & mask)
    for start in range(0, len(data), 8):
        block = int.from_bytes(data[start : start + 8], "little")
        if start + 8 <= len(data):
            block = block * multiplier & mask
            block = (block ^ block >> 47) * multiplier & mask
        state = (state ^ block) * multiplier & mask
    state = (state ^ state >> 47) * multiplier & mask
    return state ^ state >> 47
