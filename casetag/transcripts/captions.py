"""What subtitles of every format share: labels and dashes, notes, word pieces, and lines that are shown again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

from casetag.languages import Language
from casetag.transcripts.cells import BREAK, GLUE, LINE, SPACE, Cell, Copies, Item, Record, Speech, outwards, spoken
from casetag.transcripts.patterns import pattern
from casetag.transcripts.speakers import label_at

_NOTE = pattern(r"\[(?!speaker)[^\[\]]*\](?!:)", re.IGNORECASE)
_SOUND = pattern(r"\((?:[^a-z()]*+| ?[^\s()]++(?: [^\s()]++){0,3} ?)\)")
#: Captioners' signs of a new speaker.
_TURN = pattern(r"(?:>{2,}|[-–—](?![-\d]))\s*")
#: A rolling caption repeats at most this many lines, of a cue that ended at most this many seconds before.
_ROLLED_LINES, _ROLLED_GAP = 4, 0.5


@dataclass(slots=True, eq=False)
class CueLine(Item):
    """A line of a cue, without its line end. `lead` is the dash or label before its speech, once that is found."""

    cells: list[Cell] = field(default_factory=list)
    lead: str = ""


@dataclass(slots=True, eq=False)
class Cue(Item):
    """A cue. `highlight` is the span of the source that it underlines."""

    number: int = 0
    lines: list[CueLine] = field(default_factory=list)
    highlight: tuple[int, int] | None = None

    def add_line(self, start: int, end: int) -> CueLine:
        self.lines.append(CueLine(start, end, self))
        return self.lines[-1]

    def cell(self, text: str, at: int, speaker: str | None = None) -> Cell:
        """Add a cell to the last line. It has the cue's times."""
        line = self.lines[-1]
        joint = GLUE if line.cells else LINE
        line.cells.append(Cell(text, at, line, self.number, speaker, self.start_time, self.end_time, joint))
        return line.cells[-1]


def _keep(cell: Cell) -> None:
    """A note stays, with its line and its cue."""
    for item in outwards(cell.item):
        item.is_kept = True


def _without_notes(cells: Iterable[Cell]) -> Iterator[Cell]:
    for cell in cells:
        done = 0
        for note in _NOTE.finditer(cell.text) if "[" in cell.text else ():
            yield cell.cut(done, note.start(), joint=SPACE if done else cell.joint)
            done = note.end()
        if done:
            _keep(cell)
        yield cell.cut(done, len(cell.text), joint=SPACE) if done else cell


def _from(speech: Speech, offset: int) -> list[Cell]:
    """The cells that hold the text from an offset on."""
    if offset >= len(speech.text):
        return []
    (cell, first, _), *others = speech.spans(offset, len(speech.text))
    return [cell.cut(first, len(cell.text), joint=LINE), *(other for other, _, _ in others)]


def _mend_pieces(cues: Sequence[Cue]) -> None:
    """Where each word opens with a space, as whisper.cpp writes them, a cue without one goes on with a word."""
    firsts = [cell for cue in cues for line in cue.lines[:1] for cell in line.cells[:1] if cell.text.strip()]
    spaced = sum(cell.text[0] == " " for cell in firsts)
    are_single = all(" " not in cell.text.strip() for cell in firsts)
    if spaced >= max(2 - are_single, len(firsts) * (0.3 if are_single else 0.6)):
        for cell in firsts[1:]:
            if cell.text[0] == " ":
                cell.joint = SPACE if are_single else LINE
            elif are_single or cell.text[0].islower():
                cell.joint = GLUE


def _find_speech(cues: Iterable[Cue], language: Language) -> None:
    """Leave only the speech in each line's cells. A label's speaker goes on until there is a sign of another."""
    speaker, is_turn = None, False
    for line in (line for cue in cues for line in cue.lines):
        cells = spoken(_without_notes(line.cells))
        speech, start = Speech(cells), 0
        if any(cell.speaker for cell in cells):
            speaker = None
        if cells and cells[0].joint != GLUE:
            turn = _TURN.match(speech.text)
            label = label_at(speech.text, turn.end() if turn else 0, language)
            start = label.end if label else turn.end() if turn else 0
            if start:
                speaker, is_turn, line.lead = label and label.name, not label, speech.text[:start]
                cells = _from(speech, start)
        if _SOUND.fullmatch(speech.text, start):
            for cell in cells:
                _keep(cell)
            cells = []
        for cell in cells:
            cell.speaker = cell.speaker or speaker
        if cells and is_turn:
            cells[0].joint, is_turn = BREAK, False
        line.cells = cells


