"""Untokenised English text as sentences, for training a truecaser or word vectors."""

from collections.abc import Iterator

from casetag import limits
from casetag.corpora.lines import iter_lines, source_name
from casetag.files import PathLike
from casetag.text.sentence import Sentence
from casetag.text.tokenizer import EnglishTokenizer


def read_raw_text(source: PathLike, *, encoding: str | None = None) -> Iterator[Sentence]:
    """Each line's sentences, with the tokens spelled as a tagger is given them."""
    tokenizer = EnglishTokenizer()
    for number, line in iter_lines(source, encoding=encoding):
        for offsets in tokenizer.sentences(line):
            limits.check_token_lengths((end - start for start, end in offsets), source_name(source), number)
            yield Sentence(tokenizer.form(line[start:end]) for start, end in offsets)
