"""Indonesian, as the IDN Tagged Corpus cuts it. Clitics and expressions are learned from the corpus itself."""

from string import ascii_lowercase

from casetag.languages.language import Language, words

INDONESIAN = Language(
    "indonesian",
    "id",
    titles=words("dr drs ir jl prof"),
    before_numbers=words("no rp"),
    token_pattern=r"""
        [a-z](?:\.[a-z]\b)++\.? | (?<![\w'/-])[a-z]\.(?![.!?])      # s.h., or an initial
      | rp(?=\d) | \d++(?:[.,:]\d++)++ | \w++(?:'\w++)*+
    """,
    exceptions=frozenset(ascii_lowercase),
    reduplicates=True,
    number_endings=words("an"),
)
