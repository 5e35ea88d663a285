"""Cut text into tokens by a pattern, in linear time, whatever its script and letter case.

Patterns never see the text itself. They see its skeleton: one lowercase stand-in for each character as a reader counts
them. So no cut falls inside an accented letter or a joined emoji, and none can depend on a capital.

A pattern that can fail after reading far is tried again from the next token, which takes quadratic time. Every such
repeat here has an upper bound, and so must those in a language's own pattern.
"""

import io
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

from casetag.languages import Language

#: Where a token starts and ends: `text[start:end]` is the token.
Offsets = tuple[int, int]

_LETTER, _EMOJI, _GAP = "é", "☺", " "
LOOK_ALIKES = {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "`": "'", "‐": "-", "‑": "-", "“": '"', "”": '"', "„": '"'}
_CACHED_CHUNKS, _CACHED_LENGTH = 50_000, 64
#: Latin letters and common punctuation. Each of these is a whole character, and none is an emoji.
_SIMPLE = re.compile(r"[!-~¡-¨ª-¬¯-\u02ff\u2010-\u2027]*")
_SPACE = re.compile(r"\s")
#: Text is split into words about this many characters at a time.
_BLOCK = 65_536

DOMAINS = "com|org|net|edu|gov|mil|info|biz|io|ai|dev|app|tv|ly|fm|gg|co|uk|ca|au|nz|de|fr|nl|eu|ru|cn|jp|id|be(?=/)"
EXTENSIONS = (
    "docx?|xlsx?|pptx?|pdf|rtf|txt|csv|tsv|jsonl?|xml|html?|ya?ml|toml|ini|cfg|log|md|py|js|ts|sh|cpp|java|rs|css|php|"
    "exe|zip|tar|gz|jpe?g|png|gif|svg|mp[34]|wav"
)
# Punctuation belongs to a URL only if more of the URL follows, and a bracket only if it is closed.
_URL_REST = rf"""(?:[.,;:!?'*…]*+(?:[^.,;:!?'*…()\[\]<>"»— {_EMOJI}]|\([^() ]{{0,200}}\)|\[[^\[\] ]{{0,200}}\]))++"""
_FILE = r"\.?[\w~%+-]++(?:\.[\w~%+-]++)*+"

_ADDRESS = rf"""
    (?:[a-z][a-z+]{{1,9}}://|www\.|mailto:){_URL_REST}
  | \w[\w.+%'-]{{0,63}}+@\w[\w-]*+(?:\.\w[\w-]*+)*+
  | \w[\w-]{{0,62}}+(?:[./\\]\w[\w-]{{0,62}}+){{0,8}}\.(?:{DOMAINS}|{EXTENSIONS})\b
        (?::\d{{2,5}}\b)?(?:(?=/|\?\w+=){_URL_REST})?
  | (?<![\w.])\.(?:{DOMAINS}|{EXTENSIONS})\b
  | (?<!\w)(?:@\d*+[^\W\d]\w*+(?:[.@]\w++)*+ | \#\d*+[^\W\d]\w*+)
  | (?<!\w)(?:~|\.\.?|[a-z]:|\\|/[\w.-]{{1,64}}+)(?:[/\\]{_FILE})++[/\\]?
"""
_FACE = rf"""
    {_EMOJI}
  | >?(?:[:;]|(?<!\w)=)['-]?(?:\)++|\(++|[dpo/\\|\]\[*](?![/\\*]))(?!\w)
  | (?<!\w)(?:\(-?[:;]|<3++|</3|\^_*+\^|-_++-|[o0t]_[o0t]|xd++)(?![\w)(])
"""
_PUNCTUATION = r"""
    [.…]{2,}+[!?]*+ | [.…]?[!?][.!?]*+
  | (?:-++|=++|[-=]{1,16}+)>++ | <++[-=]++
  | (?P<run>[-=*+~#<>$/_,'])(?P=run)*+ | \S
"""


@cache
def _unicode_patterns() -> tuple[Any, Any]:
    # Imported late: it takes longer than the rest of the tokenizer, and most text has no use for it.
    import regex

    # Not `\X`, which parts invisible characters from their word and is quadratic on a run of flags. The bound
    # is for memory: `regex` keeps 200 bytes for each repeat of a group.
    character = r"""(?sx) [\p{Cf}\p{Cc}]*+ (?:\p{Regional_Indicator}{2}|.)?
        (?:[\p{M}\p{Cf}\p{Cc}\p{Emoji_Modifier}]++ | (?<=\u200d)\p{Extended_Pictographic}){0,999}+"""
    emoji = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u20e3]"
    return regex.compile(character), regex.compile(emoji)


@lru_cache(_CACHED_CHUNKS)
def _stand_in(character: str) -> str:
    if not (character.isascii() or _SIMPLE.fullmatch(character)) and _unicode_patterns()[1].search(character):
        return _EMOJI
    visible = "".join(filter(str.isprintable, character)) or "\ufffd"
    base = LOOK_ALIKES.get(visible[0], visible[0])
    if visible.isascii() or not base.isalnum():
        return base.lower()
    return "0" if base.isnumeric() and not base.isalpha() else _LETTER


