"""Steps that are cached by their inputs, so that a killed run goes on and an edited step is never served stale."""

import hashlib
import inspect
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType

from casetag.files import atomic_folder

logger = logging.getLogger(__name__)


def cached(
    work: Path, name: str, make: Callable[[Path, Path], object], *, inputs: Sequence[object], code: Sequence[ModuleType]
) -> Path:
    """The folder of a step's result, which is made only if no earlier run had the same inputs and code.

    Args:
        work: Where the results are kept.
        name: The step's.
        make: Fills the folder that it is given first. The second path is a file in which it may keep its progress.
        inputs: Numbers, checksums, and the folders of earlier steps, whose names hold a digest of their own inputs.
        code: The recipe's modules that decide the result. After a change to casetag itself, delete `work`.
    """
    facts = [*(one.name if isinstance(one, Path) else one for one in inputs), *map(inspect.getsource, code)]
    folder = work / f"{name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:12]}"
    if not folder.exists():
        logger.info("making %s", folder)
        progress = folder.with_name(f"{folder.name}.progress")
        work.mkdir(parents=True, exist_ok=True)
        with atomic_folder(folder) as draft:
            make(draft, progress)
        progress.unlink(missing_ok=True)
    return folder
