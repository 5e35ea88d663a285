"""Things in raw text that are not prose: tags, character references, notes, colour codes, times and speakers' labels.

A tagger reads `prose(text)`, a copy of the same length in which these are blank. So they are in no token, and what is
in no token is never recased, never an entity and never given a mark.

Every repeat in these patterns is bounded, or ends at the next character that could start a match: time is linear.
"""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache

from casetag.languages import DEFAULT, Language
from casetag.text import casing

#: Stands for markup inside a word, as in `don&#39;t`. Being invisible, it stays in the token and out of its form.
FILL = "\N{INVISIBLE PLUS}"
#: Stands where the speaker changes, a block ends or a song starts or stops. It is white space, and ends a sentence.
BREAK = "\x1e"

_CLOCK = r"\d{1,3}:[0-5]\d(?::[0-5]\d)?(?:[.,:]\d{1,3})?"
_TIMES = rf"{_CLOCK}(?:[ ]?(?:[ap]m|(?:-->|->|-|–)[ ]?{_CLOCK}))?"
_ATTRIBUTE = r"""[\w:.-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?"""
# Attributes of which the first has a value, as the words of `a <b and c > d` have not.
_ASSIGNED = rf"(?:(?=\s++[\w:.-]++=)(?:\s++{_ATTRIBUTE})++)?\s*+"
# What changes the look of text, and so may stand inside a word.
_STYLE = rf"""
    </?(?:[abcisuq]|em|strong|span|font|mark|su[bp]|ruby)(?:\.[\w.-]++)?{_ASSIGNED}>
  | <{_CLOCK}> | \{{\\[^{{}}]*+\}}
  | (?:\x1b|\\(?:e|033|x1b|u001b)|\^\[)\[[0-?]*+[ -/]*+[@-~] | \x1b\][^\x07\x1b]*+(?:\x07|\x1b\\) | \x1b\([0-9a-z]
"""
# `_MARKUP` is tried only where one of these is found, which spares each letter of prose a try at every alternative.
_OPENER = re.compile(r"[<&\[({*\\^\x1b♩-♬\ufeff]")
_OPENER_IN_CUES = rf"{_OPENER.pattern} | \d | [alpsv](?=[a-z]{{3,7}}:)"
_CUE_SETTING = r":(?<=[nel]:)(?:start|center|middle|end|left|right|rl|lr|-?[\d.]++%)"
# A path is matched only to be passed over.
_MARKUP = rf"""(?:
    (?P<path>(?<=\b[a-z]:)\\\S*+|\\\\\S*+)
  | (?P<style>(?:{_STYLE})++)
  | &lt;/?[a-z][\w:.-]*+(?:[ ][\w:.-]++=[^\s<>&]*+)*+[ ]?/?&gt;
  | &(?:amp;){{0,3}}(?P<reference>[a-z][a-z0-9]{{1,31}}|\#\d{{1,7}}|\#x[0-9a-f]{{1,6}});
  | <(?P<code>script|style|code)\b[^<>]*+>(?:[^<]++|<(?!/?(?:script|style|code)\b))*+</(?P=code)>
  | (?P<block><v(?:\.[\w.-]++)?[ \t][^<>\n]*+(?<![ ])> | </?(?:p|div|li|t[dhr]|h[1-6]|title|blockquote){_ASSIGNED}>
      | [♩-♬]++)
  | </?[a-z_][\w:.-]*+(?:{_ASSIGNED}/?|(?P<words>(?:[ ]{_ATTRIBUTE})++)(?:[ ]?/)?)>
  | <!--(?:[^<-]++|<(?!!--)|-(?!->))*+--> | <[!?][a-z\[][^<>]*+> | <\|[^<>|]*+\|>
  | \{{[\w-]++\}} | \{{[a-z]:[^{{}}\s]*+\}} | (?-i:\\N) | (?<![^\r\n])\ufeff++
  | \[[ ]?{_TIMES}[ ]?\] | \((?=\d++:\d\d:|0){_TIMES}\)
  | (?:(?<![^\r\n\ufeff])\d++\r?\n)?\b{_CLOCK}[ ]-->[ ]{_CLOCK}
  | \b(?:align:(?:start|center|middle|end|left|right)|vertical:(?:rl|lr))\b
  | \b(?:position|size|line):-?[\d.]++%(?:,[a-z-]++)?
  | (?<![\w\]])(?P<note>\[[^\[\]]{{1,80}}+\](?!\()|\([^()]{{1,80}}+\)|\*[a-z][a-z ]{{0,40}}+\*)
)"""
# Most text has none of these, and is spared the patterns and the time that they take to compile.
_MAY_HAVE_MARKUP = re.compile(r"[<>&\[({*\\:\x1b♩-♬\ufeffW.](?:(?<![W.])|(?<=W)EBVTT|(?<=\b[qaQA]\.))")
# Markup that a text opens and does not close: a script, a comment or a tag.
_UNCLOSED = r"""<(?:
    (?P<code>script|style)\b(?:[^<]++|<(?!/?(?:script|style)\b))*+
  | (?P<comment>!--)(?:[^<-]++|<(?!!--)|-(?!->))*+
  | [a-z][\w:.-]*+(?:\s++[\w:.-]++=[^<>]*+|\s*+)
)\Z"""
_UNCLOSED_NOTE = re.compile(r"[ \t]*+\([^()\r\n]{1,60}+[\r\n]++")

