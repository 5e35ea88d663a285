"""From mentions to the people, places and companies that they stand for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

SUMMARY_COLUMNS = ("text", "label", "count", "files", "first_time", "spellings")

_PERSON = ("PER", "PERSON")
#: Amounts and dates are nobody, and nor are titles of works and the like. Types of the user's own are summed up.
_NOT_NAMES = frozenset(
    "DATE TIME MONEY PERCENT QUANTITY PHONE EMAIL URL CARDINAL ORDINAL PRODUCT EVENT WORK_OF_ART NORP".split()  # noqa: SIM905
)
_POSSESSIVE = re.compile(r"['’]s?$", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:['’&-]\w+)*")
_OPENERS = frozenset({"the", "mr", "mrs", "ms", "miss", "dr", "doctor", "prof", "professor"})

Mention = Mapping[str, Any]
#: A name's words, without their case and marks.
Name = tuple[str, ...]


def _name(text: str, label: str) -> Name:
    """Letters alone, as in `U S` or `U.S.`, are one word, unless they are a person's initials."""
    words = _WORD.findall(_POSSESSIVE.sub("", text.casefold().replace("’", "'"))) or [text]
    words = words[1:] if len(words) > 1 and words[0] in _OPENERS else words
    return ("".join(words),) if label not in _PERSON and all(len(word) == 1 for word in words) else tuple(words)


def _is_short_for(name: Name, longer: Name) -> bool:
    """Whether a longer name has this one's words, in order."""
    words = iter(longer)
    return len(name) < len(longer) and all(word in words for word in name)


def _full_names(names: set[Name]) -> dict[Name, Name]:
    """For each name of a person in one recording, the full name that it stands for, if only one fits."""
    having = defaultdict(list)
    for name in names:
        for word in set(name):
            having[word].append(name)
    longer = {
        name: [other for other in min(map(having.__getitem__, name), key=len) if _is_short_for(name, other)]
        for name in names
    }
    fitting = {name: [other for other in others if not longer[other]] for name, others in longer.items()}
    return {name: others[0] if len(others) == 1 else name for name, others in fitting.items()}


def summarise(recordings: Iterable[Sequence[Mention]]) -> list[dict[str, Any]]:
    """A row for each person, place and company in the mentions of some recordings, the most mentioned first.

    Within a recording, `Christy` joins `Christy Harrison`, unless a `Christy Lee` is mentioned there too.
    `first_time` is that of the first mention in the first of its `files`.
    """
    groups: dict[tuple[str, Name], list[tuple[Name, Mention]]] = defaultdict(list)
    for mentions in recordings:
        named = [(_name(one["text"], one["label"]), one) for one in mentions if one["label"] not in _NOT_NAMES]
        full = _full_names({name for name, one in named if one["label"] in _PERSON})
        for name, one in named:
            groups[one["label"], full[name] if one["label"] in _PERSON else name].append((name, one))
    rows = [_row(label, full_name, group) for (label, full_name), group in groups.items()]
    return sorted(rows, key=lambda row: -row["count"])


def _row(label: str, full_name: Name, group: list[tuple[Name, Mention]]) -> dict[str, Any]:
    ((text, _),) = Counter(one["text"] for name, one in group if name == full_name).most_common(1)
    mentions = [one for _, one in group]
    first = [
        one for one in mentions if (one["file"], one["recording"]) == (mentions[0]["file"], mentions[0]["recording"])
    ]
    first_time = min((one["start_time"] for one in first if one["start_time"] is not None), default=None)
    files, spellings = (list(dict.fromkeys(one[key] for one in mentions)) for key in ("file", "text"))
    return dict(zip(SUMMARY_COLUMNS, (text, label, len(mentions), files, first_time, spellings), strict=True))
