"""Where casetag keeps files, and writes that either finish or change nothing, and never replace an input."""

import errno
import fnmatch
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from casetag.errors import CasetagError, InputError
from casetag.process import is_switched_on

PathLike = str | os.PathLike[str]
Sources = PathLike | list[PathLike] | None

#: What a draft's hidden folder holds. The first is made only once the second is locked.
_DRAFT, _LOCK = "casetag-draft", "lock"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NEARLY_FULL = 1 << 16
#: A folder with more files is searched for dead drafts only once, or filling it would take quadratic time.
_CROWD = 100
_crowded: set[Path] = set()


def cache_folder(*parts: str) -> Path:
    """A folder under `CASETAG_CACHE`, which defaults to `~/.cache/casetag`. It may not exist yet."""
    from platformdirs.unix import Unix  # On every system, because that is where users' caches already are.

    return Path(os.environ.get("CASETAG_CACHE") or Unix("casetag").user_cache_dir).expanduser().joinpath(*parts)


def is_offline() -> bool:
    """Whether `CASETAG_OFFLINE` forbids downloads."""
    return is_switched_on("CASETAG_OFFLINE")


def _contents(path: PathLike | None) -> Iterator[tuple[Path, os.stat_result]]:
    """A file, or a folder and every file under it. A name that is no path has none, and nor has a device or a pipe."""
    if not path:
        return
    inside = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    for file in (Path(path), *inside):
        with suppress(OSError, ValueError):
            status = file.stat()
            if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
                yield file, status


class _Guard:
    """What some work reads and what it means to write. Files are known by inode, so no other name or link hides one."""

    def __init__(self, outputs: Iterable[PathLike | None], source: Sources, *others: PathLike | None) -> None:
        sources = source if isinstance(source, list) else [source]
        self._sources = [status for one in sources for _, status in _contents(one)]
        inputs = (*self._sources, *(status for other in others for _, status in _contents(other)))
        self._inputs = {(status.st_dev, status.st_ino) for status in inputs}
        self.outputs: set[Path] = set()
        for output in filter(None, outputs):
            self.check(output)
            if (target := Path(os.path.realpath(output))) in self.outputs and not target.is_char_device():
                raise InputError("two results would be written to this one file; nothing was written", output)
            self.outputs.add(target)

    def check(self, output: PathLike) -> None:
        with suppress(OSError):
            status = Path(output).stat()
            if (status.st_dev, status.st_ino) in self._inputs:
                raise InputError("it is both the output and an input; choose another output", output)

    def keep_private(self, draft: Path) -> None:
        """Close a file to those who may not read its source."""
        status = draft.stat()
        mode = stat.S_IMODE(status.st_mode)
        for source in self._sources:
            if not source.st_mode & stat.S_IROTH:
                is_shared = source.st_mode & stat.S_IRGRP and source.st_gid == status.st_gid
                mode &= stat.S_IRWXU | (stat.S_IRWXG if is_shared else 0)
        draft.chmod(mode)


_guards: ContextVar[tuple[_Guard, ...]] = ContextVar("guards", default=())


@contextmanager
def guarded(outputs: Iterable[PathLike | None], source: Sources, *others: PathLike | None) -> Iterator[None]:
    """Let nothing replace the inputs: `outputs` are checked now, and every atomic write in the block as it comes.

    Args:
        outputs: The files and folders that will be written. The files end up no more readable than `source`.
        source: The file or folder whose text they will hold, or a list of them.
        others: All else that is read, such as a word list or a model's folder.

    `None` and names that are no path are passed over. A folder stands for all the files under it too.

    Raises:
        InputError: If an output is an input, by any name or link, or is named twice.

    Example:
        >>> with guarded(["readable.vtt"], "talk.vtt", "words.txt"):
        ...     write_text("readable.vtt", restored)
    """
    token = _guards.set((*_guards.get(), _Guard(outputs, source, *others)))
    try:
        yield
    finally:
        _guards.reset(token)


def check_not_input(output: PathLike | None, *inputs: PathLike | None) -> None:
    """Make the first check of `guarded` alone."""
    _Guard([output], None, *inputs)


def _hides_a_full_disk(error: Exception, folder: str) -> bool:
    """NumPy, safetensors and TensorFlow report a full disk with errors of their own, which have no number."""
    if isinstance(error, CasetagError) or getattr(error, "errno", None):
        return False
    return os.strerror(errno.ENOSPC) in str(error) or shutil.disk_usage(folder).free < _NEARLY_FULL


def _remove_dead_drafts(folder: Path) -> None:
    from filelock import FileLock

    if folder in _crowded:
        return
    names = [path.name for path in folder.glob("*")]
    if len(names) > _CROWD:
        _crowded.add(folder)
    for name in fnmatch.filter(names, ".*.part"):
        # A lock ends with its process, so a draft that can be locked was left by one that was killed.
        with suppress(OSError):
            if (draft := folder / name / _DRAFT).exists():
                with FileLock(draft.with_name(_LOCK), blocking=False):
                    shutil.rmtree(draft)
                shutil.rmtree(draft.parent)  # Windows deletes no file that is open, as a held lock is.


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    """A place beside the target, because a rename is atomic only within one file system."""
    from filelock import FileLock  # Slow to import, and tagging writes nothing.

    for guard in _guards.get():
        for replaced, _ in _contents(target):
            guard.check(replaced)
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_dead_drafts(target.parent)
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
        # Of nested guards the innermost knows best which source this file has.
        for guard in [guard for guard in _guards.get() if target in guard.outputs][-1:]:
            with suppress(OSError):  # Some file systems have no permissions.
                guard.keep_private(draft)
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
