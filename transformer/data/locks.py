"""The cache is shared by all runs, so one process at a time makes an entry."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from transformer.progress import say


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """The system releases a killed process's lock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    held = filelock.FileLock(f"{path}.lock")
    try:
        held.acquire(timeout=2)
    except filelock.Timeout:
        say(f"Waiting for another process, which is making {path}.")
        held.acquire()
    try:
        yield
    finally:
        held.release()
