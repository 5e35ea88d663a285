"""`casetag.text.scanner`'s test of whether a token is an address or a face.

RE2 has no possessive repeats and no look-arounds, and a match of a whole token needs neither.
"""

from collections.abc import Callable
from functools import cache

import regex
import tensorflow as tf

from casetag.serving.graph.strings import cut, join, matches, ranges, replace
from casetag.text.scanner import DOMAINS, EXTENSIONS, LOOK_ALIKES

_URL_PART = r"""(?:[.,;:!?'*…]*(?:[^.,;:!?'*…()\[\]<>"»— ☺]|\([^() ]{0,200}\)|\[[^\[\] ]{0,200}\]))"""
_HOST = r"\w[\w-]{0,62}(?:[./\\]\w[\w-]{0,62}){0,8}"
_ENDING = "|".join(name for name in f"{DOMAINS}|{EXTENSIONS}".split("|") if not name.endswith("(?=/)"))
_ENDING_BEFORE_PATH = "|".join(name.removesuffix("(?=/)") for name in DOMAINS.split("|") if name.endswith("(?=/)"))
_VERBATIM = "|".join(
    [
        rf"(?:[a-z][a-z+]{{1,9}}://|www\.|mailto:){_URL_PART}+",
        r"\w[\w.+%'-]{0,63}@\w[\w-]*(?:\.\w[\w-]*)*",
        rf"{_HOST}\.(?:(?:{_ENDING})(?::\d{{2,5}})?(?:(?:/|\?\w+=){_URL_PART}*)?|(?:{_ENDING_BEFORE_PATH})/{_URL_PART}*)",
        rf"\.(?:{_ENDING})",
        r"@\d*[a-zW_]\w*(?:[.@]\w+)*|#\d*[a-zW_]\w*",
        r"(?:~|\.\.?|[a-z]:|\\|/[\w.-]{1,64})(?:[/\\]\.?[\w~%+-]+(?:\.[\w~%+-]+)*)+[/\\]?",
        r"☺|>?[:;=]['-]?(?:\)+|\(+|[dpo/\\|\]\[*])",
        r"\(-?[:;]|<3+|</3|\^_*\^|-_+-|[o0t]_[o0t]|xd+",
    ]
)


@cache
def _having(properties: str) -> Callable[[str], object]:
    members = "".join(rf"\p{{{name}}}" for name in properties.split())
    test: Callable[[str], object] = regex.compile(f"[{members}]").match
    return test


def _is_number(character: str) -> bool:
    return character.isnumeric() and not character.isalpha()


def _stand_ins(characters: tf.Tensor) -> tf.Tensor:
    emoji = ranges(_having("Extended_Pictographic Regional_Indicator Emoji_Modifier"))
    visible = replace(characters, (f"[^{ranges(str.isprintable)}]", ""), ("^$", "\ufffd"))
    stand_ins = replace(
        visible,
        *((f"^{look_alike}.*", plain) for look_alike, plain in LOOK_ALIKES.items()),
        # RE2's `\w` is ASCII, so `é` becomes `W`: a letter that no name in the pattern has.
        (f"^[{ranges(_is_number)}].*", "0"),
        (f"^[{ranges(str.isalpha)}].*", "W"),
        ("^(.).*", r"\1"),
    )
    stand_ins = tf.where(matches(visible, "[!-_a-~]"), tf.strings.lower(visible), stand_ins)
    stand_ins = tf.where(matches(characters, f".*[{emoji}\u20e3].*"), "☺", stand_ins)
    return stand_ins + tf.where(matches(characters, ".*\u200b"), " ", "")


def is_verbatim(tokens: tf.Tensor) -> tf.Tensor:
    """Whether each token must keep its case."""
    hidden, flag, picture, mark = (
        f"[{ranges(_having(properties))}]"
        for properties in ("Cf Cc", "Regional_Indicator", "Extended_Pictographic", "M Cf Cc Emoji_Modifier")
    )
    characters = cut(tokens, f"{hidden}*(?:{flag}{flag}|.)?(?:\u200d{picture}|{mark})*")
    skeletons = join(characters.with_values(_stand_ins(characters.values)))
    return matches(skeletons, f"(?:{_VERBATIM}) *")
