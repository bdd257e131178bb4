"""Progress bars and notes. Both go to standard error, which leaves standard output to results."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


class _Bar(tqdm):
    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        """A note draws the bar again even within its delay, and tqdm would then leave it in front of the results."""
        self.delay = 0
        return super().display(msg, pos)


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def progress(items: Iterable[Any] | None, description: str, **options: Any) -> tqdm:
    """A bar with the time left. Quick work shows none, and a log file gets a line only twice a minute."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return _Bar(items, desc=description, mininterval=interval, maxinterval=60, delay=2, leave=False, **options)
