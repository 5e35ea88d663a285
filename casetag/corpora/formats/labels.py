"""Which column holds the labels, and entity labels in schemes other than the usual four."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from casetag.corpora.formats.source import Source
from casetag.text import spans
from casetag.text.sentence import Sentence
from casetag.text.spans import OUTSIDE

# Names that headers and JSON keys go by, as `plain_name` spells them, the likeliest first.
TOKEN_NAMES = ("tokens", "token", "words", "word", "form", "wordform", "tokentext", "orth", "text")
POS_NAMES = ("upos", "pos", "postags", "postag", "xpos", "partofspeech")
NER_NAMES = ("nertags", "nertag", "ner", "netag", "entity", "entities", "iob", "iob2", "bio", "biotag", "iobtag")
TAG_NAMES = ("tags", "tag", "labels", "label")
#: By `Source.wants_spans`.
LABEL_NAMES = {
    False: (*POS_NAMES, *TAG_NAMES),
    True: (*NER_NAMES, *TAG_NAMES),
    None: (*TAG_NAMES, *NER_NAMES, *POS_NAMES),
}
#: The values of `--column` that name a kind of label, and whether that kind is spans.
KINDS = {"pos": False, "ner": True}

_SPAN_TAG = re.compile(r"O|[BIESLUM][-_].+")
_NO_LABEL = re.compile(r"[-_*]?|-X-|[\d.]*\d")
_CHUNK = re.compile(r".-(?:[NVP][PC]|ADJP|ADVP|CONJP|INTJ|LST|PRT|SBAR|UCP)")
_OUTSIDES = frozenset([OUTSIDE, "o", "0", "_", "-"])
#: A tag's place in its span may come before its type, after it, or alone.
_PLACED = tuple(
    map(
        re.compile,
        [
            r"(?P<place>(?i:[BIESLUMW]))[-_:](?P<type>.+)",
            r"(?P<type>.+)[-_:](?P<place>[BIESLUMW])",
            r"(?P<place>(?i:[BIESLUM]))(?P<type>)",
        ],
    )
)
_TYPE = re.compile(r"[^\W\d][\w .:&/'-]*")
_JUDGED_TOKENS = 2_000


def plain_name(name: str) -> str:
    """A header or key in lower case, without spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def most(values: Sequence[str], test: Callable[[str], object]) -> bool:
    """Whether more than half of the values pass."""
    return 2 * sum(1 for value in values if test(value)) > len(values)


def is_span_tag(tag: str) -> bool:
    """Whether a tag has the shape of IOB, IOBES or BILOU."""
    return _SPAN_TAG.fullmatch(tag) is not None


def looks_like_tag(cell: str) -> bool:
    """Whether a cell is in capitals or span-shaped, as the tags of most corpora are."""
    return (cell.isupper() and cell not in ("I", "A")) or is_span_tag(cell)


def holds_spans(labels: Sequence[str]) -> bool:
    """Whether a column marks spans, in any scheme. Some tag sets have an `O` too, but never a fifth of the time."""
    return most(labels, is_span_tag) or 0 < len(labels) <= 5 * labels.count(OUTSIDE)


def choose_labels(
    source: Source, wants_spans: bool | None, columns: Mapping[int, list[str]], tokens: list[str], line: int
) -> int | None:
    """The position of the labels among unnamed `columns`, which are those of the opening rows, by position from 0."""
    filled = {at: [cell for cell in cells if not _NO_LABEL.fullmatch(cell)] for at, cells in columns.items()}
    present = [at for at, cells in columns.items() if any(cells)]
    dense = [at for at in present if 2 * len(filled[at]) >= len(tokens)]
    # Some files leave `_` where others have `O`.
    sparse = [
        at for at in present if filled[at] and (most(filled[at], is_span_tag) or (wants_spans and at not in dense))
    ]
    marked = [at for at in dense if holds_spans(columns[at])] or sparse
    candidates = [at for at in dense or present if not _are_lemmas(columns[at], tokens)] or dense or present
    if wants_spans is False:
        candidates = [at for at in candidates if at not in marked] or candidates
    elif marked:
        names = [at for at in marked if not most([tag for tag in filled[at] if tag != OUTSIDE], _CHUNK.fullmatch)]
        if len(names) > 1:
            return _outer(source, {at: columns[at] for at in names}, line)
        chosen = (names or marked)[-1]
        candidates = [chosen] if wants_spans else [*(at for at in candidates if at != chosen), chosen]
    if not candidates:
        return None
    chosen = candidates[0 if wants_spans is False else -1]
    if len(candidates) > 1 and source.labelled:
        source.say(f"there are several label columns; reading column {chosen + 1}. Choose with --task or --column")
    return chosen


