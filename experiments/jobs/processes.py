"""Jobs on this machine: a worker process for each GPU, or for each share of the cores."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from multiprocessing.connection import Connection

from tqdm import tqdm

from experiments.jobs.job import Job, environment
from experiments.spawning import SPAWN, Elsewhere, ctrl_c_held, end_at_ctrl_c
from transformer import runtime
from transformer.progress import counted, say

_TINY, _TINY_JOBS = 32, 4  # a second thread slows a model as narrow as toy's, so the cores go to more jobs


def visible_gpus() -> list[str]:
    """What CUDA_VISIBLE_DEVICES must be for each. It asks nvidia-smi, since TensorFlow is slow to ask."""
    try:
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=True, timeout=60).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    numbers = [str(number) for number in range(len(re.findall(r"^GPU \d+:", listing, re.MULTILINE)))]
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return numbers
    names = (name.strip() for name in chosen.split(","))  # CUDA reads up to the first that names no GPU
    return list(takewhile(lambda name: name in numbers or name.startswith(("GPU-", "MIG-")), names))


def _gpu_works() -> bool:
    with Elsewhere() as elsewhere:  # this process must not hold a GPU
        return elsewhere.submit(runtime.on_gpu).result()


class Processes:
    """`count` jobs at a time: by default one for each visible GPU, or else one (more for a tiny model)."""

    def __init__(self, device: str = "auto", count: int | None = None) -> None:
        self._device, self._count = device, count
        self._queue: deque[Job] = deque()
        self._workers: list[_Worker] = []

    def check(self) -> None:
        if self._device == "gpu" and not _gpu_works():
            raise runtime.no_gpu_error()

    def start(self, jobs: Sequence[Job]) -> int:
        gpus = [] if self._device == "cpu" else visible_gpus()
        if gpus and self._device == "auto" and not _gpu_works():
            say(f"Training on the CPU, since no GPU is usable. {runtime.why_no_gpu()}")
            gpus = []
        tiny = all(job.config.model.d_model <= _TINY for job in jobs)
        count = min(self._count or len(gpus) or (min(runtime.cores(), _TINY_JOBS) if tiny else 1), len(jobs))
        threads = 1 if tiny else max(1, runtime.cores() // count)
        where = f", on GPU {', '.join(gpus[:count])}" if gpus else ""
        say(f"Running {count} at a time, with {counted(threads, 'thread')} each{where}.")
        self._queue.extend(jobs)
        self._workers = [_Worker(self._device, gpus[n % len(gpus)] if gpus else None, threads) for n in range(count)]
        self.ended()
        return count

    def ended(self) -> dict[Job, str]:
        ended = {}
        for worker in self._workers:
            if worker.job and worker.pipe.poll():
                job, worker.job = worker.job, None
                try:
                    worker.pipe.recv()
                    ended[job] = "Its run is gone."
                except (EOFError, OSError):
                    ended[job] = _last_words(worker.close())
            if not worker.job and self._queue:
                worker.give(self._queue.popleft())
            elif not worker.job:
                worker.close()  # which frees its GPU
        return ended

    def stop(self) -> None:
        for worker in self._workers:
            if worker.process:
                worker.process.terminate()
        for worker in self._workers:
            worker.close()


class _Worker:
    """Trains one run after another, since TensorFlow takes seconds to start. A new process follows a failure."""

    pipe: Connection

    def __init__(self, device: str, gpu: str | None, threads: int) -> None:
        self._arguments = device, threads
        self._variables = {"TQDM_DISABLE": "1", "OPENBLAS_NUM_THREADS": "1"}  # the threads are TensorFlow's
        self._variables |= {} if gpu is None else {"CUDA_VISIBLE_DEVICES": gpu}
        self.process: multiprocessing.process.BaseProcess | None = None
        self.job: Job | None = None

    def give(self, job: Job) -> None:
        if not self.process:
            self.pipe, theirs = SPAWN.Pipe()
            self.process = SPAWN.Process(target=_serve, args=(theirs, *self._arguments))
            with theirs, environment(**self._variables), ctrl_c_held():
                self.process.start()
        self.job = job
        with suppress(OSError):  # a dead process is noticed at the next look
            self.pipe.send(job)

    def close(self) -> int:
        """Wait for the process to end, and return its exit status."""
        process, self.process = self.process, None
        if not process:
            return 0
        self.pipe.close()
        process.join()
        return process.exitcode or 0


def _last_words(status: int) -> str:
    if status == -signal.SIGKILL:
        return "Its process was killed (SIGKILL). If memory ran out, give fewer --jobs."
    return f"Its process ended: {signal.strsignal(-status) if status < 0 else f'exit status {status}'}."


def _serve(pipe: Connection, device: str, threads: int) -> None:
    end_at_ctrl_c()  # a trainer saves first
    tqdm.set_lock(threading.RLock())  # its own lock is a semaphore, which a killed process leaves behind
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while pipe.recv().run(device, threads):
            pipe.send("done")
            if keras := sys.modules.get("keras"):
                keras.backend.clear_session()  # frees the last model


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
