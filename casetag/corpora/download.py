"""Find a data file on this machine, or download it from its makers and check it."""

import hashlib
import logging
import os
import shutil
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from casetag import limits
from casetag.errors import InputError, LimitError, MissingDataError
from casetag.files import atomic_folder, cache_folder, checksum, is_offline, write_text

logger = logging.getLogger(__name__)

NLTK_FOLDER = "nltk_data"

# The index.xml of this commit lists the checksums that are used here.
_NLTK_PACKAGES = "https://raw.githubusercontent.com/nltk/nltk_data/550b6625bcef1f2abff2ff770a5a0d272c9c6b2a/packages"
_CONNECT_SECONDS = 5
_READ_SECONDS = 30
#: The statuses of a server that is busy for now, and the seconds before each further try if it names none.
_BUSY = frozenset((408, 429, 500, 502, 503, 504))
_PAUSES = (1, 2, 4, 8, 16)
_LONGEST_PAUSE = 120


@dataclass(frozen=True)
class Resource:
    """A file that can be downloaded.

    Attributes:
        path: Its place in a data folder.
        url: Where its makers publish it.
        sha256: The checksum of the download, if one is known.
        members: For a zip archive of one folder, some files of that folder. `path` then names the folder.
        stand_in: Another place in a data folder whose file serves as well.
    """

    path: str
    url: str
    sha256: str | None
    members: tuple[str, ...] = ()
    stand_in: str | None = None


def nltk_package(name: str, sha256: str, *members: str) -> Resource:
    """One of NLTK's zipped corpora, to be unpacked."""
    return Resource(f"{NLTK_FOLDER}/corpora/{name}", f"{_NLTK_PACKAGES}/corpora/{name}.zip", sha256, members)


#: What `casetag data get` knows besides the corpora.
RESOURCES = {
    "word2vec-sample": Resource(
        f"{NLTK_FOLDER}/models/word2vec_sample.zip",
        f"{_NLTK_PACKAGES}/models/word2vec_sample.zip",
        "d29ff84a6ceca407f8578648568c55894dac34641ceb1fa02f920264fe326b43",
        stand_in=f"{NLTK_FOLDER}/models/word2vec_sample/pruned.word2vec.txt",
    )
}


def data_folders() -> list[Path]:
    """The folder that `CASETAG_DATA` names, if any, then the cache. Only the cache is ever written."""
    own = os.environ.get("CASETAG_DATA")
    return [*([Path(own).expanduser()] if own else []), cache_folder("data")]


