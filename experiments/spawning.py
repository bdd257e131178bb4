"""Start other processes, which Ctrl-C must not end with a traceback: a terminal sends it to all of them."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any, TypeVar

T = TypeVar("T")
SPAWN = multiprocessing.get_context("spawn")  # TensorFlow doesn't survive a fork


@contextmanager
def ctrl_c_held() -> Iterator[None]:
    """Processes that start meanwhile inherit the hold, which lasts through their imports."""
    resource_tracker.ensure_running()  # if it started later, it would lift the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def end_at_ctrl_c() -> None:
    """Lift the hold in a new process. Ctrl-C then ends it quietly, as SIGTERM does."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})


class Elsewhere(ProcessPoolExecutor):
    """One other process, which starts with its first task."""

    def __init__(self) -> None:
        super().__init__(1, SPAWN, initializer=end_at_ctrl_c)

    def submit(self, function: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        with ctrl_c_held():
            return super().submit(function, *arguments, **options)