_WORD = r"[^\W\d_][\w.'’-]{0,29}+"
_LABEL = rf"""
    (?:(?P<bracket>\[)|(?=\w))(?P<name>{_WORD}(?:[ ]{_WORD}){{0,2}}(?:[ ]\#?\d{{1,3}}\b(?!:\d))?)(?(bracket)\])
    [ \t]*+(?:[(\[]?(?P<time>{_TIMES})[)\]]?[ \t]*+)?(?::(?!\S)|(?(time)(?![^\r\n])|(?!)))[ \t]*+
"""
# `10:30 is fine` is prose, so a bare time is a stamp only with seconds or no hours, or before a dash or a label.
_LINE_START = rf"""
    [ \t]*+(?:
        (?P<header>(?-i:WEBVTT)\b[^\r\n]*+)
      | (?P<stamp>\({_TIMES}\)|(?=\d++:\d\d[:.]\d|00?:){_TIMES}(?!\w)|{_TIMES}(?=[ ][-|][ ]))
        [ \t]*+(?:[-:|][ \t]++)?
      | {_TIMES}[ \t]++
    )?(?P<turn>(?:>{FILL}*+){{2,}}+[ \t]*+)?(?P<dash>-[ \t]*+)?
"""
# A deposition's `Q.` and `A.`, and the longer label of captions, which its capitals tell from the speech after it.
_OTHER_LABEL = r"""
    (?P<name>[qa](?=\.[ \t]++(?!\w\.)\S)
      | (?-i:[A-Z][A-Z.'’-]++(?:[ ][A-Z\d][A-Z\d.'’-]*+){1,4}+(?=:[ \t]*+(?![^\r\n])|:[ ][^\r\n]{0,40}?[a-z])))
    (?P<time>(?!))?[.:][ \t]*+
"""
_LINE_OPENING, _LINE_CLOSING = re.compile(r"(?<![^\r\n])[- ]*\Z"), re.compile(r"[ \t]*+(?![^\r\n])")
_LINE_END = re.compile(f"[\r\n{BREAK}]")
_LONGEST_LABEL = 200
_NOT_SPACE = re.compile(r"\S")
_NOT_LINE_END = re.compile(r"[^\r\n]+")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


def prose(text: str, language: Language = DEFAULT) -> str:
    """The text, at the same length, with all that is not prose made blank.

    Example:
        >>> prose("we met <b>tom</b> [laughter] then")
        'we met    tom                then'
    """
    return prose_and_speakers(text, language)[0]


