"""The JSON of speech recognisers, and one field of any other JSON.

Whisper and its kin, Vosk and Amazon Transcribe all hold the same speech in layers: the whole text, segments, words.
A layer is the strings at one path of keys. The fullest layer is read, with times and speakers from the others, and the
others follow its edits.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import Any

from casetag.transcripts.alignment import same_words
from casetag.transcripts.old.fields import FieldError, Places, is_text, text_fields
from casetag.transcripts.old.json_text import Record, String, records
from casetag.transcripts.speech import BREAK, Part, Passage, Place, Source, Stretch, joined, trimmed

Path = tuple[str, ...]
Layers = dict[Path, list[tuple[String, Place]]]

_SPEECH = frozenset(("text", "word", "transcript", "content", "punctuated_word", "value"))
_LEADS_TO_SPEECH = _SPEECH | {
    *("segments", "words", "word_segments", "chunks", "transcription", "tokens", "utterances"),
    *("result", "alternatives", "monologues", "terms", "elements"),
    *("results", "transcripts", "items", "audio_segments", "channel_labels", "channels"),
}
#: All that Whisper's and Vosk's answers hold when they have no times.
_UNTIMED = frozenset(("text", "partial", "language", "duration", "task", "usage", "segments", "alternatives", "spk"))
#: Lists whose items are no cues.
_UNCOUNTED = (("alternatives",), ("channels",))
_CONTROL_TOKEN = re.compile(r"\[_\w+\]|<\|.*\|>")
_CLOSING_MARKS = ",.?!;:…。、"
_SAMPLE = 20


def _layers(value: Any, places: Places, outer: Place, *, is_speech: bool) -> Layers:
    """The strings at each path. With `is_speech`, only those at a recogniser's paths, and of its first alternatives."""
    layers: Layers = defaultdict(list)

    def visit(value: Any, path: Path, place: Place) -> None:
        last = path[-1:]
        if isinstance(value, String):
            if not is_speech or (_SPEECH.intersection(last) and not _CONTROL_TOKEN.fullmatch(value)):
                layers[path].append((value, place))
        elif isinstance(value, list):
            for number, item in enumerate(value[:1] if is_speech and last == ("alternatives",) else value, 1):
                if isinstance(item, str | list | dict):
                    visit(item, path, place if place.cue or last in _UNCOUNTED else Place(number, *place[1:]))
        elif isinstance(value, dict):
            place = places.of(
                value, place, next((value[k] for k in ("text", "word") if type(value.get(k)) is String), "")
            )
            for key, item in value.items():
                if not is_speech or key in _LEADS_TO_SPEECH:
                    visit(item, (*path, key), place)

    visit(value, (), outer)
    return layers


def _is_timed(layer: list[tuple[String, Place]]) -> bool:
    return any(place.end_time is not None for _, place in layer)


def _is_recognisers(value: Any, layers: Layers) -> bool:
    items = value if isinstance(value, list) else [value]
    is_untimed = all(isinstance(item, dict) and item.keys() <= _UNTIMED for item in items)
    return is_untimed or ("results", "transcripts", "transcript") in layers or any(map(_is_timed, layers.values()))


def _speakers_by_time(value: Any) -> dict[float | None, str | None]:
    """Amazon's older output names the speakers only in a list of its own, by each word's start time."""
    try:
        items = [item for segment in value["results"]["speaker_labels"]["segments"] for item in segment["items"]]
        return {round(float(item["start_time"]), 3): str(item["speaker_label"]) for item in items}
    except (KeyError, TypeError, ValueError):
        return {}


def _stretches(layer: list[tuple[String, Place]], speakers: dict[float | None, str | None]) -> list[Stretch]:
    """Whisper's words and word pieces bring their own spaces. Other words need one, and Amazon's marks do not."""
    has_spaces = any(text.startswith(" ") for text, _ in layer) and not any(" " in text.strip() for text, _ in layer)
    is_timed = _is_timed(layer)
    pieces: list[Stretch] = []
    for text, place in layer:
        is_mark = bool(pieces) and text != "" and not text.strip(_CLOSING_MARKS)
        if pieces and is_timed and place.start_time is None:
            before = pieces[-1].place
            place = before if is_mark else Place(place.cue, place.speaker or before.speaker, *before[3:] * 2)
        if speakers and place.speaker is None:
            place = place._replace(speaker=speakers.get(place.start_time, pieces[-1].place.speaker if pieces else None))
        pieces.append(text.stretch(place, "" if pieces and (has_spaces or is_mark) else " "))
    return trimmed(pieces)


