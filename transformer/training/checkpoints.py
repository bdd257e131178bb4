"""All that a run needs to go on exactly where it stopped: weights, optimizer, dropout states and place in the data."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from transformer import storage
from transformer.errors import HelixError
from transformer.progress import say

_PROGRESS = "progress"


@dataclass
class Progress:
    """How far a run has come. With the seed, the step gives the place in the data."""

    step: int = 0
    sums: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])  # this epoch's loss, right guesses and labels
    seconds: float = 0.0  # of this epoch
    history: list[dict[str, Any]] = field(default_factory=list)


class Checkpoints:
    """The two newest checkpoints of a run."""

    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "checkpoints"

    def paths(self) -> list[Path]:
        """Newest first."""
        return sorted(self.folder.glob("step-" + "[0-9]" * 10 + ".npz"), reverse=True)

    def save(self, arrays: dict[str, np.ndarray], progress: Progress) -> None:
        path = self.folder / f"step-{progress.step:010}.npz"
        storage.write_arrays(path, {**arrays, _PROGRESS: json.dumps(asdict(progress))})
        self.keep(2)

    def keep(self, count: int) -> None:
        for path in self.paths()[count:]:
            path.unlink()

    def load(self) -> tuple[Path, dict[str, np.ndarray], Progress] | None:
        """The newest whole checkpoint, or None if there is none at all. Damaged newer ones are set aside."""
        paths = self.paths()
        for number, path in enumerate(paths):
            try:
                arrays = storage.read_arrays(path, "")
                progress = Progress(**storage.parse_json(arrays.pop(_PROGRESS).item()))
            except storage.OutOfMemory:
                raise  # which is no sign of damage
            except (HelixError, KeyError, TypeError, ValueError):
                continue
            for damaged in paths[:number]:
                say(f"The checkpoint {damaged} is damaged. Falling back to the one before, {path.name}.")
                damaged.replace(damaged.with_suffix(".damaged"))
            return path, arrays, progress
        if paths:
            raise HelixError(
                f"Every checkpoint in {self.folder} is damaged. Restore one from a copy, or move the run's folder "
                "away and train it again."
            )
        return None
