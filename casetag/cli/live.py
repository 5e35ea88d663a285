"""`--live`: text that is finished as it is heard."""

import codecs
import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

import typer

from casetag.api.restoring import OPENING_SPEECH, check_language
from casetag.cli.guard import STANDARD_OUTPUT, guard
from casetag.cli.rewriting import Rewriting
from casetag.errors import InputError, SettingsError
from casetag.grids import escape_controls
from casetag.lines import BYTE_ORDER_MARK, STANDARD_INPUT, source_name
from casetag.pipeline.live import Live, Update
from casetag.pipeline.pipeline import Pipeline
from casetag.text.passages import Passage
from casetag.transcripts.heard import Heard, read_heard
from casetag.transcripts.parts import TextPart

_CHUNK_BYTES = 4096


def run_live(work: Rewriting, file: str, out: str | None, jobs: int) -> None:
    """Write settled text at once. A terminal shows the tentative text too, and `--to json` gives a program both."""
    reading = work.reading
    if out or jobs > 1 or reading.fields or work.to in ("srt", "vtt") or reading.format not in (None, "text", "json"):
        raise SettingsError("--live writes text, or with --to json its updates, and takes no --out, --jobs or --field")
    guard([STANDARD_OUTPUT], file)
    live = work.tagger.live(
        **{name: value for name, value in work.options.items() if name not in ("tags", "punctuate")}
    )
    show: Callable[[Update], None] = _json if work.to == "json" else _Screen().show if sys.stdout.isatty() else _text
    heard = read_heard(_chunks(file, reading.encoding), source_name(file), is_text=reading.format == "text")
    # A recogniser may give each word a line of its own, so it takes a blank line to end the speech, or `--lines`.
    enough = 1 if reading.line_ends == "lines" else 2
    is_new_line = True
    for settled, tentative in _updates(
        live, _in_language(heard, work.pipeline, source_name(file)), enough, previews=show is not _text
    ):
        # Each piece comes with the space that it would need after the one before it.
        settled = settled.lstrip(" ") if is_new_line else settled
        is_new_line = settled.endswith("\n") if settled else is_new_line
        show(Update(settled, tentative.lstrip() if is_new_line else tentative))


def _in_language(stream: Iterator[Heard], pipeline: Pipeline, name: str) -> Iterator[Heard]:
    """The stream, which is refused as soon as its opening words show that they are in another language."""
    opening = ""
    for heard in stream:
        if heard.is_final and heard.words and len(opening) < OPENING_SPEECH:
            opening += f"{heard.words} "
            check_language(pipeline, [TextPart(Passage(opening))], name=name)
        yield heard


def _updates(live: Live, stream: Iterator[Heard], line_ends: int, *, previews: bool) -> Iterator[Update]:
    """Each change to the text. At so many line ends in a row, and however the stream ends, a line is finished."""
    last, guess, is_open, error = Update("", ""), None, False, None

    def finished() -> Update:
        return Update(live.flush().settled + "\n", "")

    try:
        for heard in stream:
            if not heard.is_final:
                if previews and heard != guess:
                    guess, update = heard, Update("", live.preview(heard.words, heard.times))
                    yield from [last := update] if update.tentative != last.tentative else []
                continue
            if heard.words or guess:
                guess, is_open = None, is_open or bool(heard.words)
                yield (last := live.feed(heard.words, heard.times))
            if is_open and heard.line_ends >= line_ends:
                is_open = False
                yield (last := finished())
    except (InputError, KeyboardInterrupt) as ending:
        # Ctrl-C is how a recording usually ends, and its last words are wanted too.
        error = ending
    if is_open:
        yield finished()
    if error:
        raise error


def _chunks(file: str, encoding: str | None) -> Iterator[str]:
    """Text as it arrives, with no wait for a line end."""
    with nullcontext(sys.stdin.buffer) if file == STANDARD_INPUT else Path(file).open("rb") as stream:
        try:
            chunks = iter(lambda: stream.read1(_CHUNK_BYTES), b"")  # type: ignore[union-attr]
            yield from (text.replace(BYTE_ORDER_MARK, "") for text in codecs.iterdecode(chunks, encoding or "utf-8"))
        except LookupError:
            raise SettingsError(f"unknown encoding {encoding!r}; try utf-8, cp1252, latin-1 or utf-16-le") from None
        except UnicodeError:
            cause = f"the text is not valid {encoding or 'UTF-8'}. Name its encoding with --encoding"
            raise InputError(cause, source_name(file)) from None


def _text(update: Update) -> None:
    print(end=escape_controls(update.settled, keep_lines=True), flush=True)


def _json(update: Update) -> None:
    print(json.dumps(update._asdict()), flush=True)


class _Screen:
    """Redraws a terminal's last line: its settled words, and after them as many tentative ones as fit, dimmed."""

    def __init__(self) -> None:
        self._line = ""

    def show(self, update: Update) -> None:
        width = shutil.get_terminal_size().columns - 1
        paragraphs = escape_controls(self._line + update.settled, keep_lines=True).split("\n")
        # A third of the line is kept free for the tentative words.
        wrapped = (textwrap.wrap(one, max(width * 2 // 3, 1), break_on_hyphens=False) or [""] for one in paragraphs)
        *full, self._line = chain.from_iterable(wrapped)
        tentative, room = escape_controls(update.tentative), max(width - len(self._line), 3)
        tentative = tentative if len(tentative) <= room else " …" + tentative[2 - room :]
        done = "".join(f"{line}\n" for line in full)
        print(end=f"\r\x1b[K{done}{self._line}{typer.style(tentative, dim=True)}", flush=True)
