"""Static word vectors: the table, where one comes from, and word2vec trained on the user's own text."""

import hashlib
import json
import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from casetag import limits
from casetag.errors import InputError, LimitError, MissingDataError, SettingsError, check_choice, require
from casetag.features.vector_files import containing_file, read_rows
from casetag.files import PathLike, atomic_file, atomic_folder, cache_folder, is_offline, read_json, write_text
from casetag.text import casing

logger = logging.getLogger(__name__)

DEFAULT_SOURCES = {"glove": "glove-wiki-gigaword-100", "word2vec": "word2vec-google-news-300", "vectors": None}
SAMPLE = "word2vec-sample"
GENSIM_NAMES = (
    *(f"glove-wiki-gigaword-{width}" for width in (50, 100, 200, 300)),
    *(f"glove-twitter-{width}" for width in (25, 50, 100, 200)),
    "word2vec-google-news-300",
    "word2vec-ruscorpora-300",
    "fasttext-wiki-news-subwords-300",
)

_NUMBERBATCH = "conceptnet-numberbatch-17-06-300"
_MANY_LANGUAGES = "it mixes languages, with keys such as /c/en/dog; give a file of one language, such as numberbatch-en"
#: ConceptNet puts a language before each word, and RusVectōrēs and sense2vec put a tag after it.
_DECORATED = re.compile(r"(?P<language>/c/[\w-]+/)(?P<word>.+)|(?P<tagged>.+)[_|][A-Z]{1,11}")

_WORDS_FILE, _MATRIX_FILE = "words.json", "vectors.npy"
_DTYPES = (np.float32, np.float16, np.int8)


