"""Do the same to each resample, on several cores. Its small products and k-means gain nothing from threads."""

import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

import joblib
import numpy as np

from experiments.spawning import ctrl_c_held
from transformer.errors import HelixError
from transformer.progress import progress

T = TypeVar("T")
_FEWEST = 10  # draws: fewer take less time than the processes take to start
_MOST_PROCESSES = 8


def spread(function: Callable[[Any], T], draws: Sequence[Any] | np.ndarray, label: str) -> list[T]:
    """The function and its arguments are copied to other processes, so they must not hold a model."""
    processes = min(joblib.cpu_count(), _MOST_PROCESSES) if len(draws) >= _FEWEST else 1
    pool = joblib.Parallel(processes, return_as="generator", initializer=_follow, initargs=(os.getpid(),))
    try:
        with pool:
            with ctrl_c_held():
                results = pool(map(joblib.delayed(function), draws))
            return list(progress(results, label, total=len(draws)))
    except BrokenExecutor:
        raise HelixError(
            "A process that was measuring resamples was killed. If memory ran out, set LOKY_MAX_CPU_COUNT=1. "
            "The same command goes on from the parts that are stored."
        ) from None


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
