"""Where answers go: standard output, the file that `--out` names, or a file for each input of a folder."""

import logging
import shutil
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from casetag.api.endings import DOCUMENTS
from casetag.cli.guard import STANDARD_OUTPUT, guard, output_file
from casetag.cli.jobs import each
from casetag.cli.work import Work
from casetag.errors import CasetagError, InputError, LanguageError, SettingsError
from casetag.files import atomic_file, guarded
from casetag.folders import files_in
from casetag.grids import escape_controls
from casetag.lines import STANDARD_INPUT, encoding_of
from casetag.transcripts.fields import FieldError
from casetag.transcripts.reading import TEXT, kind_of_name
from casetag.transcripts.saving import text_file

logger = logging.getLogger(__name__)


def run(work: Work, file: str, out: str | None, jobs: int, *reads: str | Path | None) -> None:
    """Answer a file, standard input, a named corpus or a folder. `reads` are the model and the word list."""
    work.pipeline  # noqa: B018 (a model that cannot do the work is refused before any input is awaited)
    out = None if out == "-" else out
    is_folder = file != STANDARD_INPUT and Path(file).is_dir()
    if out and is_folder:
        _write_folder(work, Path(file), out, jobs, reads)
    elif out:
        target = output_file(out, file, work.output_name(Path(file).name))
        guard([target], file, *reads)
        _write_file(work, file, target, jobs)
    else:
        guard([STANDARD_OUTPUT], file, *reads)
        if is_folder and not _holds_corpus(work, Path(file)):
            raise SettingsError(f"{file} is a folder of transcripts; name a folder for the answers with --out")
        given = work.open(file)
        work.suited_to(given, None).write(given, sys.stdout, jobs)


def _holds_corpus(work: Work, folder: Path) -> bool:
    """Whether a folder can be answered as one corpus. Plain text may be one, of tokenised sentences."""
    if work.reading.format or work.reading.fields or not work.takes_corpus:
        return work.takes_corpus and work.reading.names_corpus
    try:
        firsts = [work.open(str(file)) for file in files_in(folder, quietly=True)[:1]]
    except FieldError:
        return False
    return all(first.is_corpus or first.format == TEXT for first in firsts)


def _write_file(work: Work, file: str, target: Path, jobs: int) -> None:
    given = work.open(file)
    work = work.suited_to(given, target)
    comes_back = not work.suffix and file != STANDARD_INPUT and Path(file).is_file()
    with text_file(target, encoding_of(file, work.reading.encoding) if comes_back else "utf-8") as out:
        work.write(given, out, jobs)


def _try_file(file: Path, target: Path, work: Work) -> Exception | None:
    """What was wrong with a file, if anything. A bad input does not stop the others, and a full disk does."""
    with guarded([target], file):
        try:
            _write_file(work, str(file), target, 1)
        except LanguageError as error:
            if not work.suffix:
                with atomic_file(target) as draft:
                    shutil.copyfile(file, draft)
            return error
        except (CasetagError, PermissionError) as error:
            return error
    return None


def _write_folder(work: Work, folder: Path, out: str, jobs: int, reads: Iterable[str | Path | None]) -> None:
    if Path(out).exists() and not Path(out).is_dir():
        raise SettingsError(f"{folder} is a folder, so --out must be one too, and {out} is a file")
    if not (Path(out).exists() or out.endswith("/")) and (kind_of_name(out) or out.endswith((".txt", *DOCUMENTS))):
        advice = "for one table of its entities, run casetag mentions"
        raise SettingsError(f"{folder} is a folder, so --out must be one too, and {out} names a file; {advice}")
    if not (files := files_in(folder, out=Path(out))):
        raise InputError("the folder holds no file to read", folder)
    places = [Path(out, file.relative_to(folder)) for file in files]
    targets = [place.with_name(work.output_name(place.name)) for place in places]
    # talk.json and talk.ctm cannot both become talk.srt.
    counts = Counter(targets)
    targets = [
        Path(f"{place}{work.suffix}") if counts[one] > 1 else one for place, one in zip(places, targets, strict=True)
    ]
    guard([out, *targets], folder, *reads)
    tasks = [partial(_try_file, *pair) for pair in zip(files, targets, strict=True)]
    with closing(each(work, jobs, tasks)) as errors:
        tally = Tally.of(zip(files, errors, strict=True), len(files))
    tally.report("passed over" if work.suffix else "copied unchanged", f"the others are in {out}")
    written = len(files) - tally.foreign * bool(work.suffix)
    logger.info("Wrote %d %s to %s.", written, "file" if written == 1 else "files", out)


class Tally:
    """What became of many files."""

    def __init__(self, total: int) -> None:
        self.total, self.failed, self.foreign = total, 0, 0

    @classmethod
    def of(cls, outcomes: Iterable[tuple[object, Exception | None]], total: int) -> "Tally":
        """Go through each file with its error, if it has one. A terminal shows a progress bar."""
        from tqdm import tqdm

        tally = cls(total)
        for file, error in tqdm(outcomes, total=total, unit="file", disable=None):
            if error is None:
                continue
            message = f"{file}: {error.strerror}" if isinstance(error, OSError) else str(error)
            message = message if str(file) in message else f"{file}: {message}"
            if isinstance(error, LanguageError):
                tally.foreign += 1
            else:
                tally.failed += 1
            if "--encoding" in message:
                message += ". Run this file alone, since --encoding would apply to them all"
            tqdm.write(f"casetag: {escape_controls(message)}", sys.stderr)
        return tally

    def report(self, fate: str, rest: str) -> None:
        """Count the files in other languages, whose `fate` is given, and raise an error if any could not be read."""
        if count := self.foreign:
            verb = "is in another language, and was" if count == 1 else "are in other languages, and were"
            logger.warning("%d of %d files %s %s", count, self.total, verb, fate)
        if self.failed:
            raise CasetagError(f"{self.failed} of {self.total} files could not be read; {rest}")
