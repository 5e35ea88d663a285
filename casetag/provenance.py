"""What a recorded run says of where it was made."""

import os
import platform
from datetime import date
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

_PACKAGES = ("tensorflow", "keras", "keras-tuner", "numpy", "onnxruntime")


def environment() -> dict[str, Any]:
    """The day, the machine and the versions."""
    from casetag import __version__

    return {
        "date": date.today().isoformat(),
        "machine": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
        "versions": {"casetag": __version__, "python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES if find_spec(name.replace("-", "_"))},
    }
