"""Tokens to word pieces, and long sentences to overlapping windows."""

import json
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from casetag.errors import ModelError, require
from casetag.files import read_json

TOKEN_CHARACTERS = 200
TOKEN_PIECES = 16

_DROPPED = regex.compile(r"(?V1)[[\p{Cc}\p{Cf}\p{Co}\ufffd]--[\t\n\r]]")
_ACCENT = regex.compile(r"\p{Mn}")
_IDEOGRAPH = regex.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002b81f\U0002b920-\U0002ceaf"
    "\U0002f800-\U0002fa1f]"
)
PUNCTUATION = r"\p{P}!-/:-@\[-`{-~"
_WORD = regex.compile(rf"[{PUNCTUATION}]|[^{PUNCTUATION}\s]+")


class BertTokenizer:
    """BERT's own WordPiece. The `tokenizers` package gives the same pieces, but does not fit in casetag-lite."""

    def __init__(self, described: Mapping[str, Any]) -> None:
        self._options, self._model = described["normalizer"], described["model"]
        self.token_to_id: Callable[[str], int | None] = self._model["vocab"].get

    @staticmethod
    def can_read(described: Mapping[str, Any]) -> bool:
        kinds = [(described[part] or {}).get("type") for part in ("normalizer", "pre_tokenizer")]
        has_own_words = any(not token["special"] for token in described.get("added_tokens", ()))
        is_wordpiece = "max_input_chars_per_word" in described["model"]
        return kinds == ["BertNormalizer", "BertPreTokenizer"] and is_wordpiece and not has_own_words

    def normalised(self, text: str) -> str:
        options = self._options
        if text.isascii() and text.isprintable():
            return text.lower() if options["lowercase"] else text
        text = _DROPPED.sub("", text) if options["clean_text"] else text
        text = _IDEOGRAPH.sub(r" \g<0> ", text) if options["handle_chinese_chars"] else text
        if options["lowercase"] if options["strip_accents"] is None else options["strip_accents"]:
            text = _ACCENT.sub("", unicodedata.normalize("NFD", text))
        return "".join(map(str.lower, text)) if options["lowercase"] else text

    def _longest_first(self, word: str) -> Iterator[int | None]:
        start, prefix = 0, ""
        while start < len(word):
            end = next(
                (end for end in range(len(word), start, -1) if prefix + word[start:end] in self._model["vocab"]), 0
            )
            yield self.token_to_id(prefix + word[start:end]) if end else None
            start, prefix = end or len(word), self._model["continuing_subword_prefix"]

    def ids(self, text: str) -> list[int]:
        ids: list[Any] = []
        for word in _WORD.findall(self.normalised(text)):
            found = list(self._longest_first(word)) if len(word) <= self._model["max_input_chars_per_word"] else [None]
            ids += [self.token_to_id(self._model["unk_token"])] if None in found else found
        return ids


class _OtherTokenizer:
    """Any that the `tokenizers` package reads, such as RoBERTa's."""

    def __init__(self, definition: str) -> None:
        require("tokenizers")
        import tokenizers

        try:
            self._tokenizer = tokenizers.Tokenizer.from_str(definition).compile()
        except Exception as error:  # tokenizers raises a bare Exception.
            raise ModelError(f"not a tokenizer: {error}") from None
        self.token_to_id: Callable[[str], int | None] = self._tokenizer.token_to_id

    def ids(self, text: str) -> list[int]:
        options = {"add_special_tokens": False, "encode_special_tokens": True, "padding": None, "truncation": None}
        return list(self._tokenizer.encode(text, **options).ids)


class WordPieces:
    """A model's own tokenizer, given one token at a time so that each token's pieces are known.

    `definition` is the text of a `tokenizer.json`.
    """

    def __init__(self, definition: str) -> None:
        self.definition = definition
        try:
            described = json.loads(definition)
            is_bert = BertTokenizer.can_read(described)
        except (ValueError, LookupError, TypeError) as error:
            raise ModelError(f"not a tokenizer: {error!r}") from None
        self._tokenizer = BertTokenizer(described) if is_bert else _OtherTokenizer(definition)
        self.start, self.end = self._special("[CLS]", "<s>"), self._special("[SEP]", "</s>")
        self._unknown = self._special("[UNK]", "<unk>")
        self.split = lru_cache(maxsize=50_000)(self._split)

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        """From a Hugging Face model's `tokenizer.json`, or else its `vocab.txt`."""
        if (folder / "tokenizer.json").is_file():
            return cls(json.dumps(read_json(folder / "tokenizer.json")))
        require("tokenizers")
        import tokenizers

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
        text = " " + token[:TOKEN_CHARACTERS].encode(errors="replace").decode()
        return tuple(self._tokenizer.ids(text)[:TOKEN_PIECES]) or (self._unknown,)

    def windows(self, tokens: Sequence[str], size: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The sentence as windows of at most `size` pieces, and where to find each token's first piece.

        Shapes: (windows, pieces), each between the start and end marks; and (tokens, 2), a window and a place in it.
        A token's window gives it a quarter of a window of context on each side, where the sentence has that much.
        """
        splits = list(map(self.split, tokens))
        pieces = list(chain.from_iterable(splits))
        firsts = np.cumsum([0, *map(len, splits)])[:-1]
        room = size - 2
        margin = room // 4
        stride = room - 2 * margin
        last = max(0, len(pieces) - room)
        starts = np.array([*range(0, last, stride), last])
        chosen = np.minimum(np.maximum(firsts - margin, 0) // stride, len(starts) - 1)
        windows = [[self.start, *pieces[start : start + room], self.end] for start in starts]
        return np.array(windows, np.int32), np.stack([chosen, firsts - starts[chosen] + 1], axis=1).astype(np.int32)
