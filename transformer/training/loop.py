"""The training loop."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from transformer.errors import HelixError
from transformer.training.recorder import Recorder
from transformer.training.reporter import Reporter
from transformer.training.run import Run
from transformer.training.signals import deferred_signals
from transformer.training.state import NotFinite, TrainingState


def train_to_end(state: TrainingState, folder: Path, on_step: Callable[[int, int], None] | None = None) -> Run:
    recorder = Recorder(state, folder)
    with closing(Reporter(state, recorder.run, on_step)) as reporter, deferred_signals() as signals:
        try:
            _loop(state, recorder, reporter, signals)
        except NotFinite as what:
            raise reporter.divergence(what, recorder.checkpoints.paths()) from None
    if not state.finished:  # the signal's own handler let the program live
        raise HelixError(f"A signal stopped {recorder.run.name}. Train it again to go on.")
    return recorder.finish()


def _loop(state: TrainingState, recorder: Recorder, reporter: Reporter, signals: list[int]) -> None:
    for ends_epoch in state.stretches():
        recorder.board.steps(state.progress)
        if ends_epoch:
            reporter.epoch(row := state.end_epoch())
            recorder.board.epoch(row)
            recorder.save_epoch()
        reporter.steps()
        stop = bool(signals)  # read once, so that a stop always has its checkpoint
        if stop or ends_epoch or recorder.checkpoint_due():
            recorder.save_checkpoint()
        if stop:
            reporter.stopped()
            return
