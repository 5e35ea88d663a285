"""Tokens to word pieces, and long sentences to overlapping windows."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from casetag.errors import ModelError
from casetag.files import read_json
from casetag.network.contextual.encoder import import_extra

_TOKEN_CHARACTERS = 200
_TOKEN_PIECES = 16


class WordPieces:
    """A model's own tokenizer, given one token at a time so that each token's pieces are known.

    `definition` is the text of a `tokenizer.json`.
    """

    def __init__(self, definition: str) -> None:
        self.definition = definition
        tokenizers = import_extra("tokenizers", "bert")
        try:
            self._tokenizer = tokenizers.Tokenizer.from_str(definition).compile()
        except Exception as error:  # tokenizers raises a bare Exception.
            raise ModelError(f"not a tokenizer: {error}") from None
        self.start, self.end = self._special("[CLS]", "<s>"), self._special("[SEP]", "</s>")
        self._unknown = self._special("[UNK]", "<unk>")
        self.split = lru_cache(maxsize=200_000)(self._split)

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        """From a Hugging Face model's `tokenizer.json`, or else its `vocab.txt`."""
        if (folder / "tokenizer.json").is_file():
            return cls(json.dumps(read_json(folder / "tokenizer.json")))
        tokenizers = import_extra("tokenizers", "bert")
        options_file = folder / "tokenizer_config.json"
        if not (folder / "vocab.txt").is_file() or not options_file.is_file():
            raise ModelError(f"{folder} has neither tokenizer.json nor vocab.txt with tokenizer_config.json")
        options: dict[str, Any] = read_json(options_file)
        tokenizer = tokenizers.Tokenizer(
            tokenizers.models.WordPiece(folder / "vocab.txt", max_input_chars_per_word=100)
        )
        tokenizer.normalizer = tokenizers.normalizers.BertNormalizer(
            lowercase=options.get("do_lower_case", True), strip_accents=options.get("strip_accents")
        )
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
        return cls(tokenizer.to_str())

    def _special(self, *spellings: str) -> int:
        for spelling in spellings:
            if (piece := self._tokenizer.token_to_id(spelling)) is not None:
                return int(piece)
        raise ModelError(f"the tokenizer has no {' or '.join(spellings)}, so it is not of the BERT family")

    def _split(self, token: str) -> tuple[int, ...]:
        """The token's pieces: at least one, and at most 16."""
        # RoBERTa marks the start of a word by the space before it. A lone surrogate is not text to the tokenizer.
        text = " " + token[:_TOKEN_CHARACTERS].encode(errors="replace").decode()
        encoding = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        return tuple(encoding.ids[:_TOKEN_PIECES]) or (self._unknown,)

    def windows(self, tokens: Sequence[str], size: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The sentence as windows of at most `size` pieces, and where to find each token's first piece.

        Shapes: (windows, pieces), each between the start and end marks; and (tokens, 2), a window and a place in it.
        A token's window gives it a quarter of a window of context on each side, where the sentence has that much.
        """
        splits = [self.split(token) for token in tokens]
        pieces = [piece for split in splits for piece in split]
        firsts = np.cumsum([0, *map(len, splits)])[:-1]
        room = size - 2
        margin = room // 4
        stride = room - 2 * margin
        last = max(0, len(pieces) - room)
        starts = np.array([*range(0, last, stride), last])
        chosen = np.clip((firsts - margin) // stride, 0, len(starts) - 1)
        windows = [[self.start, *pieces[start : start + room], self.end] for start in starts]
        return np.array(windows, np.int32), np.stack([chosen, firsts - starts[chosen] + 1], axis=1).astype(np.int32)