def nltk_folders() -> list[Path]:
    """NLTK's data path. Its defaults are spelled out because importing NLTK takes seconds, and lite has none."""
    if nltk_data := sys.modules.get("nltk.data"):
        return [Path(folder).expanduser() for folder in nltk_data.path if isinstance(folder, str | Path)]
    named = [Path(folder).expanduser() for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    parents: list[str | Path] = [Path.home(), sys.prefix, Path(sys.prefix, "share"), Path(sys.prefix, "lib")]
    if sys.platform == "win32":
        parents += [os.environ.get("APPDATA", "C:\\"), "C:\\", "D:\\", "E:\\"]
    else:
        parents += ["/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"]
    return named + [Path(parent, NLTK_FOLDER) for parent in parents]


def places(path: str) -> list[Path]:
    """Every place where a data folder's `path` is looked for, in order."""
    top, _, rest = path.partition("/")
    in_nltk = [folder / rest for folder in nltk_folders()] if top == NLTK_FOLDER else []
    return [folder / path for folder in data_folders()] + in_nltk


def find(resource: Resource) -> Path | None:
    """The resource on this machine, or its zip archive if it is not unpacked yet. Downloads nothing."""
    if resource.members:
        for folder in places(resource.path):
            if all(_is_file(folder / member) for member in resource.members):
                return folder
        return next(filter(_is_file, places(f"{resource.path}.zip")), None)
    stand_ins = places(resource.stand_in) if resource.stand_in else []
    return next(filter(_is_file, places(resource.path) + stand_ins), None)


def locate(resource: Resource) -> Path:
    """The path of a resource, which is downloaded into the cache if it is nowhere on this machine.

    Raises:
        MissingDataError: Saying which file to put where, if it cannot be had.
        InputError: If an earlier download has been damaged.
    """
    target = cache_folder("data", resource.path)
    receipt = target.with_name(f".{target.name}.sha256")
    found = find(resource)
    if found == target and receipt.exists() and receipt.read_bytes() != _digest(target).encode():
        raise InputError("this download has been damaged; delete it, and it will be fetched again", target)
    if found is not None and (found.is_dir() or not resource.members):
        return found
    if receipt.exists() and not target.exists():
        receipt.unlink(missing_ok=True)
    if found is None and is_offline():
        raise _missing(resource, "CASETAG_OFFLINE forbids downloads")
    with _workspace(target) as scratch:
        # Another process may have finished the work while this one waited for the lock.
        found = find(resource) or _download(resource, scratch)
        if found.is_file() and resource.members:
            _unpack(found, target, resource.members)
        elif found.parent == scratch:
            found.replace(target)
        else:
            return found
        write_text(receipt, _digest(target))
        return target


def _digest(path: Path) -> str:
    """Of a file or a folder. Only what casetag fetched has one on record, so the user's own files are not checked."""
    files = [file for file in (path, *sorted(path.rglob("[!.]*"))) if file.is_file()]
    return hashlib.sha256("".join(map(checksum, files)).encode()).hexdigest()


def _is_file(path: Path) -> bool:
    # Unlike `Path.is_file`, this passes over a folder that the user may not enter.
    return os.path.isfile(path)  # noqa: PTH113


def _missing(resource: Resource, reason: str) -> MissingDataError:
    name = f"{resource.path}.zip" if resource.members else resource.path
    return MissingDataError(
        f"{resource.path} is not on this machine, and {reason}. Get {resource.url} and save it as "
        f"{data_folders()[0] / name}, or set CASETAG_DATA to a folder that has {name}"
    )


@contextmanager
def _workspace(target: Path) -> Iterator[Path]:
    """A locked scratch folder beside `target`. Its name is fixed, so each run clears what a killed one left."""
    from filelock import FileLock

    scratch = target.with_name(f".{target.name}.download")
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _patiently(fetch: Callable[[], str]) -> str:
    """Try again while the server is busy. pooch's own retries ignore `Retry-After`, and repeat a 404 too."""
    import requests

    for pause in _PAUSES:
        try:
            return fetch()
        except requests.HTTPError as error:
            assert error.response is not None
            status, asked = error.response.status_code, error.response.headers.get("Retry-After", "")
            seconds = float(asked) if asked.isdecimal() else pause
            if status not in _BUSY or seconds > _LONGEST_PAUSE:
                raise
        logger.info("The server is busy (HTTP %d); trying again in %d s", status, seconds)
        time.sleep(seconds)
    return fetch()


def _download(resource: Resource, folder: Path) -> Path:
    import pooch
    import requests

    logger.info("Downloading %s", resource.url)
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(), chunk_size=1 << 16, timeout=(_CONNECT_SECONDS, _READ_SECONDS)
    )
    name = PurePosixPath(resource.url).name
    fetch = partial(pooch.retrieve, resource.url, resource.sha256, name, folder, downloader=downloader)
    try:
        return Path(_patiently(fetch))
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        raise _missing(resource, f"the download failed ({cause})") from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, cache_folder("data", resource.path)) from None
    except ValueError:
        raise _missing(resource, f"the download did not have the SHA-256 checksum {resource.sha256}") from None


def _unpack(archive: Path, target: Path, members: tuple[str, ...]) -> None:
    """Unpack the folder of a zip archive that has the name of `target`."""
    try:
        with zipfile.ZipFile(archive) as opened, atomic_folder(target) as draft:
            # zipfile never reads past an entry's declared size, so the sum bounds what is written.
            if sum(entry.file_size for entry in opened.infolist()) > limits.ARCHIVE_BYTES:
                raise LimitError(f"an archive may unpack to at most {limits.ARCHIVE_BYTES:,} bytes", archive)
            if strays := [name for name in opened.namelist() if ".." in name or name.startswith("/")]:
                raise InputError(f"the entry {strays[0]!r} points outside the archive's folder", archive)
            # The draft has the name of the archive's folder, and whatever lands beside it is thrown away.
            opened.extractall(draft.parent)
            if absent := [member for member in members if not (draft / member).is_file()]:
                raise InputError(f"the archive has no {target.name}/{absent[0]}", archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"the zip archive cannot be unpacked ({error}); delete it or replace it", archive) from None
