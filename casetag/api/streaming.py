"""Punctuating a stream of text in bounded memory, with the same answer wherever its chunks are cut."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from casetag.api.document import Document

#: A longer passage is read this many characters at a time.
_PIECE = 32_768
#: A sentence that ends this near the end of a piece is read again, with its sequel.
_UNSETTLED = 256


def _settled(document: Document) -> tuple[int, str]:
    """Where a piece can be cut, which is 0 if it is all one sentence, and the answer up to there."""
    cut = len(document.text) - _UNSETTLED
    sentences = [sentence for sentence in document.tagged if sentence.offsets[-1][1] <= cut]
    if len(sentences) < len(document.tagged):
        cut = sentences[-1].offsets[-1][1] if sentences else 0
    return cut, Document(document.text[:cut], sentences, around=document.around[:cut]).punctuated


def punctuate_stream(
    annotate: Callable[[Sequence[str]], Iterable[Document]], passages: Iterable[Sequence[str]]
) -> Iterator[str]:
    """The punctuated text, as soon as each part of it is certain.

    Args:
        annotate: Punctuates whole passages.
        passages: The text, as `casetag.text.line_ends.passages` cuts it.
    """

    def punctuated(texts: Sequence[str]) -> Iterator[str]:
        return (document.punctuated for document in annotate(texts))

    held, size = "", _PIECE
    for parts in passages:
        finished: list[str] = []
        for number, part in enumerate(parts):
            if number:
                finished.append(held)
                held, size = "", _PIECE
            held, start = held + part, 0
            while len(held) - start > size:
                yield from punctuated(finished)
                (piece,), finished = annotate([held[start : start + size]]), []
                cut, answer = _settled(piece)
                start, size = start + cut, _PIECE if cut else 2 * size
                yield answer
            held = held[start:]
        yield "".join(punctuated(finished))
    yield from punctuated([held])
