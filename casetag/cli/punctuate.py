"""`casetag punctuate`: add the missing marks and capitals."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from casetag.cli import options
from casetag.cli.work import Restoring, load_tagger
from casetag.errors import SettingsError

if TYPE_CHECKING:
    from casetag.corpora.lines import Line
    from casetag.text.sentence import Sentence


class Punctuating(Restoring):
    """Its raw texts are whole passages."""

    punctuates = True

    def texts(self, batch: "list[Line]") -> Iterable[str]:
        return self.tagger.punctuate_passages([[*(text for _, text in batch), ""]], keep_capitals=self.keep_capitals)

    def sentences(self, batch: "list[tuple[int, Sentence]]", format: str) -> Iterable[str]:
        raise SettingsError("punctuate takes text and transcripts, and this is read as a corpus; pass --input text")


def punctuate(
    file: options.InputFile = "-",
    model: options.Model = "en",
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
    """Add the missing marks and capitals to text or a transcript."""
    from casetag.cli.output import run

    tagger = load_tagger(model, words, encoding)
    tagger.punctuate("")  # A model that cannot is refused before any input is awaited.
    reading = {"input_format": input_format, "field": field, "encoding": encoding}
    work = Punctuating(tagger=tagger, readable=readable, keep_capitals=keep_capitals, paragraphs=paragraphs, **reading)
    run(work, file, out, jobs, model, words)
