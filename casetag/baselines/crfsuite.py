"""A linear-chain CRF over the word and affix features of Kurniawan and Aji."""

import errno
import math
import os
import tempfile
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import pycrfsuite

from casetag.baselines.base import Baseline, labelled, read_fields
from casetag.errors import ModelError, SettingsError
from casetag.features.keys import normalise
from casetag.files import checksum, write_json
from casetag.forking import delaying_forks
from casetag.text.sentence import Sentence

_SETTINGS_FILE, _MODEL_FILE = "crfsuite.json", "crfsuite.model"
_MAX_WINDOW = 50
_PROBE_BYTES = 1 << 16


def _word_features(token: str) -> list[str]:
    word = normalise(token)
    parts = {"word": word, "prefix2": word[:2], "prefix3": word[:3], "suffix2": word[-2:], "suffix3": word[-3:]}
    # CRFsuite's strings are UTF-8 and end at a NUL; `repr` escapes whatever they cannot hold.
    return [f"{name}={part!r}" for name, part in parts.items()]


def window_features(tokens: Sequence[str], window: int) -> list[list[str]]:
    """For each token: the word and its first and last two and three characters, for `window` words on each side too."""
    padded = [["start"]] * window + [_word_features(token) for token in tokens] + [["end"]] * window
    shifts = range(2 * window + 1)
    return [
        [f"{shift - window}:{feature}" for shift in shifts for feature in padded[index + shift]]
        for index in range(len(tokens))
    ]


def _read_whole(file: Path) -> bytes:
    """The model that CRFsuite has just written.

    It ignores a write that fails, and then crashes on the part that it wrote. Whatever stopped it also stops a little
    more from being added, and so gives the system's own error.
    """
    try:
        with file.open("ab") as handle:
            size = handle.tell()
            handle.write(bytes(_PROBE_BYTES))
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(file)) from None
    model = file.read_bytes()[:size]
    # Room may have come free in the meantime. After its four-letter name, the header gives the size of the file.
    if not model or int.from_bytes(model[4:8], "little") != size:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(file))
    return model


class Crfsuite(Baseline):
    """A CRFsuite model. Like every word feature of the paper, its features are lowercased."""

    def __init__(self, model: bytes, tags: Sequence[str], window: int) -> None:
        self.tags, self.window = list(tags), window
        # CRFsuite reads these bytes in place, so they must live as long as the tagger.
        self._model = model
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(model)
        # The tagger holds the sentence that it is working on.
        self._lock = threading.Lock()

    @classmethod
    def fit(cls, train: Iterable[Sentence], *, l2: float, window: int, max_iterations: int) -> Self:
        """Train by L-BFGS, with `l2` as the penalty's coefficient and `window` words of context on each side."""
        if not 0 <= l2 < math.inf:
            raise SettingsError(f"l2 must be zero or more, not {l2}")
        if not 0 <= window <= _MAX_WINDOW:
            raise SettingsError(f"window must be from 0 to {_MAX_WINDOW}, not {window}")
        if max_iterations < 1:
            raise SettingsError(f"max_iterations must be 1 or more, not {max_iterations}")
        trainer = pycrfsuite.Trainer("lbfgs", {"c2": l2, "max_iterations": max_iterations}, verbose=False)
        labels: dict[str, str] = {}
        for sentence in labelled(train):
            numbers = [labels.setdefault(tag, str(len(labels))) for tag in sentence.tags]
            trainer.append(window_features(sentence.tokens, window), numbers)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / _MODEL_FILE
            trainer.train(str(file))
            return cls(_read_whole(file), list(labels), window)

    def predict(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """One tag for each token of each sentence."""
        with delaying_forks(), self._lock:
            return [
                [self.tags[int(number)] for number in self._tagger.tag(window_features(tokens, self.window))]
                for tokens in sentences
            ]

    def save(self, folder: Path) -> None:
        """Write CRFsuite's model file and a JSON file into the folder."""
        (folder / _MODEL_FILE).write_bytes(self._model)
        settings = {"tags": self.tags, "window": self.window, "sha256": checksum(folder / _MODEL_FILE)}
        write_json(folder / _SETTINGS_FILE, settings)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        saved = read_fields(folder / _SETTINGS_FILE, {"tags": list, "window": int, "sha256": str})
        file = folder / _MODEL_FILE
        try:
            model = file.read_bytes()
        except OSError as error:
            raise ModelError(f"cannot read {file}: {error.strerror}") from None
        # CRFsuite trusts the offsets in its file, and a wrong one crashes the process.
        if checksum(file) != saved["sha256"]:
            raise ModelError(f"{file} is cut off or altered: its checksum is not the one in {_SETTINGS_FILE}")
        tagger = cls(model, saved["tags"], saved["window"])
        if len(tagger._tagger.labels()) != len(tagger.tags) or not 0 <= tagger.window <= _MAX_WINDOW:
            raise ModelError(f"{folder / _SETTINGS_FILE} is damaged: its tags or window do not fit {_MODEL_FILE}")
        return tagger