def prose_and_speakers(text: str, language: Language = DEFAULT) -> tuple[str, list[re.Match[str]]]:
    """`prose`, and the `speaker_label` of each line that has one."""
    if not _MAY_HAVE_MARKUP.search(text):
        return text, []
    text, labels, blanks = overwritten(text, _inline(text, language)), [], []
    for start in (0, *(end.end() for end in _LINE_END.finditer(text))):
        opening = _compiled(_LINE_START).match(text, start)
        assert opening
        if label := speaker_label(text, opening.end(), language):
            labels.append(label)
        # A dash before prose is a token of it.
        end = label.end() if label else opening.end() - len(opening["dash"] or "")
        if label or opening["turn"] or opening["stamp"] or opening["header"]:
            blanks.append((start, (_break if label or opening["turn"] else _blank)(text[start:end])))
    return overwritten(text, blanks), labels


def closer(text: str) -> str | None:
    """What will close the markup that is still open at the end of a text, in small letters.

    Example:
        >>> closer("we met <!-- sarah\\n"), closer("we met <b>sarah\\n")
        ('-->', None)
    """
    if "<" in text and (found := _compiled(_UNCLOSED).search(text)):
        return f"</{found['code'].lower()}" if found["code"] else "-->" if found["comment"] else ">"
    return ")" if _UNCLOSED_NOTE.fullmatch(text) else None


def restored(word: str, typed: str) -> str:
    """A recased word of `prose`, with the markup that was `typed` inside it put back."""
    pairs = zip(word, typed, strict=True)
    return "".join(new if casing.fold(new) == casing.fold(old) else old for new, old in pairs)


def spans(text: str, language: Language = DEFAULT) -> Iterator[tuple[int, int]]:
    """Where each piece of markup starts and ends, apart from the bare times and labels that open a line."""
    return ((start, start + len(blank)) for start, blank in _inline(text, language))


def speaker_label(line: str, at: int = 0, language: Language = DEFAULT) -> re.Match[str] | None:
    """The label that starts at `at`, with the spaces after it. Its groups are `name` and, if it has one, `time`.

    A label is a name before a colon, or before a time that ends the line. A name is one or two words, or three in
    title case, and may have a title, an initial and a number. `he said:` and `note:` are prose, since they have one
    of the language's `not_names`.

    Example:
        >>> speaker_label("Speaker 1 (00:15): hello")["name"]
        'Speaker 1'
    """
    # Most lines have no colon near their start, which all labels but a deposition's need.
    if line.find(":", at, at + _LONGEST_LABEL) < 0 and not line.startswith(".", at + 1):
        return None
    if label := _named_label(line, at, language):
        return label
    label = _compiled(_OTHER_LABEL).match(line, at)
    first, *others = label["name"].lower().split() if label else [""]
    return None if others and not language.not_names.isdisjoint((first, others[-1])) else label


def _named_label(line: str, at: int, language: Language) -> re.Match[str] | None:
    if not (label := _compiled(_LABEL).match(line, at)):
        return None
    words = [word for word in label["name"].lower().split() if word[0].isalpha() and not _is_short(word, language)]
    if words and len(words[-1]) == 1:  # `A:`, `Speaker A:`
        words.pop()
    longest = 3 if label["name"].istitle() else 2 if language.not_names else 1
    has_clitic = re.search(r"['’]\w\w?\b", label["name"])
    if len(words) > longest or has_clitic or not language.not_names.isdisjoint(words):
        return None
    # `meet tom 10:30` is prose, and what recorders write has two spaces, brackets or a number before the time.
    is_bare = label["time"] and re.fullmatch(r"\D+\S \d+:\d\d( ?[ap]m)?\s*", label[0], re.IGNORECASE)
    return None if is_bare else label


def _is_short(word: str, language: Language) -> bool:
    """Whether the word is a title or an initial."""
    return word.rstrip(".") in language.titles or word[1:] == "."


