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
    not_names=words("""
        yang dan atau di ke dari untuk dengan ini itu adalah yaitu yakni berikut saya aku kami kita dia ia mereka anda
        kata katanya berkata ujar catatan contoh misalnya sumber
    """),
    notes=words("musik tertawa tawa tepuk batuk hening"),
    number_endings=words("an"),
)
