"""Where answers go: standard output, the file that `--out` names, or a file for each input of a folder."""

import logging
import sys
from functools import partial
from pathlib import Path

from casetag.cli.jobs import each, open_writer
from casetag.cli.stream import Stream
from casetag.cli.work import Work
from casetag.corpora.lines import STANDARD_INPUT, encoding_of, iter_lines
from casetag.corpora.reading import data_files
from casetag.errors import CasetagError, InputError, SettingsError
from casetag.files import check_not_input
from casetag.transcripts.reading import recognise
from casetag.transcripts.saving import text_file
from casetag.transcripts.speech import Source

logger = logging.getLogger(__name__)


def _write_file(file: str, target: Path, jobs: int, work: Work) -> None:
    comes_back = not work.suffix() and file != STANDARD_INPUT and Path(file).is_file()
    encoding = encoding_of(file, work.encoding) if comes_back else "utf-8"
    with text_file(target, encoding) as out, open_writer(work, jobs, out) as writer:
        Stream(work, file, writer, jobs).answer()


def _try_file(file: Path, target: Path, work: Work) -> str | None:
    """What was wrong with a file, if anything. A bad input does not stop the others, and a full disk does."""
    try:
        _write_file(str(file), target, 1, work)
    except (CasetagError, PermissionError) as error:
        return str(error) if str(file) in str(error) else f"{file}: {error}"
    return None


def _inputs(folder: Path) -> list[Path]:
    """A folder's files, without the recordings that often lie beside their transcripts."""
    from mimetypes import guess_type

    files = map(Path, data_files(folder))
    return [file for file in files if not (guess_type(file)[0] or "").startswith(("audio/", "video/", "image/"))]


def _write_folder(work: Work, folder: Path, out: Path, jobs: int) -> None:
    from tqdm import tqdm

    if out.exists() and not out.is_dir():
        raise SettingsError(f"{folder} is a folder, so --out must be one too, and {out} is a file")
    is_inside = out.resolve().is_relative_to(folder.resolve())
    files = [file for file in _inputs(folder) if not (is_inside and file.resolve().is_relative_to(out.resolve()))]
    if not files:
        raise InputError("the folder holds no file to read", folder)
    targets = [out / f"{file.relative_to(folder)}{work.suffix()}" for file in files]
    inputs = {file.resolve(): file for file in files}
    for target in targets:
        check_not_input(target, inputs.get(target.resolve()))
    failed = 0
    results = each(work, jobs, [partial(_try_file, *pair) for pair in zip(files, targets, strict=True)])
    for error in tqdm(results, total=len(files), unit="file", disable=None):
        if error:
            failed += 1
            tqdm.write(f"casetag: {error}", sys.stderr)
    if failed:
        raise CasetagError(f"{failed} of {len(files)} files could not be read; the others are in {out}")
    logger.info("Wrote %d %s to %s.", len(files), "file" if len(files) == 1 else "files", out)


def run(work: Work, file: str, out: Path | None, jobs: int, words: Path | None) -> None:
    """Answer a file, standard input, a named corpus or a folder. `words` is the word list, which is an input too."""
    is_folder = file != STANDARD_INPUT and Path(file).is_dir()
    if out and out.is_dir() and not is_folder and file != STANDARD_INPUT:
        out /= Path(file).name + work.suffix()
    check_not_input(out, "/dev/stdin" if file == STANDARD_INPUT else file, words)
    if out and is_folder:
        _write_folder(work, Path(file), out, jobs)
    elif out:
        _write_file(file, out, jobs, work)
    else:
        for first in _inputs(Path(file))[:1] if is_folder and work.input_format is None else ():
            lines = iter_lines(first, encoding=work.encoding, keep_ends=True)
            if work.punctuates or recognise(Source(str(first), lines, work.field)):
                raise SettingsError(f"{file} is a folder of transcripts; name a folder for the answers with --out")
        with open_writer(work, jobs, sys.stdout) as writer:
            Stream(work, file, writer, jobs).answer()
