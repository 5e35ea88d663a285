"""Whether a text is clearly in another language than a model's. In doubt, the answer is no.

The evidence is the script, and the short words that make up a third of any prose. Names and a quoted phrase bring
few of those, so English that holds them passes, and so does a short line.
"""

import re
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from casetag.languages.language import Language, words

#: What a language is called when it is plainly foreign, but none that `common_words.txt` lists.
UNKNOWN = "another language"

#: A long text is judged by this many samples of this many characters, spread evenly over it.
_SAMPLES, _SAMPLE_CHARACTERS = 5, 400
_FEWEST_WORDS = 7
#: A language needs this many different common words, which are this share of the text...
_FEWEST_DIFFERENT, _LEAST_SHARE = 3, 0.07
#: ...and this many times as frequent as those of the expected language.
_LEAD = 3
#: A language with no list shows in its accents, but only over more words than a few names have.
_FEWEST_UNLISTED, _ACCENTED_SHARE = 25, 0.25
_FEWEST_LETTERS = 20

_WORD = re.compile(r"[^\W\d_]+")
_NOT_PROSE = re.compile(r"https?://\S+|[@#]\w+|<[^<>]*>")
#: Weak evidence: a list of guests has the words that join the parts of a name, and a spelt-out code has letters.
_WEAK = words("al bin da das de del della den der des di do dos du el la las le les los san ten ter van von zu")
_WEAK |= set(ascii_lowercase)
#: Codes by which a file says that it does not know its language, or has several.
_UNSTATED = words("auto default detect mis mixed mul multi multilingual na none null und unk unknown xx zxx")

#: By the first word of a letter's name in Unicode. Any other script, such as Greek or Thai, has its language's name.
_SCRIPTS = {
    "ARABIC": "a language in Arabic script",
    "CJK": "Chinese",
    "CYRILLIC": "a language in Cyrillic script",
    "DEVANAGARI": "a language in Devanagari script",
    "ETHIOPIC": "a language in Ethiopic script",
    "GURMUKHI": "Punjabi",
    "HANGUL": "Korean",
    "HIRAGANA": "Japanese",
    "KATAKANA": "Japanese",
}
#: Styled letters and parts of emoticons, which are no sign of a language.
_ORNAMENTS = words("LATIN FULLWIDTH HALFWIDTH MATHEMATICAL MODIFIER SUPERSCRIPT DOUBLE-STRUCK SCRIPT BLACK-LETTER")
#: One of their characters says about as much as three letters.
_SYLLABIC = words("CJK HANGUL HIRAGANA KATAKANA")


class _Known(NamedTuple):
    name: str
    codes: frozenset[str]
    common: frozenset[str]


@cache
def _known() -> list[_Known]:
    text = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8")
    entries = re.findall(r"^(\w+) \((.*?)\):(.*(?:\n .*)*)", text, re.MULTILINE)
    return [_Known(name, words(f"{name.lower()} {codes}"), words(common)) for name, codes, common in entries]


@cache
def _common_words(code: str) -> frozenset[str]:
    return next((known.common for known in _known() if code in known.codes), frozenset())


def _sample(text: str) -> str:
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return text
    step = (len(text) - _SAMPLE_CHARACTERS) // (_SAMPLES - 1)
    return " ".join(text[at * step : at * step + _SAMPLE_CHARACTERS] for at in range(_SAMPLES))


def _by_script(text: str, expected_words: int) -> str | None:
    """The language of a text that is mostly not in Latin letters."""
    letters = Counter[str]()
    for character, count in Counter(text).items():
        if unicodedata.category(character) in ("Ll", "Lu", "Lo"):
            script = unicodedata.name(character, "LATIN").split()[0]
            letters["LATIN" if script in _ORNAMENTS else script] += count * (3 if script in _SYLLABIC else 1)
    latin = letters.pop("LATIN", 0)
    # Each of the expected language's common words outweighs a whole foreign name or phrase.
    if letters.total() < max(_FEWEST_LETTERS * (1 + expected_words), latin):
        return None
    ((script, _),) = letters.most_common(1)
    if script == "CJK" and letters["HIRAGANA"]:
        script = "HIRAGANA"
    return _SCRIPTS.get(script, script.title())


def _by_words(found: list[str], expected: frozenset[str]) -> str | None:
    """The language whose common words clearly outnumber the expected one's. A word of both counts for neither."""
    counts, best, most = Counter(found), None, 0
    present = frozenset(counts)
    own = present & expected
    for known in _known():
        theirs = (present & known.common) - expected
        if len(theirs) < _FEWEST_DIFFERENT or len(theirs - _WEAK) < _FEWEST_DIFFERENT - 1:
            continue
        hits, against = (sum(counts[word] for word in side) for side in (theirs, own - known.common))
        # One stray word of the expected language counts double, which spares `play` and a song's title.
        if hits > max(most, _LEAST_SHARE * len(found), _LEAD * (against + bool(against))):
            best, most = known.name, hits
    return best


def foreign_language(text: str, expected: Language) -> str | None:
    """The name of the language that a text is clearly in, if that is not the expected one.

    The name fits the sentence "this is in ...". Nothing is foreign to a language with no list of common words.

    Example:
        >>> foreign_language("le soir on va dormir chez nos amis dans la montagne", ENGLISH)
        'French'
        >>> foreign_language("it has a certain je ne sais quoi", ENGLISH) is None
        True
    """
    common = _common_words(expected.code)
    if not common:
        return None
    text = _NOT_PROSE.sub(" ", _sample(text))
    is_ascii = text.isascii()
    found = _WORD.findall((text if is_ascii else unicodedata.normalize("NFC", text)).lower())
    own = sum(map(common.__contains__, found))
    if is_ascii and (len(found) < _FEWEST_WORDS or own > len(found) / 2):
        return None
    by_words = _by_words(found, common) if len(found) >= _FEWEST_WORDS else None
    if is_ascii or by_words:
        return by_words
    if by_script := _by_script(text, own):
        return by_script
    accented = len(found) - sum(map(str.isascii, found))
    is_unlisted = len(found) >= _FEWEST_UNLISTED and accented > max(_ACCENTED_SHARE * len(found), _LEAD * own)
    return UNKNOWN if is_unlisted else None


def declared_foreign_language(declared: str, expected: Language) -> str | None:
    """The name of the language that a file says it is in, by a code or a name, if that is not the expected one.

    Example:
        >>> [declared_foreign_language(one, ENGLISH) for one in ("fr-CA", "en_US", "english", "und")]
        ['French', None, None, None]
    """
    parts = re.findall("[a-z]+", declared.lower())
    if not parts or parts[0] in _UNSTATED or len(parts[0]) < 2 or not _common_words(expected.code):
        return None
    known = next((known for known in _known() if parts[0] in known.codes), None)
    if expected.name in parts or (known and expected.code in known.codes):
        return None
    return known.name if known else f"the language {declared.strip()[:40]!r}"