def skeleton(chunk: str) -> tuple[str, Sequence[int]]:
    """The stand-ins for a run of non-space characters, and where each starts in it, followed by its length."""
    if chunk.isascii() and chunk.isprintable():
        return chunk.lower().replace("`", "'"), range(len(chunk) + 1)
    if _SIMPLE.fullmatch(chunk):
        return "".join(map(_stand_in, chunk)), range(len(chunk) + 1)
    # Lists would take some 100 bytes for each character, and a chunk can be as long as a line.
    stand_ins, starts, start = io.StringIO(), array("I"), 0
    for match in _unicode_patterns()[0].finditer(chunk):
        if character := match[0]:
            stand_ins.write(_stand_in(character[:_CACHED_LENGTH]))
            starts.append(start)
            start += len(character)
        if character.endswith("\u200b"):
            stand_ins.write(_GAP)
            starts.append(start)
    starts.append(start)
    return stand_ins.getvalue(), starts


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


def is_address(token: str) -> bool:
    """Whether the token is a URL, an e-mail address, a handle, a hashtag or a file's name or path."""
    return not token.isalnum() and _compiled(_ADDRESS).fullmatch(skeleton(token)[0].rstrip(_GAP)) is not None


def is_face(token: str) -> bool:
    """Whether the token is an emoji or an emoticon."""
    return _compiled(_FACE).fullmatch(skeleton(token)[0].rstrip(_GAP)) is not None


class _Cuts(dict[str, int | tuple[Offsets, ...]]):
    """The tokens of each run of non-space characters that was met lately, or just its length if it is one token."""

    def __init__(self, cut: Callable[[str], Iterable[Offsets]]) -> None:
        self._cut = cut

    def __missing__(self, chunk: str) -> int | tuple[Offsets, ...]:
        tokens = tuple(self._cut(chunk)) if chunk else ()
        found = len(chunk) if tokens == ((0, len(chunk)),) else tokens
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        if len(chunk) <= _CACHED_LENGTH:
            self[chunk] = found
        return found


class Scanner:
    """Finds addresses and faces, then a language's abbreviations and other tokens, then punctuation.

    Most text never reaches the pattern: a word of ASCII letters, alone or before one punctuation mark, is taken as a
    token unless it is an abbreviation or one of the language's `exceptions`.
    """

    def __init__(self, language: Language) -> None:
        abbreviations = language.titles | language.abbreviations
        # Whether single letters are initials, as in `e.g.`, is left to the language's pattern.
        listed = "|".join(re.escape(skeleton(word)[0]) for word in sorted(abbreviations) if word[1:2].isalpha())
        self._words = rf"(?:{listed or '(?!)'})\.(?!\.) | {language.token_pattern}"
        self._exceptions = abbreviations | language.exceptions
        self._cuts = _Cuts(self._cut)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(f"{_ADDRESS} | {_FACE} | {self._words} | {_PUNCTUATION}", re.VERBOSE)

    def _cut(self, chunk: str) -> Iterable[Offsets]:
        if chunk.isalpha() and chunk.isascii() and chunk.lower() not in self._exceptions:
            return ((0, len(chunk)),)
        word = chunk[:-1]
        if chunk[-1] in ".,;:!?)" and word.isalpha() and word.isascii() and word.lower() not in self._exceptions:
            return (0, len(word)), (len(word), len(chunk))
        stand_ins, starts = skeleton(chunk)
        return ((starts[token.start()], starts[token.end()]) for token in self._pattern.finditer(stand_ins))

    def tokens(self, text: str, start: int, stop: int) -> Iterable[Offsets]:
        """The tokens of `text[start:stop]` in order. Every character that is not white space is in exactly one."""
        if stop - start <= _BLOCK:
            return self._tokens_of(text[start:stop], start)
        return self._tokens_by_block(text, start, stop)

    def _tokens_by_block(self, text: str, start: int, stop: int) -> Iterator[Offsets]:
        while start < stop:
            gap = _SPACE.search(text, start + _BLOCK, stop)
            end = gap.start() if gap else stop
            # A chunk that outgrows a block may have millions of tokens, which are not held at once.
            last = end if end - start < 2 * _BLOCK else end - len(text[start:end].rsplit(maxsplit=1)[-1])
            yield from self._tokens_of(text[start:last], start)
            if last < end:
                yield from ((last + left, last + right) for left, right in self._cut(text[last:end]))
            start = end + 1

    def _tokens_of(self, block: str, start: int) -> list[Offsets]:
        found: list[Offsets] = []
        add, cuts = found.append, self._cuts
        for chunk in (block if block.isprintable() else _SPACE.sub(" ", block)).split(" "):
            cut = cuts[chunk]
            if isinstance(cut, int):
                add((start, start + cut))
                start += cut + 1
            else:
                for left, right in cut:
                    add((start + left, start + right))
                start += len(chunk) + 1
        return found
