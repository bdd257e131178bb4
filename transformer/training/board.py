"""A run's log for TensorBoard. Its own writer would hide a full disk in a thread, so this appends the events itself."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from transformer.training.checkpoints import Progress

FOLDER = "tensorboard"
EVERY = 50  # steps between the points of the training loss


class Board:
    """Each start of training writes a file, and tells TensorBoard to forget the steps that it will do again."""

    def __init__(self, run_folder: Path, progress: Progress) -> None:
        self._path = run_folder / FOLDER / f"events.out.tfevents.{time.time_ns()}.{os.getpid()}"
        self._path.parent.mkdir(exist_ok=True)
        first = not any(self._path.parent.iterdir())
        self._write(file_version="brain.Event:2")
        self._write(step=progress.step + 1, session_log=SessionLog(status=SessionLog.START))
        if first:  # the run may have a past without a log
            for row in progress.history:
                self.epoch(row)
        self._step, self._sums = progress.step, progress.sums

    def steps(self, progress: Progress) -> None:
        """Now and then, the mean loss for a token since the last point."""
        if progress.step - self._step >= EVERY:
            loss, _, labels = (now - before for now, before in zip(progress.sums, self._sums, strict=True))
            self._scalars(progress.step, {"steps/train_loss": loss / labels})
            self._step, self._sums = progress.step, progress.sums

    def epoch(self, row: Mapping[str, Any]) -> None:
        self._scalars(row["step"], {f"epochs/{name}": row[name] for name in row if name not in ("epoch", "step")})
        self._step, self._sums = row["step"], Progress().sums

    def _scalars(self, step: int, values: Mapping[str, float | None]) -> None:
        known = [Summary.Value(tag=tag, simple_value=value) for tag, value in values.items() if value is not None]
        self._write(step=step, summary=Summary(value=known))

    def _write(self, **fields: Any) -> None:
        with self._path.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
