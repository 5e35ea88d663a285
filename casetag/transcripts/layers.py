"""A recogniser holds the same speech in layers: the whole text, segments, words. One is read, and the others follow."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from casetag.text.passages import Segment
from casetag.transcripts.alignment import same_words
from casetag.transcripts.cells import GLUE, LINE, SPACE, Cell, Copies, Speech, by_channel, spoken
from casetag.transcripts.patching import MARKS
from casetag.transcripts.patterns import pattern
from casetag.transcripts.times import shown

#: How many cells show what a layer is like.
_SAMPLE = 200
_LABEL = pattern(r"^(?P<name>[^\n:]{1,40}):[ \xa0]", re.MULTILINE)
_NUMBERED = pattern(r"(?:speaker|channel)[ _]?\w{1,3}", re.IGNORECASE)
#: A string that is longer is read in pieces, so that passages can end inside it.
_PIECE = pattern(r".{10000,20000}?[.?!]\s|.{10000,}?\s|.+", re.DOTALL)


def _is_timed(cells: Iterable[Cell]) -> bool:
    return any(cell.end_time is not None for cell in cells)


def _are_words(cells: Iterable[Cell]) -> bool:
    """Whether they are nearly all single words. A recogniser may write `New York` or `$5 million` as one."""
    sample = [" " in cell.text.strip() for cell in islice(cells, _SAMPLE)]
    return 10 * sum(sample) < len(sample)


def _joined(cells: list[Cell]) -> list[Cell]:
    """A layer's speech, with its joints. Whisper's words bring their own spaces, Vosk's need one, and marks do not."""
    are_words, is_timed = _are_words(cells), _is_timed(cells)
    has_spaces = are_words and any(cell.text[:1] == " " or cell.joint == SPACE for cell in cells[:_SAMPLE])
    is_guess = are_words and (any(cell.is_guess for cell in cells) or not any(cell.speaker for cell in cells))
    before = None
    for cell in cells:
        is_mark = before is not None and cell.text != "" and not cell.text.strip(MARKS)
        if cell.joint == LINE:
            is_inside = has_spaces and before and before.item and cell.item and before.item.parent is cell.item.parent
            cell.joint = GLUE if is_mark or is_inside else SPACE if are_words else LINE
        if before and is_mark:
            cell.speaker, cell.channel = before.speaker, before.channel
            cell.start_time, cell.end_time = before.start_time, before.end_time
        elif before and is_timed and cell.end_time is None and cell.start_time is None:
            cell.speaker, cell.start_time, cell.end_time = (
                cell.speaker or before.speaker,
                before.end_time,
                before.end_time,
            )
        cell.is_guess = is_guess
        before = before if cell.text.isspace() else cell
    return spoken(cells)


def _without_labels(cell: Cell, speakers: set[str]) -> Iterator[Cell]:
    """A whole text may name the speaker of each line, as `Agent: good morning` does."""
    done = 0
    for label in _LABEL.finditer(cell.text):
        if label["name"].lower() in speakers or _NUMBERED.fullmatch(label["name"]):
            yield cell.cut(done, label.start())
            done = label.end()
    yield cell.cut(done, len(cell.text)) if done else cell


def _split_repeat(cells: list[Cell]) -> list[list[Cell]]:
    """Google's last result lists every word again, with its speaker. That is a layer of its own."""
    first, last = cells[0], cells[-1]
    if first.cue != last.cue and last.speaker and not first.speaker:
        at = next(at for at, cell in enumerate(cells) if cell.cue == last.cue)
        if (cells[at].text, cells[at].start_time) == (first.text, first.start_time):
            return [cells[:at], cells[at:]]
    return [cells]


def _fullest(layers: Sequence[list[Cell]]) -> list[Cell]:
    """The layer that says most, and of those that say as much, the one with the finest times."""
    sizes = [
        len(text) - text.count(" ") - text.count("\n") for text in ("".join([c.text for c in one]) for one in layers)
    ]
    # What a whole text says beyond its speakers' segments is more likely a label than speech.
    has_turns = any(one[0].speaker and _is_timed(one) and not _are_words(one) for one in layers)
    sizes = [size if not has_turns or _is_timed(one) else 0 for size, one in zip(sizes, layers, strict=True)]
    written = [size for size, one in zip(sizes, layers, strict=True) if not one[0].detail.is_bare]
    most = max(written or sizes)
    fullest = [one for size, one in zip(sizes, layers, strict=True) if size == most]
    return max(fullest, key=lambda one: (_is_timed(one), len(one)))


def _take_from_words(speech: list[Cell], words: list[Cell]) -> None:
    """Give words the speakers and channels of the same words in another layer."""
    first, other = speech[0], words[0]
    if (other.speaker and not first.speaker) or (other.channel and not first.channel):
        twins = {word.start_time: word for word in words}
        for cell in speech:
            if twin := twins.get(cell.start_time):
                cell.speaker, cell.channel = cell.speaker or twin.speaker, cell.channel or twin.channel


def _take_from_segments(speech: list[Cell], segments: list[Cell]) -> None:
    """Give a flat list of words the numbers of the segments that they are in, and their speakers if they have none."""
    starts = [segment.start_time or 0 for segment in segments]
    has_speakers = any(cell.speaker for cell in speech)
    if starts == sorted(starts) and len({cell.channel for cell in segments}) == 1:
        for cell in speech:
            segment = segments[max(bisect_right(starts, (cell.start_time or 0) + 1e-6) - 1, 0)]
            cell.cue = segment.cue
            if not has_speakers and segment.speaker:
                cell.speaker, cell.is_guess = segment.speaker, False


