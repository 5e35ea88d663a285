"""The calls of a `Tagger` that take raw text. Each chooses a pipeline, and `raw_text` runs it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, Self

from casetag.api import inputs, raw_text
from casetag.errors import SettingsError
from casetag.pipeline.document import Document
from casetag.pipeline.live import AHEAD, AHEAD_TO_POLISH, Live
from casetag.pipeline.pipeline import Pipeline
from casetag.text import line_ends


class TextCalls(ABC):
    """Tagging, truecasing, punctuating and polishing of strings, for whatever can make a pipeline."""

    @abstractmethod
    def pipeline(self, *, columns: Collection[str] = (), tags: bool = True, **options: Any) -> Pipeline: ...

    @abstractmethod
    def with_words(self, words: Iterable[str]) -> Self: ...

    def __call__(
        self, text: str, *, keep_capitals: bool = True, lines: bool = False, paragraphs: bool = False
    ) -> Document:
        """Tokenise and tag raw text. The options are those of `punctuate`."""
        inputs.check_text(text)
        return next(self.pipe([text], keep_capitals=keep_capitals, lines=lines, paragraphs=paragraphs))

    def pipe(
        self,
        texts: Iterable[str],
        *,
        columns: Collection[str] = (),
        keep_capitals: bool = True,
        confidence: bool = True,
        batch_size: int = 256,
        punctuate: bool = False,
        lines: bool = False,
        paragraphs: bool = False,
    ) -> Iterator[Document]:
        """Call the tagger on many texts, which is quicker than one at a time and gives the same answers.

        Args:
            texts: Strings, such as a pandas column. A missing value gives an empty document.
            columns: The answers to give; by default all. Fewer are quicker.
            keep_capitals: As for `punctuate`, and so are `lines` and `paragraphs`.
            confidence: Whether to compute each answer's probability.
            batch_size: How many texts are read ahead.
            punctuate: Whether each document's `edits` hold its missing marks too.
        """
        if batch_size < 1:
            raise SettingsError(f"batch_size must be at least 1, not {batch_size}")
        pipeline = self.pipeline(
            columns=columns, keep_capitals=keep_capitals, confidence=confidence, punctuate=punctuate
        )
        remaining = ("" if inputs.is_missing(text) else text for text in inputs.texts(texts))
        while batch := list(islice(remaining, batch_size)):
            yield from raw_text.documents(pipeline, batch, line_ends.chosen(lines=lines, paragraphs=paragraphs))

    def _rewriter(self, words: Iterable[str] = (), **options: Any) -> Pipeline:
        return (self.with_words(words) if words else self).pipeline(tags=False, skip_foreign=True, **options)

    def restore(
        self,
        text: str,
        *,
        keep_capitals: bool = True,
        words: Iterable[str] = (),
        lines: bool = False,
        paragraphs: bool = False,
    ) -> str:
        """The text with its capitals restored, and nothing else changed. The options are those of `punctuate`.

        Example:
            >>> casetag.load("en").restore("i'll bring my iphone to mcdonald's")
            "I'll bring my iPhone to McDonald's"
        """
        pipeline = self._rewriter(words, keep_capitals=keep_capitals)
        return raw_text.rewrite(pipeline, text, line_ends.chosen(lines=lines, paragraphs=paragraphs))

    def restore_all(
        self, texts: Iterable[str], *, keep_capitals: bool = True, lines: bool = False, paragraphs: bool = False
    ) -> list[str]:
        """`restore` for many texts, which is quicker than one at a time.

        A missing value comes back as it is. So does a text in another language, and a warning counts those.
        """
        pipeline = self._rewriter(keep_capitals=keep_capitals)
        return raw_text.rewrite_all(pipeline, texts, line_ends.chosen(lines=lines, paragraphs=paragraphs))

    def punctuate(
        self,
        text: str,
        *,
        keep_capitals: bool = True,
        words: Iterable[str] = (),
        lines: bool = False,
        paragraphs: bool = False,
    ) -> str:
        """The text with its missing commas, full stops and question marks, and its capitals.

        No word is added, dropped, moved or respelt, and white space and the marks that it has stay.
        A line end ends a sentence, unless the text shows itself to be hard-wrapped.

        Args:
            text: Raw text, which may have speakers' labels and time stamps.
            keep_capitals: Whether capitals that were typed in a line of mixed case stay.
            words: Words and phrases to spell as given.
            lines: Each line of plain text is an utterance, however the text looks.
            paragraphs: Only a blank line ends a sentence for certain.

        Raises:
            LanguageError: If the text is clearly in another language than the model's.

        Example:
            >>> casetag.load("en").punctuate("so i met sarah in austin did you see her")
            'So I met Sarah in Austin. Did you see her?'
        """
        pipeline = self._rewriter(words, keep_capitals=keep_capitals, punctuate=True)
        return raw_text.rewrite(pipeline, text, line_ends.chosen(lines=lines, paragraphs=paragraphs))

    def punctuate_stream(
        self, chunks: Iterable[str], *, keep_capitals: bool = True, lines: bool = False, paragraphs: bool = False
    ) -> Iterator[str]:
        """`punctuate` for text of any length, in pieces. The answer does not depend on where `chunks` are cut."""
        pipeline = self._rewriter(keep_capitals=keep_capitals, punctuate=True)
        return raw_text.rewrite_stream(pipeline, chunks, line_ends.chosen(lines=lines, paragraphs=paragraphs))

    def polish(
        self,
        text: str,
        *,
        keep_fillers: bool = False,
        keep_number_words: bool = False,
        keep_capitals: bool = True,
        words: Iterable[str] = (),
        lines: bool = False,
        paragraphs: bool = False,
    ) -> str:
        """A finished transcript: what `punctuate` gives, with digits, no fillers, and the word list's corrections.

        Args:
            text: Raw text, which may have speakers' labels and time stamps.
            keep_fillers: Leave `um`, stutters, broken-off words and the like.
            keep_number_words: Leave numbers, dates, addresses and spelt-out letters as they were said.
            keep_capitals: As for `punctuate`, and so are `lines` and `paragraphs`.
            words: Words and phrases to spell as given, and corrections such as `"zag => ZAGG"`.

        Example:
            >>> casetag.load("en").polish("um we we grew twelve percent in twenty twenty one")
            'We grew 12% in 2021.'
        """
        keep = {"keep_capitals": keep_capitals, "keep_fillers": keep_fillers, "keep_number_words": keep_number_words}
        pipeline = self._rewriter(words, polish=True, **keep)
        return raw_text.rewrite(pipeline, text, line_ends.chosen(lines=lines, paragraphs=paragraphs))

    def live(
        self,
        *,
        polish: bool = False,
        keep_fillers: bool | None = None,
        keep_number_words: bool | None = None,
        keep_capitals: bool = True,
        words: Iterable[str] = (),
    ) -> Live:
        """Punctuate words as a recogniser hears them; see `Live`. The options are those of `polish`.

        By default only marks and capitals change. `polish=True` does all that `polish` does, and `keep_fillers=False`
        or `keep_number_words=False` does that part of it. Words then settle a little later.
        """
        fillers, numbers = (not polish if keep is None else keep for keep in (keep_fillers, keep_number_words))
        polish = polish or not (fillers and numbers)
        tagger = self.with_words(words) if words else self
        keep: dict[str, Any] = {"keep_capitals": keep_capitals, "keep_fillers": fillers, "keep_number_words": numbers}
        pipeline = tagger.pipeline(tags=False, punctuate=True, polish=polish, **keep)
        return Live(pipeline, AHEAD_TO_POLISH if polish else AHEAD)
