"""Do the same to each resample, on several cores. Its small products and k-means gain nothing from threads."""

import signal
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import joblib
import numpy as np

from transformer.progress import progress

T = TypeVar("T")
_FEWEST = 10  # draws: fewer take less time than the processes take to start
_MOST_PROCESSES = 8


def spread(function: Callable[[Any], T], draws: Sequence[Any] | np.ndarray, label: str) -> list[T]:
    """The function and its arguments are copied to other processes, so they must not hold a model."""
    processes = min(joblib.cpu_count(), _MOST_PROCESSES) if len(draws) >= _FEWEST else 1
    pool = joblib.Parallel(processes, return_as="generator", initializer=_leave_interrupts_to_the_parent)
    results = pool(map(joblib.delayed(function), draws))
    return [result for _, result in zip(progress(draws, label), results, strict=True)]


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
