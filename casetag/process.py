"""Process-wide settings. What the user has set is left alone."""

import ctypes
import os
import platform

from casetag.errors import require

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3
_MEGABYTE = 1 << 20


def is_switched_on(variable: str) -> bool:
    """Whether an environment variable is set, to anything but a way of saying no."""
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no")


def prepare_for_tensorflow() -> None:
    """Set what TensorFlow runs best under. Call it before TensorFlow is imported."""
    require("tensorflow")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Otherwise a process takes all of a GPU's memory, and leaves none for the other workers of a search.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    # oneDNN announces itself whatever the log level, and is no quicker for these networks except in bfloat16.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1" if is_switched_on("CASETAG_BFLOAT16") else "0")
    if platform.libc_ver()[0] == "glibc" and not any(name.startswith("MALLOC_") for name in os.environ):
        # glibc hands each step's tensors back to the kernel, and faulting them in again takes a third of a step.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 * _MEGABYTE)
        mallopt(_TRIM_THRESHOLD, 512 * _MEGABYTE)
        mallopt(_TOP_PAD, 64 * _MEGABYTE)
