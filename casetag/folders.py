"""Which files of a folder are read. Whatever is left out is named, with the reason."""

import logging
import os
import re
from collections import defaultdict
from pathlib import Path

logger = logging.getLogger(__name__)

_SYSTEM = re.compile(r"\..*|__MACOSX|thumbs\.db|desktop\.ini", re.IGNORECASE)
_NOTES = re.compile(r"(readme|licen[cs]e|contents)(\.(md|rst|txt))?", re.IGNORECASE)
# Not from `mimetypes`, which takes .ass subtitles for audio.
_MEDIA = re.compile(
    r".*\.(aac|aiff?|amr|au|flac|m4[abv]|mp[234]|og[agv]|opus|sph|wav|wm[av]|3gp|avi|flv|mk[av]|mov|mpe?g|web[mp]"
    r"|bmp|gif|heic|jpe?g|png|svg|tiff?)",
    re.IGNORECASE,
)
#: Files of these two kinds come by the hundred, so only the first few are named.
_HIDDEN, _RECORDING = "hidden or the system's own", "audio, video or pictures"
_MOST_NAMED = 5


def _reason_to_skip(path: Path, out: Path | None) -> str | None:
    if _SYSTEM.fullmatch(path.name):
        return _HIDDEN
    if not os.access(path, os.F_OK):
        return "out of reach, or a broken link"
    if not path.is_dir():
        if not path.is_file():
            return "not a plain file"
        return _RECORDING if _MEDIA.fullmatch(path.name) else "notes" if _NOTES.fullmatch(path.name) else None
    if path.resolve() == out:
        return "the output folder"
    if path.is_symlink():
        return "a link to a folder"
    return None if os.access(path, os.R_OK | os.X_OK) else "a folder that may not be read"


def files_in(folder: Path, *, out: Path | None = None, quietly: bool = False) -> list[Path]:
    """The files under a folder that may hold text, in order. `out` is a folder for results, which are not read again.

    Example:
        >>> files_in(Path("calls"))  # Logs: calls: passed over a.mp3 (audio, video or pictures).
        [PosixPath('calls/2024/b.vtt'), PosixPath('calls/a.srt')]
    """
    files, waiting, results = list[Path](), [folder], out.resolve() if out else None
    skipped = defaultdict(list)
    while waiting:
        for path in sorted(waiting.pop().iterdir()):
            if reason := _reason_to_skip(path, results):
                skipped[reason].append(str(path.relative_to(folder)))
            else:
                (waiting if path.is_dir() else files).append(path)
    for reason, names in () if quietly else skipped.items():
        is_routine = reason in (_HIDDEN, _RECORDING)
        if is_routine and len(names) > _MOST_NAMED:
            names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED:,} more"]
        level = logging.INFO if is_routine else logging.WARNING
        logger.log(level, "%s: passed over %s (%s).", folder, ", ".join(names), reason)
    return sorted(files)