def _outer(source: Source, columns: Mapping[int, list[str]], line: int) -> int:
    """Of several columns of spans, the one that the others' spans lie within, give or take a tenth."""
    covered = {
        at: {row for row, tag in enumerate(tags) if tag and tag not in _OUTSIDES} for at, tags in columns.items()
    }
    outer = max(covered, key=lambda at: len(covered[at]))
    numbers = " and ".join(str(at + 1) for at in columns)
    if source.labelled:
        if any(10 * len(rows - covered[outer]) > len(rows) for rows in covered.values()):
            raise source.error(f"columns {numbers} mark different spans; choose one with --column", line)
        source.say(f"columns {numbers} hold spans; reading column {outer + 1}, the outer one. Choose with --column")
    return outer


def _are_lemmas(values: list[str], tokens: list[str]) -> bool:
    words = [(value.lower(), token.lower()) for value, token in zip(values, tokens, strict=True) if token.isalpha()]
    return 3 * sum(value == token for value, token in words) > len(words)


@lru_cache(maxsize=4_096)
def _placed(tag: str) -> str | None:
    """The tag as IOBES or BILOU spells it, or `None` if it tells no place in a span."""
    if tag in _OUTSIDES:
        return OUTSIDE
    if match := next(filter(None, (pattern.fullmatch(tag) for pattern in _PLACED)), None):
        place = match["place"].upper()
        return f"{ {'M': 'I', 'W': 'S'}.get(place, place) }-{match['type'] or 'ENTITY'}"
    return None


def with_standard_spans(source: Source, sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """The sentences, with labels such as `B_PER`, `PER-B`, a bare `B` or a bare `PERSON` rewritten in IOB2."""
    numbered = ((source.line, sentence) for sentence in sentences)
    opening: list[tuple[int, Sentence]] = []
    tags: list[str] = []
    while len(tags) < _JUDGED_TOKENS and (first := next(numbered, None)):
        opening.append(first)
        tags += first[1].tags
    inside = [tag for tag in tags if tag not in _OUTSIDES]
    has_places = most(inside, _placed) if inside else None
    if has_places is False and (5 * len(inside) > 4 * len(tags) or all(map(str.isdecimal, inside))):
        source.say(f"{inside[0]!r} and the like are not entity labels; is this the right --column?", opening[0][0])
        yield from (sentence for _, sentence in chain(opening, numbered))
        return
    usual, said = {OUTSIDE}, False
    for line, sentence in chain(opening, numbered):
        if not usual.issuperset(sentence.tags):
            for tag in sentence.tags:
                if has_places is None and tag not in _OUTSIDES:
                    has_places = bool(_placed(tag))
                if tag not in _OUTSIDES and not (_placed(tag) if has_places else _TYPE.fullmatch(tag)):
                    raise source.error(
                        f"the label {tag[:40]!r} in this sentence is not an entity label like the others", line
                    )
            standard = [
                (_placed(tag) if has_places or tag in _OUTSIDES else None) or f"I-{tag}" for tag in sentence.tags
            ]
            if odd := [at for at, tag in enumerate(sentence.tags) if tag != standard[at]]:
                typed, sentence = sentence.tags[odd[0]], sentence.with_tags(spans.convert(standard))
                if not said:
                    source.say(f"reading labels such as {typed!r} as spans, here {sentence.tags[odd[0]]!r}", line)
                said = True
            else:
                usual.update(standard)
        yield sentence
