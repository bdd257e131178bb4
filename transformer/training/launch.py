"""Train a run in its folder, or go on with it. This module decides whether to; `loop` does the work."""

import errno
from collections.abc import Callable
from pathlib import Path

import filelock

from transformer import runtime
from transformer.config import RunConfig
from transformer.data.prepared import Prepared
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training import combiner_check
from transformer.training.checkpoints import Checkpoints
from transformer.training.run import RECORD, Run


class RunInUse(HelixError):
    """Another process is training the run."""


def run_folder(config: RunConfig, prepared: Prepared, runs: Path | str) -> Path:
    return Path(runs) / config.run_name(prepared.fingerprint)


def finished_run(config: RunConfig, prepared: Prepared, runs: Path | str, history_only: bool = True) -> Run | None:
    """The run, if it is finished. One whose combiner has changed since is a HelixError: see `combiner_check.check`."""
    folder = run_folder(config, prepared, runs)
    if not (folder / RECORD).exists() or not (run := Run.open(folder)).finished:
        return None
    run.check_combiner(prepared, history_only)
    return run


def train(
    config: RunConfig, prepared: Prepared, runs: Path | str, on_step: Callable[[int, int], None] | None = None
) -> Run:
    """The finished run, in a folder under `runs` that is named after the settings and the corpus.

    `on_step(step, steps)` is told of each step. SIGTERM and Ctrl-C save a checkpoint, and then take their course.
    """
    folder = run_folder(config, prepared, runs)
    if run := finished_run(config, prepared, runs, history_only=False):
        run.check_whole()
        say(f"{folder} is finished already.")
        return run
    if not Checkpoints(folder).paths():
        combiner_check.require_importable(config.model)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / ".lock", blocking=False):  # the system releases a killed process's lock
            for partial in folder.rglob(".*.partial"):
                partial.unlink()
            runtime.start()
            from transformer.training.loop import train_to_end
            from transformer.training.state import TrainingState

            return finished_run(config, prepared, runs) or train_to_end(
                TrainingState(config, prepared), folder, on_step
            )
    except filelock.Timeout:
        raise RunInUse(f"Another process is training {folder}. Wait for it, or stop it first.") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        kept = Checkpoints(folder).paths()
        raise HelixError(
            f"The disk is full, or a limit on it is reached, while writing to {folder} ({error.strerror}). Make room "
            f"and run the same command: it falls back to {f'the checkpoint {kept[0].name}' if kept else 'the start'}."
        ) from None
