"""`casetag truecase`: restore capitals, and change nothing else."""

from casetag.cli import options
from casetag.cli.work import Restoring, load_tagger


def truecase(
    file: options.InputFile = "-",
    model: options.Model = "en-truecase",
    words: options.Words = None,
    field: options.Field = None,
    readable: options.Readable = False,
    out: options.Out = None,
    jobs: options.Jobs = 1,
    keep_capitals: options.KeepCapitals = True,
    paragraphs: options.Paragraphs = False,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Restore the capitals of text, a transcript or a corpus."""
    from casetag.cli.output import run

    tagger = load_tagger(model, words, encoding)
    tagger.truecasing_output()
    reading = {"input_format": input_format, "field": field, "encoding": encoding}
    work = Restoring(tagger=tagger, readable=readable, keep_capitals=keep_capitals, paragraphs=paragraphs, **reading)
    run(work, file, out, jobs, model, words)
