"""One file that lets a killed training run go on from where it was."""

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

_KINDS = ("variable", "best", "mean")


def digest(weights: Weights, *facts: Any) -> str:
    """The SHA-256 of some weights, and of any JSON values."""
    summary = hashlib.sha256(json.dumps(facts).encode() if facts else b"")
    for array in (array for layer in sorted(weights) for array in weights[layer]):
        summary.update(array.tobytes())
    return summary.hexdigest()


@dataclass
class Progress:
    """How far a training has come."""

    history: list[Epoch] = field(default_factory=list)
    #: Every variable of the network and the optimizer.
    variables: list[NDArray[Any]] = field(default_factory=list)
    #: The best epoch's trainable weights.
    best_weights: list[NDArray[Any]] = field(default_factory=list)
    #: Of the unfinished epoch: the mean of its weights, its steps, and their summed loss and tokens.
    mean_weights: list[NDArray[Any]] = field(default_factory=list)
    steps: int = 0
    loss: float = 0.0
    tokens: float = 0.0

    def checksum(self) -> str:
        unfinished = [self.steps, self.loss, self.tokens] if self.steps else []
        return digest({"": self.variables + self.best_weights + self.mean_weights}, self.history, *unfinished)


@dataclass(frozen=True)
class Checkpoint:
    """A place for `Progress`. `key` names the settings and data, so that another run's file is not resumed."""

    path: Path
    key: str

    def write(self, progress: Progress) -> None:
        """Replace the file, or on an error leave it as it was."""
        # Arithmetic on a weight with no axes, such as ELMo's scale, gives a scalar, which safetensors cannot write.
        kinds = zip(_KINDS, (progress.variables, progress.best_weights, progress.mean_weights), strict=True)
        arrays = {f"{kind}/{at}": np.asarray(array) for kind, values in kinds for at, array in enumerate(values)}
        notes = {"key": self.key, "history": json.dumps(progress.history), "checksum": progress.checksum()}
        notes["unfinished"] = json.dumps([progress.steps, progress.loss, progress.tokens])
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
                variables, best, mean = (
                    [file.get_tensor(f"{kind}/{at}") for at in range(sum(name.startswith(kind) for name in names))]
                    for kind in _KINDS
                )
            unfinished = json.loads(notes.get("unfinished", "[]"))
            progress = Progress(json.loads(notes["history"]), variables, best, mean, *unfinished)
            if notes["key"] != self.key:
                problem = "is from a run with other settings or data"
            elif "checksum" not in notes or notes["checksum"] == progress.checksum():
                return progress
        except (SafetensorError, LookupError, ValueError, TypeError):
            pass
        logger.warning("%s %s; starting afresh", self.path, problem)
        return Progress()