def _refined(speech: list[Stretch], finer: list[Stretch]) -> list[Stretch]:
    """The speech cut up at the words of a timed layer, with their times, and their cues and speakers if it has none."""
    passage, other = Passage(speech), Passage(finer)
    cuts: dict[int, Place] = {}
    for here, there, size in same_words(passage.text, other.text):
        own, new = passage.stretch_at(here).place, other.place(there, there + size)
        cue = own.cue if own.cue and own.end_time is not None else new.cue
        # A quote or a currency sign goes with its word.
        start = passage.text.rfind(" ", max(here - 4, 0), here) + 1
        start = start if start and not any(map(str.isalnum, passage.text[start:here])) else here
        cuts[start] = Place(cue, own.speaker or new.speaker, *new[2:])
    offsets, pieces = iter([*sorted(cuts), len(passage.text)]), list[Stretch]()
    cut = next(offsets)
    for first, stretch in zip(passage.starts, speech, strict=True):
        bounds = [0]
        while cut < first + len(stretch.text):
            bounds += [cut - first] if cut > first else []
            cut = next(offsets)
        for start, end in pairwise([*bounds, len(stretch.text)]):
            place = cuts.get(first + start)
            if place is None and pieces and stretch.place.end_time is None:
                place = pieces[-1].place
            pieces.append(stretch.cut(start, end, "" if start else stretch.joint, place))
    return trimmed(pieces)


def _recognised(record: Record, layers: Layers) -> Part:
    speakers = _speakers_by_time(record.value)
    found = {path: stretches for path, layer in layers.items() if (stretches := _stretches(layer, speakers))}
    timed = sorted((path for path in found if _is_timed(layers[path])), key=lambda path: (len(found[path]), len(path)))
    part = Part(record.source, record.line, is_closed=not timed and bool(found))
    if not found:
        return part
    fullest = max([*timed, *found], key=lambda path: sum(len("".join(one.text.split())) for one in found[path]))
    part.speech = found.pop(fullest)
    count = len(part.speech) if fullest in timed else 0
    for path in timed:
        if path != fullest and "channel_labels" not in path and len(found[path]) > count:
            part.speech, count = _refined(part.speech, found[path]), len(found[path])
    for stretch in part.speech if not timed else []:
        stretch.joint = BREAK
    for path, copy in found.items():
        # Amazon lists each channel's words apart, where the other layers take turns.
        for speaker in {one.place.speaker for one in copy} if "channel_labels" in path else [None]:
            original = [one for one in part.speech if one.place.speaker == speaker] if speaker else []
            part.copies.append((original or part.speech, [one for one in copy if speaker in (None, one.place.speaker)]))
    return part


def _chosen(record: Record, layer: list[tuple[String, Place]]) -> Part:
    pieces = [
        text.stretch(place, BREAK if place.end_time is None else " ")
        for text, place in layer
        if is_text(text) or place.end_time is not None
    ]
    return Part(record.source, record.line, trimmed(pieces), is_closed=not _is_timed(layer))


def _pairs(value: Any) -> Iterator[tuple[str, str]]:
    for path, layer in _layers(value, Places(), Place(), is_speech=False).items():
        yield from ((".".join(path), text) for text, _ in layer[:1000] if path)


def _parts(source: Source) -> Iterator[Part]:
    places, remaining, field = Places(), records(source), source.field
    chosen: Path | None = None
    seen: list[tuple[str, str]] = []
    count = 0
    for record in remaining:
        count += record.value != []
        # The cues of a file's one value are its segments; those of JSON Lines are its records.
        is_row = isinstance(record.value, dict) and (count > 1 or _is_segment(record.value))
        outer = Place(count if is_row else None)
        layers = _layers(record.value, places, outer, is_speech=True) if field in (None, *_SPEECH) else {}
        has_copies = len(layers) > 1 and any(map(_is_timed, layers.values())) and any(field in path for path in layers)
        if has_copies or (field is None and _is_recognisers(record.value, layers)):
            chosen = chosen or (field or "",)
            yield _recognised(record, layers)
            continue
        if field is None:
            if layers or not chosen:
                values = chain([record.value], (other.value for other in islice(remaining, _SAMPLE)))
                raise FieldError(text_fields(chain.from_iterable(map(_pairs, values))), None, source.name)
            yield Part(record.source, record.line)
            continue
        layers = _layers(record.value, places, outer, is_speech=False)
        matches = (path for path in layers if f".{'.'.join(path)}".endswith(f".{field}"))
        chosen = chosen or min(matches, key=len, default=None)
        seen += _pairs(record.value) if chosen is None and count <= _SAMPLE else []
        layer = layers.get(chosen, []) if chosen else []
        yield _chosen(record, [(text, place if place.cue else Place(count, *place[1:])) for text, place in layer])
    if chosen is None and count:
        raise FieldError(text_fields(seen), field, source.name)


def _is_segment(value: dict[str, Any]) -> bool:
    """Whether the first object of a file is one of Vosk's utterances or one timed segment, and no whole recording."""
    return isinstance(value.get("result"), list) or "start" in value or value.keys() <= {"text", "alternatives"}


def read_json(source: Source) -> Iterator[Part]:
    """The speech of a recogniser's output, or else the strings of the chosen field, such as `text` or `data.text`."""
    return joined(_parts(source))
