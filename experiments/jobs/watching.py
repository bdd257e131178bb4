"""Pass on what the jobs say, and show their progress and the time left."""

import heapq
import statistics
from collections.abc import Sequence
from contextlib import suppress

from experiments.jobs.job import Job, Status
from transformer.progress import counted, progress, say
from transformer.training.checkpoints import Checkpoints


class Watcher:
    def __init__(self, jobs: Sequence[Job], pairs: int) -> None:
        self._read = dict.fromkeys(jobs, 0)  # bytes of each log
        self._totals = {job: job.config.training.total_steps(pairs) for job in jobs}
        self._left = {job: total - _saved_step(job) for job, total in self._totals.items()}  # of jobs not yet ended
        self._timed: dict[Job, Status] = {}
        self._steps = sum(self._left.values())
        say(f"To train: {counted(len(jobs), 'run')}, {self._steps:,} steps. The first steps tell how long.")
        self._bar = progress(
            None, "Training", total=self._steps, miniters=0, bar_format="{l_bar}{bar}| {elapsed}{postfix}"
        )

    def __enter__(self) -> "Watcher":
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def look(self, slots: int) -> None:
        self.relay()
        told, started = bool(self._timed), set()
        for job in self._left:
            if (status := job.status()).step:
                self._left[job] = self._totals[job] - status.step
                started.add(job)
            if status.pace:
                self._timed[job] = status
        if self._timed:
            pace = statistics.mean(status.pace for status in self._timed.values())
            setup = statistics.mean(status.setup for status in self._timed.values())
            needs = [steps * pace + setup * (job not in started) for job, steps in self._left.items()]
            left = duration(time_left(needs, slots))
            if not told:
                say(f"This will take about {left}, at {pace:.2g} s a step and {slots} at a time.")
            self._bar.set_postfix_str(f"{len(self._left)} to go, about {left} left", refresh=False)
        self._bar.update(self._steps - sum(self._left.values()) - self._bar.n)

    def drop(self, job: Job) -> None:
        del self._left[job]

    def relay(self) -> None:
        for job in self._left:
            with suppress(FileNotFoundError), job.log.open("rb") as log:
                log.seek(self._read[job])
                for line in log:
                    if line.endswith(b"\n"):
                        self._read[job] += len(line)
                        say(f"[{job.label}] {line.decode(errors='replace').rstrip()}")


def time_left(needs: Sequence[float], slots: int) -> float:
    """When the last job ends, if each in turn takes the first slot that is free."""
    ends = [0.0] * slots
    for seconds in needs:
        heapq.heapreplace(ends, ends[0] + seconds)
    return max(ends)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _saved_step(job: Job) -> int:
    return next((int(path.stem.removeprefix("step-")) for path in Checkpoints(job.folder).paths()), 0)
