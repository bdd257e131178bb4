"""The runs that ship with the project. Each has its record and history, and some have measurements or weights."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.measurements import Measurements
from experiments.study.study import rank
from transformer import storage
from transformer.errors import HelixError
from transformer.training import combiner_check
from transformer.training.run import HISTORY, RECORD, VOCABULARIES, WEIGHTS, Run, find_runs

PUBLISHED = Path(__file__).parents[1] / "published"
MEASUREMENTS, SCORES = "measurements", "scores.json"


def published_run() -> Run:
    """The published model."""
    return model_among(find_runs(PUBLISHED))


def model_among(published: list[Run]) -> Run:
    """The first by rank of those whose weights ship."""
    if whole := [run for run in published if (run.folder / WEIGHTS).exists() or (run.folder / SCORES).exists()]:
        return min(whole, key=rank)
    raise HelixError("The published weights are missing. Install the project again, or give a run.")


def measurements_of(run: Run) -> Measurements | None:
    """Those that ship in its folder."""
    return Measurements.open(run.folder / MEASUREMENTS) if (run.folder / MEASUREMENTS).exists() else None


def check_publishable(run: Run, to: Path) -> None:
    if not to.is_dir():
        raise HelixError(f"There is no folder {to}. Publish from the top of a checkout, or give --checkout.")
    if not run.finished:
        raise HelixError(f"{run.name} is not finished. Train it to its end first.")
    if (to / run.name / RECORD).exists() and Run.open(to / run.name).history() != run.history():
        raise HelixError(f"Another {run.name} is published already. To replace it, delete {to / run.name} first.")


def publish(run: Run, to: Path) -> Path:
    """Its record and its history. Nothing here touches another run's folder."""
    check_publishable(run, to)
    _copy(run, to, HISTORY, RECORD)
    return to / run.name


def publish_weights(run: Run, to: Path, scores: Mapping[str, Any]) -> None:
    _copy(run, to, WEIGHTS, *VOCABULARIES, *(path.name for path in run.folder.glob(combiner_check.FILE)))
    storage.write_text(to / run.name / SCORES, json.dumps(scores, indent=1) + "\n")


def _copy(run: Run, to: Path, *names: str) -> None:
    for name in names:
        with storage.replacing(to / run.name / name) as file:
            file.write((run.folder / name).read_bytes())
