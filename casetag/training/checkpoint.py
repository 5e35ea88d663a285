"""One file that lets a killed training run go on from its last finished epoch."""

import hashlib
import json
import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from casetag.files import atomic_file
from casetag.runtime.model import Weights
from casetag.training.schedule import Epoch

logger = logging.getLogger(__name__)


def digest(weights: Weights, *facts: Any) -> str:
    """The SHA-256 of some weights, and of any JSON values."""
    summary = hashlib.sha256(json.dumps(facts).encode() if facts else b"")
    for array in (array for layer in sorted(weights) for array in weights[layer]):
        summary.update(array.tobytes())
    return summary.hexdigest()


@dataclass
class Progress:
    """The epochs so far, every variable of the network and the optimizer, and the best epoch's trainable weights."""

    history: list[Epoch] = field(default_factory=list)
    variables: list[NDArray[Any]] = field(default_factory=list)
    best_weights: list[NDArray[Any]] = field(default_factory=list)

    def checksum(self) -> str:
        return digest({"": self.variables + self.best_weights}, self.history)


@dataclass(frozen=True)
class Checkpoint:
    """A place for `Progress`. `key` names the settings and data, so that another run's file is not resumed."""

    path: Path
    key: str

    def write(self, progress: Progress) -> None:
        """Replace the file, or on an error leave it as it was."""
        # Arithmetic on a weight with no axes, such as ELMo's scale, gives a scalar, which safetensors cannot write.
        arrays = {f"variable/{at}": np.asarray(array) for at, array in enumerate(progress.variables)}
        arrays |= {f"best/{at}": np.asarray(array) for at, array in enumerate(progress.best_weights)}
        notes = {"key": self.key, "history": json.dumps(progress.history), "checksum": progress.checksum()}
        with atomic_file(self.path) as draft:
            draft.write_bytes(save(arrays, notes))

    def read(self) -> Progress:
        """What was written, or no progress if that is missing, damaged or another run's."""
        if not self.path.exists():
            return Progress()
        problem = "is damaged"
        try:
            with safe_open(self.path, "numpy") as file:
                notes, names = file.metadata() or {}, file.keys()
                variables, best = (
                    [file.get_tensor(f"{kind}/{at}") for at in range(sum(name.startswith(kind) for name in names))]
                    for kind in ("variable", "best")
                )
            progress = Progress(json.loads(notes["history"]), variables, best)
            if notes["key"] != self.key:
                problem = "is from a run with other settings or data"
            elif "checksum" not in notes or notes["checksum"] == progress.checksum():
                return progress
        except (SafetensorError, LookupError, ValueError, TypeError):
            pass
        logger.warning("%s %s; starting afresh", self.path, problem)
        return Progress()
