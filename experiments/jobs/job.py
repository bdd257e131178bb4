"""One run, as work for another process. It reports through two files, so it may be on another machine."""

import json
import os
import statistics
import time
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from transformer import runtime, storage
from transformer.config import RunConfig
from transformer.data.prepared import Prepared
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.launch import RunInUse, run_folder, train

_REPORT_SECONDS = 1
_ENOUGH_STEPS, _ENOUGH_SECONDS = 30, 20  # either tells the pace


@dataclass(frozen=True)
class Status:
    step: int = 0
    setup: float = 0.0  # seconds until the end of the first step: building the model and compiling it
    pace: float = 0.0  # seconds a step, or 0 until it is known
    error: str = ""


@dataclass(frozen=True)
class Job:
    config: RunConfig
    corpus: Path  # a prepared one
    corpus_name: str
    folder: Path  # the run's
    log: Path

    @classmethod
    def of(cls, config: RunConfig, prepared: Prepared, runs: Path, logs: Path) -> "Job":
        folder = run_folder(config, prepared, runs).absolute()
        return cls(config, prepared.folder.absolute(), prepared.name, folder, logs / f"{folder.name}.log")

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def label(self) -> str:
        return f"{self.config.model.method}, seed {self.config.seed}"

    def status(self) -> Status:
        with suppress(OSError, ValueError):
            return Status(**json.loads(self.log.with_suffix(".json").read_bytes()))
        return Status()

    def report(self, status: Status) -> None:
        with suppress(OSError):  # not worth a run
            storage.write_text(self.log.with_suffix(".json"), json.dumps(asdict(status)))

    def run(self, device: str, threads: int) -> bool:
        """Train in this process, and say whether that went well. If not, the status says why."""
        with self.log.open("a", buffering=1, encoding="utf-8", errors="replace") as log, redirect_stderr(log):
            try:
                runtime.choose(device, threads)
                runtime.start()
                self._train(replace(Prepared.open(self.corpus), name=self.corpus_name))
                return True
            except (HelixError, OSError) as error:
                self.report(Status(error=str(error)))
            except Exception as error:  # a fault in a user's combiner, a GPU out of memory, or a bug
                self.report(Status(error=f"{type(error).__name__}: {_gist(error)}"))
                with suppress(OSError):
                    storage.write_text(self.log.with_suffix(".traceback"), traceback.format_exc())
        return False

    def _train(self, prepared: Prepared) -> None:
        """Another command may share this run, or a killed command's job may still be saving it."""
        waited = False
        while True:
            with suppress(RunInUse):
                train(self.config, prepared, self.folder.parent, _Stopwatch(self))
                return
            if not waited:
                say(f"Waiting for another process, which is training {self.folder}.")
            waited = True
            time.sleep(1)


class _Stopwatch:
    """Times a job's steps. The median leaves out those that compile a new shape."""

    def __init__(self, job: Job) -> None:
        self.job, self.began = job, time.monotonic()
        self.setup, self.last, self.reported, self.step = 0.0, 0.0, 0.0, 0
        self.seconds: deque[float] = deque(maxlen=200)

    def __call__(self, step: int, steps: int) -> None:
        now = time.monotonic()
        if self.setup:
            self.seconds.append((now - self.last) / (step - self.step))
        self.setup, self.last, self.step = self.setup or now - self.began, now, step
        if now - self.reported >= _REPORT_SECONDS or step == steps:
            known = len(self.seconds) >= _ENOUGH_STEPS or sum(self.seconds) >= _ENOUGH_SECONDS or step == steps
            pace = statistics.median(self.seconds) if known and self.seconds else 0.0
            self.job.report(Status(step, self.setup, pace))
            self.reported = now


def _gist(error: Exception) -> str:
    """Keras and TensorFlow wrap a cause in many lines, and Keras marks it in bold."""
    text = str(error)
    if "\x1b[1m" in text:
        text = text.rpartition("\x1b[1m")[2].partition("\x1b[0m")[0]
    return " ".join(text.split())[:300]


@contextmanager
def environment(**values: str | None) -> Iterator[None]:
    """Set variables for a while, for this process and those that it starts. None unsets one."""

    def assign(values: dict[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in values}
    assign(values)
    try:
        yield
    finally:
        assign(before)
