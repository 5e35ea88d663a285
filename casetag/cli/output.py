"""Where answers go: standard output, the file that `--out` names, or a file for each input of a folder."""

import logging
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from casetag.cli.guard import STANDARD_OUTPUT, guard, output_file
from casetag.cli.jobs import each, open_writer
from casetag.cli.stream import Stream
from casetag.cli.work import Work
from casetag.corpora.lines import STANDARD_INPUT, encoding_of, iter_lines
from casetag.corpora.reading import data_files
from casetag.errors import CasetagError, InputError, SettingsError
from casetag.files import guarded
from casetag.folders import files_in
from casetag.grids import escape_controls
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
        with guarded([target], file):
            _write_file(str(file), target, 1, work)
    except (CasetagError, PermissionError) as error:
        message = str(error) if str(file) in str(error) else f"{file}: {error}"
        return (
            f"{message}. Run this file alone, since --encoding would apply to them all"
            if "--encoding" in message
            else message
        )
    return None


def _write_folder(work: Work, folder: Path, files: list[Path], targets: list[Path], jobs: int) -> int:
    from tqdm import tqdm

    failed = 0
    with closing(each(work, jobs, [partial(_try_file, *pair) for pair in zip(files, targets, strict=True)])) as results:
        for error in tqdm(results, total=len(files), unit="file", disable=None):
            if error:
                failed += 1
                tqdm.write(f"casetag: {escape_controls(error)}", sys.stderr)
    return failed


def run(work: Work, file: str, out: str | None, jobs: int, *reads: str | Path | None) -> None:
    """Answer a file, standard input, a named corpus or a folder. `reads` are the model and the word list."""
    is_folder = file != STANDARD_INPUT and Path(file).is_dir()
    if out and is_folder:
        if Path(out).exists() and not Path(out).is_dir():
            raise SettingsError(f"{file} is a folder, so --out must be one too, and {out} is a file")
        files = files_in(Path(file), out=Path(out))
        if not files:
            raise InputError("the folder holds no file to read", file)
        targets = [Path(out, f"{one.relative_to(file)}{work.suffix()}") for one in files]
        guard([out, *targets], file, *reads)
        if failed := _write_folder(work, Path(file), files, targets, jobs):
            raise CasetagError(f"{failed} of {len(files)} files could not be read; the others are in {out}")
        logger.info("Wrote %d %s to %s.", len(files), "file" if len(files) == 1 else "files", out)
    elif out:
        target = output_file(out, file, work.suffix())
        guard([target], file, *reads)
        _write_file(file, target, jobs, work)
    else:
        guard([STANDARD_OUTPUT], file, *reads)
        for first in map(Path, data_files(file)[:1]) if is_folder and work.input_format is None else ():
            lines = iter_lines(first, encoding=work.encoding, keep_ends=True)
            if work.punctuates or recognise(Source(str(first), lines, work.field)):
                raise SettingsError(f"{file} is a folder of transcripts; name a folder for the answers with --out")
        with open_writer(work, jobs, sys.stdout) as writer:
            Stream(work, file, writer, jobs).answer()