class VectorTable:
    """Words and their vectors. `matrix`, of shape (words, width), may be memory-mapped; a vector is a row × `scale`."""

    def __init__(self, words: Sequence[str], matrix: NDArray[Any], scale: float = 1.0) -> None:
        if matrix.ndim != 2 or len(matrix) != len(words):
            raise InputError(f"{len(words):,} words do not fit a matrix of shape {matrix.shape}")
        if matrix.dtype not in _DTYPES:
            raise InputError(f"vectors are float32, float16 or int8, not {matrix.dtype}")
        self.words, self.matrix, self.scale = words, matrix, float(scale)

    def __len__(self) -> int:
        return len(self.words)

    @property
    def width(self) -> int:
        """The size of each vector."""
        return int(self.matrix.shape[1])

    @cached_property
    def _rows(self) -> dict[str, int]:
        # Backwards, so that the first of repeated words wins.
        return dict(zip(reversed(self.words), range(len(self.words) - 1, -1, -1), strict=True))

    def row(self, word: str) -> int:
        """The row of the word as written, else in lowercase, title case or uppercase; -1 if there is none."""
        rows = self._rows
        if word in rows:
            return rows[word]
        forms = casing.fold(word), casing.upper(word[:1]) + casing.fold(word[1:]), casing.upper(word)
        return next((rows[form] for form in forms if form in rows), -1)

    def lookup(self, words: Sequence[str]) -> NDArray[np.float32]:
        """The vectors, of shape (len(words), width), with zeros for a word that is missing."""
        rows = np.fromiter(map(self.row, words), np.int64, len(words))
        vectors = np.zeros((len(words), self.width), np.float32)
        vectors[rows >= 0] = self.matrix[rows[rows >= 0]]
        vectors *= np.float32(self.scale)
        return vectors

    def save(self, folder: PathLike) -> None:
        """Write `words.json` and `vectors.npy` into `folder`, with no copy of the matrix in memory."""
        with atomic_file(Path(folder) / _MATRIX_FILE) as draft:
            np.save(draft, self.matrix, allow_pickle=False)
        _write_words(Path(folder), self.words, self.scale)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Open what `save` wrote. The matrix is memory-mapped."""
        try:
            saved = read_json(Path(folder) / _WORDS_FILE)
            words, scale = saved["words"], saved["scale"]
            if not isinstance(words, list) or not set(map(type, words)) <= {str} or not np.isfinite(scale):
                raise ValueError(f"{_WORDS_FILE} needs a list of words and a finite scale")
            # The garbage collector would search a list of so many words again and again, and a tuple only once.
            return cls(tuple(words), np.lib.format.open_memmap(Path(folder) / _MATRIX_FILE, mode="r"), scale)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"not a folder of saved vectors: {error}", folder) from None


def load_vectors(kind: str, source: str | None) -> VectorTable:
    """Open a vector file, a saved folder, `word2vec-sample`, or vectors that gensim downloads by name.

    A file is parsed once, into the cache. Keys such as `dog_NOUN` and `/c/en/dog` are read as the bare word.

    Args:
        kind: "glove", "word2vec" or "vectors".
        source: A path or a name. Without one, `glove` and `word2vec` take their usual vectors.

    Example:
        >>> load_vectors("glove", "glove.6B.zip/glove.6B.50d.txt").lookup(["Paris"]).shape
        (1, 50)
    """
    source = _source(kind, source)
    path = _find(source) or _download(source)
    return VectorTable.load(path) if path.is_dir() else _with_bare_words(_parsed(path), path)


def vectors_available(kind: str, source: str | None) -> bool:
    """Whether `load_vectors` would find these vectors with no download."""
    return _find(_source(kind, source)) is not None


def train_word2vec(sentences: Iterable[Sequence[str]], *, width: int = 100, seed: int = 0) -> VectorTable:
    """Skip-gram vectors for the words that occur twice or more. The same text and seed give the same vectors."""
    require("gensim")
    from gensim.models.word2vec import MAX_WORDS_IN_BATCH, Word2Vec

    # gensim drops without a word whatever a sentence has past this length.
    pieces = [
        [sys.intern(token) for token in sentence[start : start + MAX_WORDS_IN_BATCH]]
        for sentence in sentences
        for start in range(0, len(sentence), MAX_WORDS_IN_BATCH)
    ]
    counts = Counter(token for piece in pieces for token in piece)
    if not counts:
        raise InputError("there is no text to train word2vec on")
    model = Word2Vec(
        pieces,
        vector_size=width,
        sg=1,
        min_count=min(2, max(counts.values())),
        # A small corpus needs more passes than the usual five.
        epochs=min(20, max(5, 5_000_000 // counts.total())),
        seed=seed,
        # With more threads, the order of the updates varies from run to run.
        workers=1,
    )
    return VectorTable(list(model.wv.index_to_key), model.wv.vectors)


def _source(kind: str, source: str | None) -> str:
    check_choice("kind of vectors", kind, DEFAULT_SOURCES)
    source = source or DEFAULT_SOURCES[kind]
    if source is None:
        raise SettingsError(f"the embedding {kind!r} needs a source, as in {kind}:FILE")
    if source == _NUMBERBATCH:
        raise SettingsError(f"{source} matches no token: {_MANY_LANGUAGES}")
    return source


def _find(source: str) -> Path | None:
    path = Path(source).expanduser()
    if (path / _WORDS_FILE).is_file() or containing_file(path):
        return path
    if source == SAMPLE:
        from casetag.corpora.download import RESOURCES, find

        return find(RESOURCES[SAMPLE])
    if source not in GENSIM_NAMES:
        return None
    # Looked up by hand, since gensim asks its server even about a file that it has.
    folders = os.environ.get("CASETAG_DATA"), os.environ.get("GENSIM_DATA_DIR", "~/gensim-data")
    files = (Path(folder, source, f"{source}.gz").expanduser() for folder in folders if folder)
    return next((file for file in files if file.is_file()), None)


def _download(source: str) -> Path:
    if source == SAMPLE:
        from casetag.corpora.download import RESOURCES, locate

        return locate(RESOURCES[SAMPLE])
    if source not in GENSIM_NAMES:
        raise MissingDataError(
            f"{source!r} is no vector file, folder of saved vectors or known name; "
            f"the names are {', '.join((SAMPLE, *GENSIM_NAMES))}"
        )
    advice = f"put it at $CASETAG_DATA/{source}/{source}.gz, or give a file's path"
    if is_offline():
        raise MissingDataError(f"{source} is not here and CASETAG_OFFLINE forbids downloading it; {advice}")
    require("gensim")
    import gensim.downloader

    logger.info("downloading %s", source)
    try:
        with redirect_stdout(sys.stderr):
            return Path(gensim.downloader.load(source, return_path=True))
    except Exception as error:  # gensim reports a wrong checksum as a bare Exception.
        raise MissingDataError(f"could not download {source} ({error}); {advice}") from None


def _with_bare_words(table: VectorTable, path: Path) -> VectorTable:
    """The table, with its keys as tokens are spelled. Of a word's several tags the first wins, as the commonest."""
    sample = table.words[:: max(1, len(table) // 1_000)]
    if 10 * sum(map(bool, map(_DECORATED.fullmatch, sample))) < 9 * len(sample):
        return table
    words, languages = [], set()
    for key in table.words:
        match = _DECORATED.fullmatch(key)
        words.append(match["word"] or match["tagged"] if match else key)
        languages.add(match and match["language"])
    if len(languages - {None}) > 1:
        raise InputError(_MANY_LANGUAGES, path)
    logger.info("%s: reading keys such as %r as %r", path, table.words[-1], words[-1])
    return VectorTable(words, table.matrix, table.scale)


def _parsed(path: Path) -> VectorTable:
    """The table of a file, from the cache, which the first caller fills."""
    # Not `joblib.Memory`, which stores a result only after holding all of it in memory.
    from filelock import FileLock

    status = (containing_file(path) or path).stat()
    identity = str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    folder = cache_folder("vectors", hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32])
    with suppress(InputError):
        return VectorTable.load(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        # Another process may have filled it while this one waited.
        with suppress(InputError):
            return VectorTable.load(folder)
        if folder.exists():
            logger.warning("%s, the cache of %s, is damaged; it is made again.", folder, path)
        logger.info("reading %s; later runs will find it in the cache", path)
        with atomic_folder(folder) as draft:
            _convert(path, draft)
    return VectorTable.load(folder)


def _convert(path: Path, folder: Path) -> None:
    words: list[str] = []
    with (folder / _MATRIX_FILE).open("wb") as matrix:
        for word, vector in read_rows(path):
            if not words:
                _write_header(matrix, 0, len(vector))
            words.append(word)
            matrix.write(vector.astype("<f4", copy=False).tobytes())
            if len(words) * vector.nbytes > limits.ARCHIVE_BYTES:
                raise LimitError(f"the vectors take over {limits.ARCHIVE_BYTES:,} bytes", path)
        # NumPy pads a header so that its first axis can grow in place.
        matrix.seek(0)
        _write_header(matrix, len(words), len(vector))
    _write_words(folder, words, 1.0)


def _write_header(file: IO[bytes], rows: int, width: int) -> None:
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (rows, width)})


def _write_words(folder: Path, words: Sequence[str], scale: float) -> None:
    write_text(folder / _WORDS_FILE, json.dumps({"scale": scale, "words": words}, separators=(",", ":")))