def label_case(name: str, language: Language = DEFAULT) -> str:
    """A speaker's name with a capital on each word. An identifier such as `SPEAKER_00` stays as it is."""
    words = name.split(" ")
    return " ".join(word if re.search(r"[\d_]", word) else casing.mixed(word, language.name_prefixes) for word in words)


def overwritten(text: str, changes: Iterable[tuple[int, str]]) -> str:
    """The text with each new string written over what was at its position. The positions must be in order."""
    # Not `re.sub`, which holds every piece of its result at once.
    result, done = None, 0
    for start, new in changes:
        result = result or io.StringIO()
        result.write(text[done:start] + new)
        done = start + len(new)
    return result.getvalue() + text[done:] if result else text


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """A copy from `prose` with these spans blank too. The breaks in them stay."""
    return overwritten(text, ((start, _NOT_SPACE.sub(" ", text[start:end])) for start, end in spans))


def _blank(markup: str) -> str:
    return _NOT_LINE_END.sub(lambda part: " " * len(part[0]), markup)


def _break(markup: str) -> str:
    return BREAK + _blank(markup[1:])


def _inline(text: str, language: Language) -> Iterator[tuple[int, str]]:
    """Where each piece of markup starts, and what stands for it."""
    pattern, at = _compiled(_MARKUP), 0
    has_cues = ":" in text and ("-->" in text or _compiled(_CUE_SETTING).search(text))
    opener = _compiled(_OPENER_IN_CUES) if has_cues else _OPENER
    while found := opener.search(text, at):
        if not (match := pattern.match(text, found.start())):
            at = found.end()
            continue
        start, at = match.span()
        before, after = text[start - 1 : start], text[at : at + 1]
        is_in_word = before.isalnum() and after.isalnum()
        if match["reference"]:
            if character := _referenced(match["reference"]):
                is_apart = character.isspace() or not (before.strip() or after.strip() or character.isalnum())
                yield start, _blank(match[0]) if is_apart else character.ljust(at - start, FILL)
        elif match["note"] and not _is_note(text, start, at, language):
            at = start + 1  # There may be markup inside it.
        elif match["style"] and is_in_word:
            yield start, FILL * (at - start)
        elif match["block"]:
            yield start, _break(match[0])
        elif not (match["path"] or (is_in_word and match["words"])):  # `a<b and c>d`
            yield start, _blank(match[0])


def _referenced(name: str) -> str | None:
    """The character that `&name;` stands for."""
    import html.entities  # Late, since its table takes milliseconds to load.

    if name[0] == "#":
        return html.unescape(f"&{name};")[:1] or " "
    return (html.entities.html5.get(f"{name};") or html.entities.html5.get(f"{name.lower()};", ""))[:1]


def _is_note(text: str, start: int, end: int, language: Language) -> bool:
    """True of `[door slams]`, `(applause)` and `[BLANK_AUDIO]`; false of `[the minister] said` and `(in music)`."""
    inside = text[start + 1 : end - 1].lower()
    words = re.findall(r"[^\W\d_][\w-]*", inside)
    names_sound = bool(words) and not language.notes.isdisjoint((words[0], words[-1]))
    is_whole_line = _LINE_OPENING.search(text, max(start - 4, 0), start) and _LINE_CLOSING.match(text, end)
    if text[start] != "[":
        # On lines of its own, a few words with no pronoun or article describe a sound, whether it is listed or not.
        is_terse = language.not_names and language.not_names.isdisjoint(words[:2]) and len(words) <= 8
        is_terse = is_terse and (len(words) <= 2 or names_sound or any(word.endswith(("ing", "s")) for word in words))
        is_sound = names_sound and len(words) <= 3 and language.not_names.isdisjoint(words)
        return bool(is_sound or (is_whole_line and is_terse and words and text[start] == "("))
    if text.startswith(":", end) and speaker_label(text, start, language):
        return False
    return "://" not in inside and bool(names_sound or is_whole_line or "_" in inside or not words)
