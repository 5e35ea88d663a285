"""What casetag knows of a language. It is all data: the code that reads it is in `casetag.text` and `rewriting`."""

from dataclasses import dataclass
from functools import cached_property

from casetag.languages.spoken import SpokenForms


def words(text: str) -> frozenset[str]:
    """The words of a list that is written with spaces."""
    return frozenset(text.split())


@dataclass(frozen=True, repr=False)
class Language:
    """The exceptions that one language makes to the general rules. Every word here is in lowercase.

    Example:
        >>> from casetag.text.tokenizer import Tokenizer
        >>> german = Language("german", "de", titles=words("dr bzw"), before_numbers=words("nr"))
        >>> len(Tokenizer(german).sentences("dr. weiß wohnt in nr. 5"))
        1
    """

    name: str
    #: Its ISO 639-1 code, which is accepted wherever the name is.
    code: str

    #: Abbreviations that never end a sentence, without their last full stop: `dr`.
    titles: frozenset[str] = frozenset()
    #: Other words that keep their full stop: `etc`.
    abbreviations: frozenset[str] = frozenset()
    #: Words that are abbreviations only before a number: `no`.
    before_numbers: frozenset[str] = frozenset()
    #: Abbreviations of one or two words that are known by all of their words: `et al`.
    abbreviated_phrases: frozenset[str] = frozenset()
    #: What else is one token, as a verbose pattern over the skeleton that `casetag.text.scanner` describes.
    token_pattern: str = r"[a-z](?:\.[a-z]\b)++\.? | \d++(?:[.,:]\d++)++ | \w++(?:['-]\w++)*+"
    #: The words of ASCII letters that the pattern cuts, or joins to a full stop. The others never reach it.
    exceptions: frozenset[str] = frozenset()
    #: Whether a repeated word is one token, where a corpus joins expressions: `anak-anak`.
    reduplicates: bool = False

    #: Words that have a capital only at the start of a sentence.
    openers: frozenset[str] = frozenset()
    #: Verbs that tie a quotation to its speaker.
    reporting: frozenset[str] = frozenset()
    #: Words that cannot end a sentence, so that a line which ends in one was wrapped.
    dangling: frozenset[str] = frozenset()

    #: Words that are in no speaker's name, so that `he said:` is prose. Without any, a name is a single word.
    not_names: frozenset[str] = frozenset()
    #: Words that make a transcriber's note of a bracket which they open or close: `[upbeat music]`.
    notes: frozenset[str] = frozenset()

    #: Endings of a number that never have a capital: the `rd` of `3rd`.
    number_endings: frozenset[str] = frozenset()
    #: Openings of a name that a second capital follows: the `mc` of `McAllister`.
    name_prefixes: frozenset[str] = frozenset()

    #: Words that are spelt one way, in their own case, as if they were in every word list.
    spellings: tuple[str, ...] = ()
    #: Names that are also ordinary words, such as `mark`, which a word list does not recase after `ordinary_cues`.
    #: A cue such as `to _ the` has the word after it too.
    common_names: frozenset[str] = frozenset()
    ordinary_cues: frozenset[str] = frozenset()
    #: Names that are far more often ordinary words, such as `will`, and the words before and after one that is a name.
    rare_names: frozenset[str] = frozenset()
    before_names: frozenset[str] = frozenset()
    after_names: frozenset[str] = frozenset()

    #: Its number words, units, months and fillers. Without them, `polish` changes none of its words.
    spoken: SpokenForms | None = None

    @cached_property
    def abbreviation_ends(self) -> frozenset[str]:
        """The words whose full stop may be an abbreviation's, depending on the words around them."""
        return self.before_numbers | {phrase.split()[-1] for phrase in self.abbreviated_phrases}

    def __repr__(self) -> str:
        return f"<Language {self.name}>"