def _take_times(speech: list[Cell], finer: list[Cell]) -> None:
    """Give the words inside each cell the times that a finer layer has for them."""
    these, those = Speech(speech), Speech(finer)
    cuts: dict[Cell, dict[int, tuple[Cell, Cell]]] = {}
    for here, there, size in same_words(these.text, those.text):
        index = bisect_right(these.starts, here) - 1
        # A quote or a currency sign goes with its word, and so does what follows an apostrophe.
        start = max(these.text.rfind(" ", these.starts[index], here) + 1 - these.starts[index], 0)
        found = cuts.setdefault(speech[index], {})
        found[start] = found.get(start, [those.cell_at(there)])[0], those.cell_at(there + size - 1)
    for cell, found in cuts.items():
        text, words = cell.text.strip(), list[Segment]()
        for start, end in pairwise([*found, len(text)]):
            first, last = found[start]
            cue = cell.cue if cell.cue and cell.end_time is not None else first.cue
            times = shown(first.start_time), shown(last.end_time)
            start = start if words else 0
            words.append(
                Segment(start, start + len(text[start:end].rstrip()), cue, cell.speaker or first.speaker, *times)
            )
        cell.words = words


def _name_channels(channels: dict[str | None, list[Cell]]) -> None:
    """A channel is a speaker. A recogniser that tells speakers apart counts from the same number on each."""
    speakers = [{cell.speaker for cell in cells} for cells in channels.values()]
    are_distinct = sum(map(len, speakers)) == len(set().union(*speakers))
    for (channel, cells), own in zip(channels.items(), speakers, strict=True):
        for cell in cells:
            if not (are_distinct and cell.speaker):
                cell.speaker = f"{channel}.{cell.speaker}" if cell.speaker and len(own) > 1 else channel


def _bounded(cell: Cell) -> list[Cell]:
    if len(cell.text) < 20_000:
        return [cell]
    return [
        cell.cut(*piece.span(), joint=SPACE if piece.start() else cell.joint) for piece in _PIECE.finditer(cell.text)
    ]


def _layers(found: Iterable[list[Cell]]) -> list[list[Cell]]:
    """The speech of each layer that has any."""
    found = [cells for cells in found if cells]
    speakers = {name.lower() for name in {cell.speaker for cells in found for cell in cells} if name}
    layers = list[list[Cell]]()
    for cells in found:
        if speakers and not _is_timed(cells):
            cells = [piece for cell in cells for piece in _without_labels(cell, speakers)]
        layers += [cells] if _is_echo(cells) else filter(None, map(_joined, _split_repeat(cells)))
    return layers


def _is_echo(cells: list[Cell]) -> bool:
    return bool(cells[0].detail.echoes and not cells[0].detail.parallel)


def are_timed_words(cells: Sequence[Cell]) -> bool:
    return _is_timed(cells) and _are_words(cells)


def _take_from_others(speech: list[Cell], others: Sequence[list[Cell]]) -> None:
    """Give the speech whatever finer times, speakers and cue numbers the other layers have."""
    timed = [layer for layer in others if _is_timed(layer) or _is_echo(layer)]
    if are_timed_words(speech):
        for layer in filter(_are_words, timed):
            _take_from_words(speech, layer)
        segments = next((layer for layer in timed if not _are_words(layer)), None)
        if segments and speech[0].item and not speech[0].item.parent:
            _take_from_segments(speech, segments)
    elif finer := [one for one in timed if not _is_echo(one) and len(one) > len(speech) * _is_timed(speech)]:
        finest = max(finer, key=len)
        channels = by_channel(finest)
        for channel, cells in by_channel(speech).items():
            _take_times(cells, channels.get(channel, finest) if channel else finest)


def _copies(speech: list[Cell], layers: Iterable[list[Cell]]) -> list[Copies]:
    """A layer that names channels is matched channel by channel, since it may list them in another order."""
    channels, copies, whole = by_channel(speech), list[Copies](), list[list[Cell]]()
    for layer in layers:
        if _is_echo(layer):
            copies.append(_echoed(speech, layer))
        elif len(channels) > 1 and (own := by_channel(layer)).keys() <= channels.keys():
            copies += (Copies(channels[channel], [cells]) for channel, cells in own.items())
        else:
            whole.append(layer)
    return [*copies, Copies(speech, whole)] if whole else copies


def speech_and_copies(found: Iterable[list[Cell]]) -> tuple[list[Cell], list[Copies]]:
    """From the cells of each layer, whose `detail` is their `Layer`: the speech to read, and the copies of it."""
    layers = _layers(found)
    if not (written := [layer for layer in layers if not layer[0].detail.echoes]):
        return [], []
    fullest = _fullest(written)
    others = [layer for layer in layers if layer is not fullest]
    speech = fullest if _are_words(fullest) else spoken(piece for cell in fullest for piece in _bounded(cell))
    _take_from_others(speech, others)
    if len(channels := by_channel(speech)) > 1:
        _name_channels(channels)
    return speech, _copies(speech, others)


def copies_of(speech: list[Cell], found: Iterable[list[Cell]]) -> list[Copies]:
    """Further layers, as copies of the speech that `speech_and_copies` gave."""
    return _copies(speech, _layers(found))


def _echoed(speech: list[Cell], cells: list[Cell]) -> Copies:
    """Give each item that has no text that of the word which starts at the same time, so that it shares its fate."""
    words = {cell.start_time: cell for cell in reversed(speech)}
    pairs = [(words.pop(echo.start_time), echo) for echo in cells if echo.start_time in words]
    for word, echo in pairs:
        echo.text, echo.joint, echo.runs = word.text, word.joint, None
    return Copies([word for word, _ in pairs], [[echo for _, echo in pairs]])
