"""Where casetag keeps files, and writes that either finish or change nothing."""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from casetag.errors import CasetagError, InputError
from casetag.process import is_switched_on

PathLike = str | os.PathLike[str]

#: What a draft's hidden folder holds. The first is made only once the second is locked.
_DRAFT, _LOCK = "casetag-draft", "lock"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NEARLY_FULL = 1 << 16


def cache_folder(*parts: str) -> Path:
    """A folder under `CASETAG_CACHE`, which defaults to `~/.cache/casetag`. It may not exist yet."""
    from platformdirs.unix import Unix  # On every system, because that is where users' caches already are.

    return Path(os.environ.get("CASETAG_CACHE") or Unix("casetag").user_cache_dir).expanduser().joinpath(*parts)


def is_offline() -> bool:
    """Whether `CASETAG_OFFLINE` forbids downloads."""
    return is_switched_on("CASETAG_OFFLINE")


def check_not_input(output: PathLike | None, *inputs: PathLike | None) -> None:
    """Raise an `InputError` if `output` is one of the input files or folders, by any name or link.

    `None` and names that are no path, such as a zoo model's or a named corpus's, are passed over.

    Example:
        >>> check_not_input(out, train, dev)  # talk.vtt: it is both the output and an input; ...
    """
    for given in inputs:
        with suppress(OSError):
            # A terminal or /dev/null may well be both.
            if output and given and Path(output).samefile(given) and not Path(output).is_char_device():
                raise InputError("it is both the output and an input; choose another output", output)


def _hides_a_full_disk(error: Exception, folder: str) -> bool:
    """NumPy, safetensors and TensorFlow report a full disk with errors of their own, which have no number."""
    if isinstance(error, CasetagError) or getattr(error, "errno", None):
        return False
    return os.strerror(errno.ENOSPC) in str(error) or shutil.disk_usage(folder).free < _NEARLY_FULL


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    """A place beside the target, because a rename is atomic only within one file system."""
    from filelock import FileLock  # Slow to import, and tagging writes nothing.

    target.parent.mkdir(parents=True, exist_ok=True)
    for other in target.parent.glob(f".*.part/{_DRAFT}"):
        # A lock ends with its process, so a draft that can be locked was left by one that was killed.
        with suppress(OSError):
            with FileLock(other.with_name(_LOCK), blocking=False):
                shutil.rmtree(other)
            shutil.rmtree(other.parent)  # Windows deletes no file that is open, as a held lock is.
    prefix = f".{target.name[:48]}."
    try:
        with (
            TemporaryDirectory(".part", prefix, target.parent, ignore_cleanup_errors=True) as folder,
            FileLock(Path(folder, _LOCK)),
        ):
            Path(folder, _DRAFT).mkdir()
            try:
                yield Path(folder, _DRAFT, target.name)
            except Exception as error:
                if _hides_a_full_disk(error, folder):
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
                raise
    except OSError as error:
        # The user knows the target, and not the draft.
        if error.errno in _NO_ROOM or str(error.filename).startswith(str(target.with_name(prefix))):
            raise OSError(error.errno, f"{error.strerror}; nothing was written", str(target)) from error
        raise


def _sync(file: Path) -> None:
    with file.open("r+b") as handle:
        os.fsync(handle.fileno())


@contextmanager
def atomic_file(path: PathLike) -> Iterator[Path]:
    """Yield a path to write; it becomes `path` only if the block ends without an error."""
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or a device, such as /dev/stdout, is written to and never replaced.
        yield Path(path)
        return
    target = Path(path).resolve()
    with _draft_of(target) as draft:
        yield draft
        _sync(draft)
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)


def _set_aside(target: Path) -> Path:
    return target.with_name(f".{target.name}.previous")


def recover_folder(path: PathLike) -> None:
    """Put back the folder that `atomic_folder` had set aside when its process was killed."""
    target = Path(path).resolve()
    if target.name and not target.exists() and _set_aside(target).exists():
        _set_aside(target).rename(target)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """Yield an empty folder to fill; it replaces `path` only if the block ends without an error."""
    target = Path(path).resolve()
    recover_folder(target)
    with _draft_of(target) as draft:
        draft.mkdir()
        yield draft
        for file in draft.rglob("*"):
            if file.is_file():
                _sync(file)
        previous = _set_aside(target)
        shutil.rmtree(previous, ignore_errors=True)
        if target.exists():
            target.rename(previous)
        draft.rename(target)
        # Deleted along with the draft, so that a half-deleted folder is never put back.
        with suppress(FileNotFoundError):
            previous.rename(draft)


def checksum(file: Path) -> str:
    """A file's SHA-256."""
    with file.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically, with its line ends as they are on every system."""
    with atomic_file(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_json(path: PathLike, value: object) -> None:
    """Write indented JSON atomically."""
    write_text(path, json.dumps(value, indent=1) + "\n")


def read_json(path: PathLike) -> Any:
    """Read a JSON file, or raise an `InputError` that names the line."""
    try:
        return json.loads(Path(path).read_bytes())
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, error.lineno) from None
    except (UnicodeDecodeError, RecursionError):
        raise InputError("not a JSON file", path) from None
