"""`casetag truecase`, `punctuate` and `polish`, each of which does what the one before it does, and more."""

from pathlib import Path
from typing import Annotated, Any

import typer

from casetag.cli import options
from casetag.errors import SettingsError, check_choice
from casetag.transcripts.cues import CueLimits

To = Annotated[
    str | None, typer.Option(metavar="FORMAT", help="Write it anew, as srt, vtt, json or text; --out's ending can say.")
]
Readable = Annotated[bool, typer.Option("--readable", help="The same as --to text: the speech in paragraphs.")]
LineLength = Annotated[int, typer.Option(metavar="N", help="The most characters in a line of a new cue.")]
CueLines = Annotated[int, typer.Option(metavar="N", help="The most lines in a new cue.")]
CueSeconds = Annotated[float, typer.Option(metavar="N", help="The longest that a new cue lasts.")]
Live = Annotated[
    bool, typer.Option("--live", help="Answer words, or Vosk's or sherpa-onnx's results, as they are heard.")
]


def truecase(
    file: options.InputFile = "-",
    model: options.Model = "en-truecase",
    words: options.Words = None,
    field: options.Fields = None,
    out: options.Out = None,
    to: To = None,
    readable: Readable = False,
    line_length: LineLength = CueLimits.line_length,
    cue_lines: CueLines = CueLimits.lines,
    cue_seconds: CueSeconds = CueLimits.seconds,
    jobs: options.Jobs = 1,
    keep_capitals: options.KeepCapitals = True,
    lines: options.Lines = False,
    paragraphs: options.Paragraphs = False,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Restore the capitals of text, a transcript or a corpus."""
    # Guessing whether a line is wrapped would keep its answer waiting for the next ones.
    lines = lines or not paragraphs
    _rewrite(**locals())


def punctuate(
    file: options.InputFile = "-",
    model: options.Model = "en",
    words: options.Words = None,
    field: options.Fields = None,
    out: options.Out = None,
    to: To = None,
    readable: Readable = False,
    line_length: LineLength = CueLimits.line_length,
    cue_lines: CueLines = CueLimits.lines,
    cue_seconds: CueSeconds = CueLimits.seconds,
    live: Live = False,
    jobs: options.Jobs = 1,
    keep_capitals: options.KeepCapitals = True,
    lines: options.Lines = False,
    paragraphs: options.Paragraphs = False,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Add the missing marks and capitals to text or a transcript."""
    _rewrite(**locals(), punctuate=True)


def polish(
    file: options.InputFile = "-",
    model: options.Model = "en",
    words: options.Words = None,
    keep_fillers: Annotated[bool, typer.Option("--keep-fillers", help="Keep um, uh and stuttered words.")] = False,
    keep_number_words: Annotated[
        bool, typer.Option("--keep-number-words", help="Leave numbers, dates and addresses as they were said.")
    ] = False,
    field: options.Fields = None,
    out: options.Out = None,
    to: To = None,
    readable: Readable = False,
    line_length: LineLength = CueLimits.line_length,
    cue_lines: CueLines = CueLimits.lines,
    cue_seconds: CueSeconds = CueLimits.seconds,
    live: Live = False,
    jobs: options.Jobs = 1,
    keep_capitals: options.KeepCapitals = True,
    lines: options.Lines = False,
    paragraphs: options.Paragraphs = False,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Finish a transcript: marks, capitals, digits, no fillers."""
    _rewrite(**locals(), punctuate=True, polish=True)


def _rewrite(
    *,
    file: str,
    model: str,
    words: Path | None,
    field: list[str] | None,
    out: str | None,
    to: str | None,
    readable: bool,
    line_length: int,
    cue_lines: int,
    cue_seconds: float,
    jobs: int,
    lines: bool,
    paragraphs: bool,
    input_format: str | None,
    encoding: str | None,
    live: bool = False,
    **asked: Any,
) -> None:
    """`asked` is what the pipeline is to do."""
    from casetag.api.converting import TARGETS
    from casetag.cli.inputs import Reading
    from casetag.cli.output import run
    from casetag.cli.rewriting import Rewriting
    from casetag.cli.work import load_tagger
    from casetag.text.line_ends import chosen

    if readable and to not in (None, "text"):
        raise SettingsError(f"--readable means --to text, so it does not go with --to {to}")
    if to := "text" if readable else to:
        check_choice("output format", to, TARGETS)
    reading = Reading(input_format, field or (), encoding, chosen(lines=lines, paragraphs=paragraphs))
    limits, tagger = CueLimits(line_length, cue_lines, cue_seconds), load_tagger(model, words, encoding)
    work = Rewriting(tagger=tagger, reading=reading, options={"tags": False, **asked}, to=to, limits=limits)
    if live:
        from casetag.cli.live import run_live

        run_live(work, file, out, jobs)
    else:
        run(work, file, out, jobs, model, words)
