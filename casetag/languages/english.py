"""English, as UD English-EWT cuts it."""

from string import ascii_lowercase

from casetag.languages.english_spoken import SPOKEN_ENGLISH
from casetag.languages.language import Language, words

#: The tokens that show a corpus to be English.
CLITICS = ("n't", "'s")

# Without its apostrophe, `cant` is still two words. `well`, `ill`, `its` and `lets` are more often one.
_FUSED = {
    "nt": "ai are ca could did do does had has have is should was were wo would",
    "s": "he she that there what",
    "re": "they you",
    "ve": "could i should they we would you",
    "ll": "they you",
    "m": "i",
    "not": "can",
    "na": "gon wan",
    "ta": "got out",
    "me": "gim lem",
}
_PREFIXES = (
    "anti|co|counter|cross|de|e|ex|inter|intra|micro|mid|mis|multi|neo|non|over|post|pre|pro|re|semi|sub|un|vice"
)
_UNITS = r"[ap]\.?m|k|m|b|bn|mm|cm|km|ft|kg|mg|ml|lbs?|oz|mph|[kmg]?hz|[kmgt]b|mins?|hrs?|yrs?|hours?|days?|years?"
_CLITIC = r"(?:n't|'(?:s|m|d|ll|re|ve))\b"

_FUSED_STEMS = "|".join(rf"(?:{stems.replace(' ', '|')})(?={ending}\b)" for ending, stems in _FUSED.items())
_TOKENS = rf"""
    (?<=\w){_CLITIC} | ^{_CLITIC}(?!') | \b(?:{_FUSED_STEMS}) | '(?:\d0s|em|til)\b | '\d\d\b(?![.,]\d|')
  | [a-z](?:\.[a-z]\b)++(?:\.(?!\.))?                               # u.s.
  | (?<![\w'&/-])[a-hj-tv-z]\.(?![.!?])                             # an initial; `i` and `u` are words
  | [a-z]{{1,3}}&[a-z]{{1,2}}\b | (?:b/c|w/o|w/out|n/a|c/o)\b | w/ | c\+\+ | [cf]\#
  | (?:\d-)?(?:\d{{3}}-)?\d{{3}}-\d{{4}}\b | \d{{5}}-\d{{4}}\b      # telephone numbers and postal codes
  | \d{{1,4}}(?P<date>[/-])\d\d?(?P=date)\d{{1,4}}\b | \d\d?/\d\d?\b
  | \d{{1,3}}0's\b
  | (?:\d++|(?<![\w.])\.\d++)(?:[.,:]\d++)*+(?:(?=(?:{_UNITS})\b)|(?![^\W\d]))
  | v?\d++(?:[.,:]\d++)++
  | (?:(?:{_PREFIXES})-){{0,2}}[^\W_](?:(?!{_CLITIC})(?:_*+[^\W_]|'(?=[^\W\d_])))*+
"""
_FUSED_WORDS = [stem + ending for ending, stems in _FUSED.items() for stem in stems.split()]

_SOUNDS = words("""
    applaud bang bark beep boo breath buzz chant cheer chime chirp chuckle clap clatter click cough crash creak cry
    exhale explosion footstep gasp giggle groan growl grunt gunshot honk hum inhale knock laugh moan mumble murmur
    mutter noise pant pause ring roar rumble rustle scoff scream shout sigh sing siren slam sneeze sniff sniffle snore
    snort sob speak stammer stutter thud whimper whisper whistle yawn yell
""")
_OTHER_NOTES = words("""
    applause laughter music silence static chatter thunder throat cries playing plays
    chuckling clapping exhaling giggling humming inhaling mumbling sobbing slamming sniffling snoring whistling
    inaudible unintelligible indiscernible indistinct unclear crosstalk cross-talk overlapping interruption phonetic
    foreign speaker audio sic ph unk sil spn bleep
""")

ENGLISH = Language(
    "english",
    "en",
    titles=words("""
        mr mrs ms mx messrs dr drs prof rev fr hon pres gov sen sens rep reps gen lt col maj capt cpl sgt adm cmdr supt
        st mt vs cf viz eg ie approx attn esp incl e.g i.e a.k.a p.s v
    """),
    abbreviations=words("""
        etc inc corp co ltd bros dept univ assn govt jr sr esq ph.d ave blvd rd hwy ft lb lbs oz yrs
        jan feb apr jun jul aug sep sept oct nov dec tue tues thu thur thurs fri calif fla
    """),
    before_numbers=words("no nos fig figs vol pp ch sec ext tel mar"),
    abbreviated_phrases=frozenset({"et al", "et seq", "ibid", "cit", "resp"}),
    token_pattern=_TOKENS,
    exceptions=frozenset([*_FUSED_WORDS, *ascii_lowercase]),
    openers=words("""
        the this that these those there it he she we they you my our his her their its but and so then however also
        if when what why how who where in on at as for after please thanks do is are
    """),
    reporting=words("""
        said says asked asks replied replies answered cried shouted yelled screamed whispered muttered exclaimed
        wondered thought wrote added demanded called laughed
    """),
    dangling=words("the an and or of than my your our their"),
    not_names=words("""
        a an the this that these those there here i he she it we they you me him us them my our his her their its your
        and or but so then also if when what why how who where which because as than of in on at to for from with by
        about after before is are was were be am do does did have has had can could would should not no yes ok okay
        hi hello hey well now just only again all some any one two three first second third last next other another
        said says say asked asks ask replied wrote writes told see look listen remember think thought please thanks
        like follows following including namely good bad great best big quick short long new important fun final main
        note notes question questions answer example examples reason problem solution result results summary update
        edit warning error info debug caution tip news fact thing things point idea step part chapter section figure
        table item rule option reminder breaking subject re fw fwd cc bcc sent date time title source address phone
        tel fax email e-mail ps p.s eg e.g ie i.e http https today tomorrow yesterday total price name list line
    """),
    notes=frozenset(stem + ending for stem in _SOUNDS for ending in ("", "s", "es", "ing", "ed", "d")) | _OTHER_NOTES,
    number_endings=words("st nd rd th s 's am pm"),
    name_prefixes=words("mc"),
    spellings=("Wi-Fi", "mm-hmm", "mm-mm"),
    common_names=words("""
        mark bill hope grant rose pat sue rob chase drew jack frank art faith joy grace dawn ray max nick don bob guy
        penny sandy hunter carol chuck cliff earl gene heather holly ivy lance miles norm pierce rich skip wade ward
    """),
    ordinary_cues=words("a an the this my your his our their no i you he she we they will would n't please")
    | {f"to _ {word}" for word in ("the", "a", "an", "it", "them", "this", "you", "my", "your", "our")},
    rare_names=words("will may"),
    before_names=words("met meet with to for from ask asked tell told call called thanks hi hello hey dear in"),
    after_names=words("said says asked told thinks went came wants and is was has 's"),
    spoken=SPOKEN_ENGLISH,
)
