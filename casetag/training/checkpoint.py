"""One file that lets a killed training run go on from its last finished epoch."""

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
from casetag.training.schedule import Epoch

logger = logging.getLogger(__name__)


@dataclass
class Progress:
    """The epochs so far, every variable of the network and the optimizer, and the best epoch's trainable weights."""

    history: list[Epoch] = field(default_factory=list)
    variables: list[NDArray[Any]] = field(default_factory=list)
    best_weights: list[NDArray[Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Checkpoint:
    """A place for `Progress`. `key` names the settings and data, so that another run's file is not resumed."""

    path: Path
    key: str

    def write(self, progress: Progress) -> None:
        arrays = {f"variable/{at}": array for at, array in enumerate(progress.variables)}
        arrays |= {f"best/{at}": array for at, array in enumerate(progress.best_weights)}
        # Arithmetic on a weight with no axes, such as ELMo's scale, gives a scalar, which safetensors cannot write.
        arrays = {name: np.asarray(array) for name, array in arrays.items()}
        with atomic_file(self.path) as draft:
            draft.write_bytes(save(arrays, {"key": self.key, "history": json.dumps(progress.history)}))

    def read(self) -> Progress:
        """What was written, or no progress if that is missing, damaged or another run's."""
        if not self.path.exists():
            return Progress()
        try:
            with safe_open(self.path, "numpy") as file:
                notes, names = file.metadata() or {}, file.keys()
                if notes.get("key") == self.key:
                    variables, best = (
                        [file.get_tensor(f"{kind}/{at}") for at in range(sum(name.startswith(kind) for name in names))]
                        for kind in ("variable", "best")
                    )
                    return Progress(json.loads(notes["history"]), variables, best)
            logger.warning("%s is from a run with other settings or data; starting afresh", self.path)
        except SafetensorError:
            logger.warning("%s is damaged; starting afresh", self.path)
        return Progress()
