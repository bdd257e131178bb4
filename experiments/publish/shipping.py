"""The runs that ship with the project. Each has its record and history; one also has its weights and measurements."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from experiments.measurements import Measurements
from transformer import storage
from transformer.errors import HelixError
from transformer.training.run import HISTORY, RECORD, VOCABULARIES, WEIGHTS, Run, find_runs

PUBLISHED = Path(__file__).parents[1] / "published"
MEASUREMENTS, SCORES = "measurements", "scores.json"


def published_runs() -> list[Run]:
    return find_runs(PUBLISHED)


def published_run(folder: Path | None = None) -> Run:
    """The one whose weights ship."""
    folder = folder or PUBLISHED
    for run in find_runs(folder):
        if (run.folder / WEIGHTS).exists() or (run.folder / MEASUREMENTS).exists():
            return run
    raise HelixError(f"The published weights are missing from {folder}. Install the project again, or give a run.")


def published_measurements() -> Measurements:
    return Measurements.open(published_run().folder / MEASUREMENTS)


def check_publishable(run: Run, to: Path) -> None:
    if not to.is_dir():
        raise HelixError(f"There is no folder {to}. Publish from the top of a checkout, or give --checkout.")
    if not run.finished:
        raise HelixError(f"{run.name} is not finished. Train it to its end first.")
    if (to / run.name / RECORD).exists() and Run.open(to / run.name).history() != run.history():
        raise HelixError(f"Another {run.name} is published already. To replace it, delete {to / run.name} first.")


def publish(run: Run, to: Path) -> Path:
    """Its record and its history."""
    check_publishable(run, to)
    _copy(run, to, HISTORY, RECORD)
    return to / run.name


def publish_weights(run: Run, to: Path, measurements: Measurements, scores: Mapping[str, Any]) -> None:
    """The run's weights ship, and the other runs' no longer do."""
    folder = publish(run, to)
    _copy(run, to, WEIGHTS, *VOCABULARIES)
    measurements.write(folder / MEASUREMENTS)
    storage.write_text(folder / SCORES, json.dumps(scores, indent=1) + "\n")
    for other in find_runs(to):
        if other.folder != folder and (other.folder / MEASUREMENTS).exists():
            shutil.rmtree(other.folder / MEASUREMENTS)
            for name in (WEIGHTS, SCORES, *VOCABULARIES):
                (other.folder / name).unlink(missing_ok=True)


def _copy(run: Run, to: Path, *names: str) -> None:
    for name in names:
        with storage.replacing(to / run.name / name) as file:
            file.write((run.folder / name).read_bytes())