def _lines(cue: Cue) -> list[list[Cell]]:
    return [line.cells for line in cue.lines if line.cells]


def _letters(cells: Iterable[Cell]) -> str:
    return "".join("".join(cell.text for cell in cells).split())


def _underlined(cue: Cue) -> Iterator[Cell]:
    start, end = cue.highlight or (0, 0)
    for cell in chain(*_lines(cue)):
        for run in cell.written(0, len(cell.text)):
            if start <= run.start and run.end <= end and cell.text[run.first : run.last].strip():
                before = cell.text[: run.first]
                joint = cell.joint if not before.strip() else SPACE if before[-1].isspace() else GLUE
                yield cell.cut(run.first, run.last, item=cue, joint=joint)


def _highlighted(cues: Sequence[Cue]) -> tuple[list[Cell], list[Copies]] | None:
    """Whisper's `--highlight_words` shows a subtitle once for each word. Each word is read where it is underlined."""
    groups: list[tuple[list[Cell], list[Cue]]] = []
    is_open = False
    for cue in cues:
        if not is_open:
            groups.append(([], []))
        words, shown = groups[-1]
        words += _underlined(cue)
        shown.append(cue)
        said, whole = _letters(words), _letters(chain(*_lines(cue)))
        if not whole.startswith(said) or (not words and len(shown) > 1):
            return None
        is_open = said != whole
    if is_open:
        return None
    for _, shown in groups:
        for before, cue in pairwise(shown):
            # The cue that fills a pause between two words goes when the second does.
            cue.start = cue.start if before.highlight else before.start
        for cell in (cell for cue in shown for cell in chain(*_lines(cue))):
            cell.item = None
    copies = [Copies(words, [list(chain(*_lines(cue))) for cue in shown]) for words, shown in groups]
    return [word for words, _ in groups for word in words], copies


def _repeats(before: Cue, cue: Cue) -> int:
    """How many of a cue's first lines are the last lines of the cue before."""
    if (cue.start_time or 0) > (before.end_time or 0) + _ROLLED_GAP:
        return 0
    said, says = list(map(_letters, _lines(before)[-_ROLLED_LINES:])), list(map(_letters, _lines(cue)[:_ROLLED_LINES]))
    return next((count for count in range(len(said), 0, -1) if said[-count:] == says[:count]), 0)


def _rolled(cues: Sequence[Cue]) -> tuple[list[Cell], list[Copies]] | None:
    """In rolling captions a line is shown in several cues. It is read once, and the repeats are copies of it."""
    repeats = [0, *map(_repeats, cues, cues[1:])]
    # Where few cues repeat the one before, or none adds to it, someone has said the same thing twice.
    adds = any(count and (count < len(_lines(cue)) or cue.highlight) for cue, count in zip(cues, repeats, strict=False))
    if not adds or 4 * sum(map(bool, repeats)) <= len(cues):
        return None
    speech, copies, shown = list[Cell](), list[Copies](), list[list[Cell]]()
    for cue, count in zip(cues, repeats, strict=False):
        originals, lines = shown[-count:] if count else [], _lines(cue)
        copies += (Copies(original, [line]) for original, line in zip(originals, lines, strict=False))
        speech += chain(*lines[count:])
        shown, cue.times_at = originals + lines[count:], None  # Its times are those of the scrolling.
    return speech, copies


def caption_record(source: str, line: int, cues: Sequence[Cue], language: Language) -> Record:
    """The record of a whole file of cues, whose cells still hold their labels and notes."""
    _mend_pieces(cues)
    _find_speech(cues, language)
    cues = [cue for cue in cues if any(line.cells for line in cue.lines)]
    is_highlighted = 3 * sum(cue.highlight is not None for cue in cues) > len(cues)
    found = (_highlighted(cues) if is_highlighted else None) or _rolled(cues)
    return Record(source, line, *(found or ([cell for cue in cues for cell in chain(*_lines(cue))], [])))
