"""Train many runs, in processes on this machine or on Slurm. One that fails doesn't stop the rest."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from experiments.jobs.job import Job
from experiments.jobs.watching import Watcher
from transformer.config import RunConfig
from transformer.data.prepared import Prepared
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.launch import finished_run, run_folder
from transformer.training.run import Run
from transformer.training.signals import noted_signals

_POLL_SECONDS = 0.25


class Pool(Protocol):
    """Where jobs run."""

    def check(self) -> None:
        """Raise a HelixError if no job could run."""

    def start(self, jobs: Sequence[Job]) -> int:
        """Returns how many run at a time."""

    def ended(self) -> dict[Job, str]:
        """The jobs that ended since the last call, each with what to say if it left no run and no reason."""

    def stop(self) -> None:
        """Make the jobs that are left save and end."""


@dataclass(frozen=True)
class Outcome:
    name: str
    run: Run | None = None  # if it is finished
    error: str = ""  # if it failed; a run with neither was stopped


def train_all(
    configs: Sequence[RunConfig], prepared: Prepared, runs: Path, pool: Pool, logs: Path
) -> tuple[list[Outcome], int | None]:
    """An outcome for each config, and the signal that stopped the work, if one did.

    The jobs' files go to a new folder in `logs`, which is kept only if a run fails.
    """
    outcomes = {config: _stored(config, prepared, runs) for config in configs}
    left = [config for config, outcome in outcomes.items() if not (outcome.run or outcome.error)]
    if not left:
        return list(outcomes.values()), None
    for needed in (runs, logs):
        needed.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=logs)).absolute()
    jobs = [Job.of(config, prepared, runs, folder) for config in left]
    with noted_signals() as signals, Watcher(jobs, len(prepared.train)) as watcher:
        try:
            slots = pool.start(jobs)
            while jobs and not signals:
                time.sleep(_POLL_SECONDS)
                ended = pool.ended()
                watcher.look(slots)
                if signals:
                    break  # Ctrl-C ends the jobs too, and that is no failure
                for job, how in ended.items():
                    jobs.remove(job)
                    watcher.drop(job)
                    if not (outcome := _stored(job.config, prepared, runs)).run:
                        outcome = Outcome(job.name, error=job.status().error or outcome.error or how)
                        say(f"{job.label} failed. {outcome.error}")
                    outcomes[job.config] = outcome
        finally:
            if signals:
                say("Stopping. Each job saves first.")
            pool.stop()
            watcher.relay()
    outcomes |= {job.config: _stored(job.config, prepared, runs) for job in jobs}
    if any(outcomes[config].error for config in left):
        say(f"The jobs' logs are in {folder}.")
    elif not signals:  # after a signal, Slurm's jobs may still be writing there
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            logs.rmdir()  # if it is empty
    return list(outcomes.values()), next(iter(signals), None)


def _stored(config: RunConfig, prepared: Prepared, runs: Path) -> Outcome:
    name = run_folder(config, prepared, runs).name
    try:
        if run := finished_run(config, prepared, runs):
            run.check_whole()
    except HelixError as error:
        return Outcome(name, error=str(error))
    return Outcome(name, run)
