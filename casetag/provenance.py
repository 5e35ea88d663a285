"""What a recorded run says of where it was made."""

import os
import platform
import subprocess
from datetime import date
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from casetag.version import __version__

_PACKAGES = ("tensorflow", "keras", "keras-tuner", "numpy", "onnxruntime")


def commit() -> str | None:
    """The commit that casetag runs from, with `-dirty` if its code has been edited; `None` if it is no checkout."""
    package = Path(__file__).parent
    if not (package.parent / ".git").exists():
        return None
    try:
        head, edits = (
            subprocess.check_output(["git", *arguments], cwd=package, text=True, stderr=subprocess.DEVNULL).strip()
            for arguments in (["rev-parse", "--short", "HEAD"], ["status", "--porcelain", "--untracked-files=no", "."])
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return f"{head}-dirty" if edits else head


def environment() -> dict[str, Any]:
    """The day, the commit, the machine and the versions."""
    return {
        "date": date.today().isoformat(),
        "commit": commit(),
        "machine": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
        "versions": {"casetag": __version__, "python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES if find_spec(name.replace("-", "_"))},
    }
