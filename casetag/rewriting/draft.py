"""A passage while it is polished: the words that are left, and the edits that have been made so far."""

from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from itertools import compress, count

from casetag.languages import Language
from casetag.languages.spoken import SpokenForms
from casetag.text import casing
from casetag.text.edits import Edit, settle
from casetag.text.marks import is_mark
from casetag.text.tokenizer import Offsets

#: The word that no rule matches. It stands for markup, a change of speaker, and what lies past a passage's ends.
BREAK = ""
#: No rule looks further than this past the last word that it matched, so none has to check its bounds.
PADDING = 12
OPENING_MARKS = ('"', "'", "(", "[")
_DASHES = ("-", "–", "—", ">", ">>")


def is_stop(mark: str) -> bool:
    """Whether a mark or a token ends a sentence."""
    return bool(mark) and not mark.strip(".?!…")


class Draft:
    """The tokens of a passage, with the capitals and marks that the model gave them.

    A typed mark is a token. A predicted one is not, so a rule reads across it unless it asks for it. Tokens keep their
    places until `compact` is called, after which the next rule no longer sees those that were dropped or merged.

    Args:
        text: What the offsets point into.
        offsets: The tokens.
        forms: Those tokens as the model read them.
        language: Theirs.
        edits: Capitals and marks, each for one token.
        breaks: The places of the tokens that may not be merged with the one before, in order.

    Attributes:
        words: The tokens in lowercase, with `BREAK` between and around them.
        vocabulary: The words that it started with.
    """

    def __init__(
        self,
        text: str,
        offsets: Sequence[Offsets],
        forms: Sequence[str],
        language: Language,
        edits: Iterable[Edit] = (),
        breaks: Iterable[int] = (),
    ) -> None:
        self.text, self.language = text, language
        self.words, self.offsets = list[str](), list[Offsets]()
        folded, done = casing.fold_each(forms), 0
        for end in (*breaks, len(folded)):
            self.words += [*folded[done:end], BREAK]
            self.offsets += [*offsets[done:end], (-1, -1)]
            done = end
        self.words += [BREAK] * PADDING
        self.offsets += [(-1, -1)] * PADDING
        self.vocabulary = set(folded)
        self._edits = {edit.start: edit for edit in edits}
        self._hidden: list[int] = []

    @cached_property
    def spoken(self) -> SpokenForms:
        """The language's words. The rules that read them run only for a language that has any."""
        assert self.language.spoken
        return self.language.spoken

    def places(self, wanted: Set[str]) -> list[int]:
        """Where any of some words are. Rules start from these, so an ordinary word costs no step of Python."""
        if wanted.isdisjoint(self.vocabulary):
            return []
        return list(compress(count(), map(set(wanted & self.vocabulary).__contains__, self.words)))

    def typed(self, at: int) -> str:
        start, end = self.offsets[at]
        return self.text[start:end]

    def cased(self, at: int) -> str:
        """The token as it will be written."""
        edit = self._edits.get(self.offsets[at][0])
        return edit.words if edit else self.typed(at)

    def mark(self, at: int) -> str:
        """The mark that is added after a token."""
        edit = self._edits.get(self.offsets[at][0])
        return edit.mark if edit else ""

    def is_attached(self, at: int) -> bool:
        """Whether a token follows the one before it with no space, or with only a hyphen that was hidden."""
        end, start = self.offsets[at - 1][1], self.offsets[at][0]
        return min(start, end) >= 0 and (start == end or (start == end + 1 and self.text[end] == "-"))

    def before(self, at: int) -> int:
        """The place of the token before this one, past any markup, or -1."""
        return at - 2 if at > 1 and self.words[at - 1] == BREAK else at - 1

    def opens_sentence(self, at: int) -> bool:
        """Whether a token is the first of a sentence, a quotation or a bracket, or follows a subtitle's dash."""
        before = self.before(at)
        if self.words[before] in _DASHES:
            before = self.before(before)
        if before < 0 or is_stop(self.words[before]) or is_stop(self.mark(before)):
            return True
        return self.words[before] in OPENING_MARKS and self.is_attached(at)

    def ends_phrase(self, at: int) -> bool:
        """Whether a token is a mark, or one follows it, typed or predicted, or nothing does."""
        return bool(self.mark(at)) or is_mark(self.words[at]) or not self.words[at + 1][:1].isalnum()

    def is_name(self, at: int) -> bool:
        """Whether a token has a capital that its place in the sentence does not explain."""
        return self.cased(at)[:1].isupper() and not self.opens_sentence(at)

    def write(self, start: int, end: int, words: str, mark: str | None = None) -> None:
        """Make one token of several. Unless it is given a `mark`, it has that of the last."""
        mark = self.mark(end - 1) if mark is None else mark
        for at in range(start, end):
            self._edits.pop(self.offsets[at][0], None)
        first, last = self.offsets[start] = self.offsets[start][0], self.offsets[end - 1][1]
        self._hidden += range(start + 1, end)
        # An abbreviation's own full stop serves for the sentence too.
        mark = "" if mark == "." == words[-1:] else mark
        if mark or words != self.text[first:last]:
            self._edits[first] = Edit(first, last, words, mark)

    def drop(self, start: int, end: int) -> None:
        """Take tokens out of the text. Those that touch, as a word and its comma do, make one edit."""
        for at in range(start, end):
            first, last = self.offsets[at]
            self._edits.pop(first, None)
            if at == start or first != self.offsets[at - 1][1]:
                opening = first
            if self.words[at] != BREAK:
                self._edits[opening] = Edit(opening, last, "")
                self._hidden.append(at)

    def hide(self, at: int) -> None:
        """Keep a token from the rules that come later, and leave it in the text."""
        self._hidden.append(at)

    def compact(self) -> None:
        if self._hidden:
            shown = bytearray(b"\1") * len(self.words)
            for at in self._hidden:
                shown[at] = False
            self.words, self.offsets = list(compress(self.words, shown)), list(compress(self.offsets, shown))
            self._hidden = []

    def edits(self) -> list[Edit]:
        """Every edit, settled."""
        return settle(self._edits.values())
