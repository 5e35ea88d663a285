"""How a language says numbers, dates and addresses, and how it hesitates. `casetag.rewriting` has the rules.

Every word is in lowercase, and a phrase is its tokens with a space between them. A *cue* is a word near a number that
shows what kind of number it is.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
Words = frozenset[str]


class Phrases(Generic[T]):
    """A table whose keys are phrases.

    Example:
        >>> Phrases({"per": 1, "per cent": 2}).match(["ten", "per", "cent"], 1)
        (3, 2)
    """

    def __init__(self, table: Mapping[str, T]) -> None:
        self.by_first_word: dict[str, list[tuple[list[str], T]]] = {}
        for phrase in sorted(table, key=len, reverse=True):
            tokens = phrase.split()
            self.by_first_word.setdefault(tokens[0], []).append((tokens, table[phrase]))

    def match(self, words: list[str], at: int) -> tuple[int, T] | None:
        """The end and the value of the longest phrase that starts at `words[at]`."""
        for tokens, value in self.by_first_word.get(words[at], ()):
            if words[at : at + len(tokens)] == tokens:
                return at + len(tokens), value
        return None


def numbered(names: str, values: Iterable[int]) -> dict[str, int]:
    """Each word of a list that is written with spaces, with its value."""
    return dict(zip(names.split(), values, strict=True))


class Unit(NamedTuple):
    """What a number counts.

    Attributes:
        label: The type of entity that it makes. For a length of time that is DATE or TIME.
        value: The pattern of the entity's value: `{} USD`.
        written: The pattern that replaces the number and the unit, `${}`, or nothing if the unit stays a word.
    """

    label: str
    value: str
    written: str = ""

    @property
    def is_duration(self) -> bool:
        return self.label in ("DATE", "TIME")


@dataclass(frozen=True, eq=False, kw_only=True)
class Numerals:
    """The words of numbers."""

    #: Those under a hundred that are one word, and their ordinals.
    cardinals: Mapping[str, int]
    ordinals: Mapping[str, int]
    #: `hundred`, `thousand` and so on, and their ordinals.
    scales: Mapping[str, int]
    ordinal_scales: Mapping[str, int]
    #: What is typed after an amount of money for a scale: the `bn` of `$2bn`.
    short_scales: Mapping[str, int]
    #: The words of digits that are said one by one, and how often `double` and the like repeat one.
    digits: Mapping[str, int]
    repeaters: Mapping[str, int]
    #: The ending of an ordinal in digits, by its last two digits.
    ordinal_endings: Sequence[str]
    #: The article that stands for one, the word that joins a number's parts, and the decimal point.
    article: str
    conjunction: str
    point: str
    #: What adds a fraction: `and a half`.
    fractions: Phrases[str]
    #: Parts of a whole, which make a fraction of the number before them, and the word that follows a fraction.
    denominators: Words
    of: str
    #: Words for a minus sign, and the words after which one is not a subtraction.
    minus: Words
    before_minus: Words
    #: Words after which `hundred` or `a million` is no exact number: `a few hundred`, `half a million`.
    vague: Words
    #: The same, before `of`: `a quarter of a million`.
    portions: Words
    #: The ordinal that is also a unit of time, and nouns before which it is that unit: `thirty second ad`.
    second: str
    timed: Words
    #: Nouns that take the ordinal before them for themselves: `two hundred first responders`.
    ranked: Words
    #: Words after which `point` is a noun: `at this point`.
    before_noun: Words


@dataclass(frozen=True, eq=False, kw_only=True)
class Amounts:
    """Units, and the words that make a range."""

    units: Phrases[Unit]
    #: What is typed before an amount of money.
    symbols: Mapping[str, Unit]
    #: The hundredth parts of currencies, each with the currency that it means if none is named.
    cents: Mapping[str, Unit]
    #: Words that are money or a weight, with both units, and the cues for each.
    money_or_weight: Mapping[str, tuple[Unit, Unit]]
    money_cues: Words
    weight_cues: Words
    #: Words between the ends of a range, and the word before a range whose ends the conjunction joins.
    range_links: Words
    between: str
    #: The word between the two numbers of a blood pressure.
    over: str
    #: Words after an amount which show that its article belongs to a noun: `a hundred dollar bill`.
    attributive: Words
    #: Words after which a small number is a pronoun or an idiom, whatever follows: `no one`, `my two cents`.
    idiomatic: Words
    #: Words that an entity may hold besides its value: `about`.
    hedges: Words


@dataclass(frozen=True, eq=False, kw_only=True)
class Calendar:
    """The words of dates and times."""

    months: Mapping[str, int]
    #: Months that are also verbs, and words after which they are verbs.
    verb_months: Words
    subjects: Words
    #: The article of `the third of March`.
    article: str
    day_cues: Words
    #: Words before a year, and those of them that never stand before a time or a price.
    year_cues: Words
    sure_year_cues: Words
    #: Words before a price or a time, after which `nineteen ninety nine` is no year.
    price_cues: Words
    #: Words that move a date away from the one that they stand beside: `before`.
    relative: Words
    decades: Mapping[str, int]
    #: Letters that name a part of a year, with how many such parts there are: `q three`. Then the quarter's name.
    periods: Mapping[str, int]
    quarter: str
    #: What follows a time: how it is written, or nothing if it stays as it is, and whether it is after noon.
    day_halves: Phrases[tuple[str, bool]]
    o_clock: Phrases[str]
    #: Words before a time, and those that stand before other numbers as often.
    time_cues: Words
    weak_time_cues: Words
    #: Words after two numbers which show that they are a price or an address, and no time.
    not_after_time: Words
    #: The minutes that `half past` and the like add to the hour that follows them.
    before_hour: Phrases[int]
    #: The values of the times that have a name: `noon`.
    named_times: Mapping[str, str]
    #: The pronoun after which `am` is a verb.
    after_verb_am: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Spelling:
    """What is said letter by letter, or digit by digit."""

    #: Names with one written form: `covid nineteen`.
    terms: Phrases[str]
    #: The letters that are also words: the article and the pronoun.
    article: str
    pronoun: str
    #: Well-known abbreviations, which settle whether one of those beside them is a letter.
    acronyms: Words
    #: The letters whose names start with a vowel, which the article does not precede.
    vowel_names: Words
    #: Words that follow the article, or the pronoun, and seldom an abbreviation.
    after_article: Words
    after_pronoun: Words
    #: Words before a name that is spelt out.
    spelling_cues: Words
    #: Words before digits that are a code, and so neither counting nor a telephone number.
    code_cues: Words
    plus: str
    #: The words for an address's `.`, `@` and `/`, and for what else may join the parts of a name.
    dot: str
    at: str
    slash: str
    joiners: Mapping[str, str]
    #: What may come before a host's name: `w w w`.
    web_prefixes: Phrases[str]
    top_level_domains: Words
    #: Words after `dot com` that make it an adjective: `bubble`.
    not_after_domain: Words
    #: Words before an e-mail address, and hosts and mailboxes that are known to be one.
    mail_cues: Words
    mail_hosts: Words
    mailboxes: Words
    #: Words that `at` follows before a web address: `available at`.
    not_mailboxes: Words


@dataclass(frozen=True, eq=False, kw_only=True)
class Fillers:
    """What an edited transcript leaves out."""

    hesitations: Words
    #: Answers that start with a hesitation, and stay: `uh huh`.
    answers: Phrases[bool]
    #: Hesitations that are also words, each with the words before and after it that show it to be one: `the er`.
    homonyms: Mapping[str, tuple[Words, Words]]
    #: Phrases that are fillers only where marks set them off, each with the words after which it keeps its meaning.
    asides: Phrases[Words]
    #: A filler that is also a verb and a comparison, and the conjunctions after which it may be the filler.
    hedge: str
    coordinators: Words
    #: The verbs of `like I said`, the ending of others, and those of `like, share and subscribe`.
    compared: Words
    past_ending: str
    listed_verbs: Words
    #: Slurred words, as they are written: `gonna`.
    slurred: Phrases[str]
    #: Words that are said twice for no reason, and others with which a repeated phrase may start.
    stuttered: Words
    restarts: Words
    #: Stuttered words that may end one phrase and start the next, each with the words that end such a phrase before it.
    particles: Mapping[str, Words]
    #: The word that may be a conjunction and then a pronoun: `I know that that works`.
    that: str
    #: Pronouns that may be an object and then a subject: `I told you you could`. Then the words that open a clause.
    objects: Words
    clause_openers: Words
    #: Words and phrases that are repeated on purpose, and the ending of others.
    emphatic: Words
    adverb_ending: str
    #: Verbs before which a repeated noun is a new clause's subject.
    verbs: Words
    #: Words that a comma follows at the start of a sentence.
    introducers: Words
    #: Words that end in a hyphen without being broken off, and the links of `short- and long-term`.
    prefixes: Words
    links: Words
    #: Words that are never dropped unless they are said again.
    negations: Words


@dataclass(frozen=True, eq=False, kw_only=True)
class SpokenForms:
    """All that `polish` knows of a language."""

    numerals: Numerals
    amounts: Amounts
    calendar: Calendar
    spelling: Spelling
    fillers: Fillers
    #: Articles and possessives.
    determiners: Words
    subjects: Words
    prepositions: Words
    #: Those, with pronouns, prepositions, conjunctions and auxiliaries.
    function_words: Words

    @cached_property
    def number_words(self) -> Words:
        """Every word that a number can start with, but for the article."""
        numerals = self.numerals
        return frozenset({*numerals.cardinals, *numerals.ordinals, *numerals.scales, *numerals.ordinal_scales})
