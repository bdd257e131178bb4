"""The runs that ship with the project. Each has its record and history; one also has its weights and measurements."""

import shutil
from pathlib import Path

from experiments.measurements import Measurements
from transformer import storage
from transformer.errors import HelixError
from transformer.run import HISTORY, RECORD, VOCABULARIES, WEIGHTS, Run, find_runs

PUBLISHED = Path(__file__).with_name("published")
MEASUREMENTS = "measurements"


def published_runs() -> list[Run]:
    return find_runs(PUBLISHED)


def published_run() -> Run:
    """The one whose weights ship."""
    for run in published_runs():
        if (run.folder / WEIGHTS).exists() or (run.folder / MEASUREMENTS).exists():
            return run
    raise HelixError(f"The published weights are missing from {PUBLISHED}. Install the project again, or give a run.")


def published_measurements() -> Measurements:
    return Measurements.open(published_run().folder / MEASUREMENTS)


def check_publishable(run: Run, to: Path) -> None:
    if not to.is_dir():
        raise HelixError(f"There is no folder {to}. Publish from the top of a checkout, or give --to.")
    if not run.finished:
        raise HelixError(f"{run.name} is not finished. Train it to its end first.")
    if (to / run.name / RECORD).exists() and Run.open(to / run.name).history() != run.history():
        raise HelixError(f"Another {run.name} is published already. To replace it, delete {to / run.name} first.")


def publish(run: Run, to: Path, measurements: Measurements | None = None) -> Path:
    """With `measurements`, the run's weights ship too, and the other runs' weights no longer do."""
    check_publishable(run, to)
    folder = to / run.name
    for name in (HISTORY, *((WEIGHTS, *VOCABULARIES) if measurements else ()), RECORD):
        with storage.replacing(folder / name) as file:
            file.write((run.folder / name).read_bytes())
    if measurements:
        measurements.write(folder / MEASUREMENTS)
        for other in find_runs(to):
            if other.folder != folder and (other.folder / MEASUREMENTS).exists():
                shutil.rmtree(other.folder / MEASUREMENTS)
                for name in (WEIGHTS, *VOCABULARIES):
                    (other.folder / name).unlink(missing_ok=True)
    return folder
