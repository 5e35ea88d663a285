"""`casetag.features.pieces`: BERT's WordPiece, and a long sentence's windows."""

import json

import regex
import tensorflow as tf

from casetag.features import pieces
from casetag.features.bert import FineTunedBert
from casetag.serving.graph.strings import (
    MISSING,
    encode,
    every_character,
    head,
    join,
    length,
    lookup_table,
    ranges,
    replace,
    split,
)

PUNCTUATION, _SPACE = regex.compile(f"[{pieces.PUNCTUATION}]"), regex.compile(r"\s")
#: No normaliser changes a code point that is unassigned, and none is given a surrogate.
_UNCHANGING = regex.compile(r"[\p{Cn}\p{Cs}]+")


class GraphBertInputs(tf.Module):
    """`BertPreprocessor.inputs`, for a BERT whose tokenizer is WordPiece."""

    def __init__(self, bert: FineTunedBert) -> None:
        super().__init__()
        definition = json.loads(bert.pieces.definition)
        model, tokenizer = definition["model"], pieces.BertTokenizer(definition)
        self._ids = lookup_table({encode(piece): at for piece, at in model["vocab"].items()})
        self._prefix, self._longest_word = model["continuing_subword_prefix"], model["max_input_chars_per_word"]
        self._longest_piece = min(max(map(len, model["vocab"])), self._longest_word)
        self._unknown, self._ends = model["vocab"][model["unk_token"]], (bert.pieces.start, bert.pieces.end)
        self._window = bert.window
        # The normaliser reads one character at a time, so a table of what it makes of each is all of it.
        characters = _UNCHANGING.sub("", every_character())
        changes = {one: made for one in characters if (made := tokenizer.normalised(one)) != one}
        self._changed = lookup_table({encode(one): row for row, one in enumerate(changes)})
        self._changes = tf.constant([*changes.values(), ""])

    def _words(self, tokens: tf.Tensor) -> tf.RaggedTensor:
        """Each token normalised, and cut at spaces and around each punctuation mark."""
        characters = tf.strings.unicode_split(head(tokens, pieces.TOKEN_CHARACTERS), "UTF-8")
        rows = self._changed.lookup(characters.values)
        changed = tf.where(rows == MISSING, characters.values, tf.gather(self._changes, tf.maximum(rows, 0)))
        marks = ranges(PUNCTUATION.match)
        return split(replace(join(characters.with_values(changed)), (f"[{marks}]", r" \0 ")), _SPACE.match)

    def _longest_first(self, words: tf.Tensor) -> tf.Tensor:
        """Each word's pieces, (words, most pieces), padded with `MISSING`. All the words take each step together."""
        lengths, sizes = length(words), tf.range(1, self._longest_piece + 1)

        def step(starts: tf.Tensor, found: tf.Tensor, is_unknown: tf.Tensor) -> tuple[tf.Tensor, ...]:
            unfinished = tf.where((starts < lengths) & ~is_unknown)
            word, start, end = (tf.gather_nd(one, unfinished)[:, None] for one in (words, starts, lengths))
            grid = tf.zeros_like(start + sizes)
            parts = tf.strings.substr(
                tf.broadcast_to(word, tf.shape(grid)), start + grid, sizes + grid, unit="UTF8_CHAR"
            )
            ids = self._ids.lookup(tf.where(start > 0, self._prefix, "") + parts)
            size = tf.reduce_max(tf.where((ids != MISSING) & (start + sizes <= end), sizes, 0), axis=1)
            chosen = tf.gather(ids, tf.maximum(size - 1, 0), batch_dims=1)
            column = tf.tensor_scatter_nd_update(tf.fill(tf.shape(words), MISSING), unfinished, chosen)
            return (
                tf.tensor_scatter_nd_add(starts, unfinished, size),
                tf.concat([found, column[:, None]], axis=1),
                tf.tensor_scatter_nd_update(is_unknown, unfinished, size == 0),
            )

        _, found, is_unknown = tf.while_loop(
            lambda starts, _, is_unknown: tf.reduce_any((starts < lengths) & ~is_unknown),
            step,
            (tf.zeros_like(lengths), tf.fill([tf.size(words), 1], MISSING), lengths > self._longest_word),
            shape_invariants=(tf.TensorShape([None]), tf.TensorShape([None, None]), tf.TensorShape([None])),
        )
        # A word with any part that is no piece is one unknown piece, which goes in the spare first column.
        unknown = tf.where(tf.range(tf.shape(found)[1]) == 0, self._unknown, MISSING)
        return tf.where(is_unknown[:, None], unknown, found)

    def split(self, tokens: tf.Tensor) -> tf.RaggedTensor:
        """Each token's pieces: at least one, and at most 16."""
        distinct, rows = tf.unique(tokens)
        words = self._words(distinct)
        found = self._longest_first(words.values)
        places = tf.where(found != MISSING)
        token_of = tf.gather(words.value_rowids(), places[:, 0])
        ids = tf.RaggedTensor.from_value_rowids(tf.gather_nd(found, places), token_of, words.nrows(), validate=False)
        padded = ids.to_tensor(self._unknown, shape=(None, pieces.TOKEN_PIECES))
        counts = tf.clip_by_value(ids.row_lengths(), 1, pieces.TOKEN_PIECES)
        return tf.RaggedTensor.from_tensor(tf.gather(padded, rows), tf.gather(counts, rows))

    def __call__(self, sentences: tf.RaggedTensor) -> dict[str, tf.Tensor]:
        splits = self.split(sentences.values)
        bounds = tf.cast(tf.gather(splits.row_splits, sentences.row_splits), tf.int32)
        sentence_of, totals = sentences.value_rowids(), bounds[1:] - bounds[:-1]
        room = self._window - 2
        margin = room // 4
        stride = room - 2 * margin
        last = tf.maximum(totals - room, 0)
        counts = (last + stride - 1) // stride + 1

        # Each window's pieces are laid out as (sentences, windows, pieces), between the start and end marks.
        numbers, sizes = tf.range(tf.reduce_max(counts)), (totals - last)[:, None, None]
        starts = bounds[:-1, None] + tf.minimum(numbers * stride, last[:, None])
        places = tf.range(tf.reduce_max(sizes) + 2)
        inner = tf.gather(splits.values, tf.clip_by_value(starts[:, :, None] + places - 1, 0, bounds[-1] - 1))
        start, end = self._ends
        windows = tf.where(places == 0, start, tf.where(places <= sizes, inner, end))
        is_used = (places <= sizes + 1) & (numbers < counts[:, None])[:, :, None]

        firsts = tf.cast(splits.row_splits[:-1], tf.int32) - tf.gather(bounds, sentence_of)
        chosen = tf.minimum(tf.maximum(firsts - margin, 0) // stride, tf.gather(counts, sentence_of) - 1)
        offsets = firsts - tf.minimum(chosen * stride, tf.gather(last, sentence_of)) + 1
        return {
            "bert_pieces": tf.where(is_used, windows, -1),
            "bert_places": sentences.with_values(tf.stack([chosen, offsets], axis=1)).to_tensor(),
        }
