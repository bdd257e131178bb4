"""Train a run in its folder, or go on with it. This module decides whether to; `loop` does the work."""

import errno
import os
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

_SMALLER = "A smaller --d-model, --layers, --heads, --dff or --batch-size needs less."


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

    `on_step(step, steps)` is told of each step, or on a GPU of each stretch of them. SIGTERM and Ctrl-C save a
    checkpoint, and then take their course.
    """
    folder = run_folder(config, prepared, runs)
    if run := finished_run(config, prepared, runs, history_only=False):
        run.check_whole()
        say(f"{folder} is finished already.")
        return run
    _require_memory(config, prepared)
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
    except Exception as error:
        if not runtime.is_out_of_memory(error):
            raise
        raise HelixError(f"Training {folder} ran out of memory. Run fewer jobs at once. {_SMALLER}") from None


def _require_memory(config: RunConfig, prepared: Prepared) -> None:
    """Refuse what surely can't fit: the weights with their gradients and moments, and an average batch's states."""
    model, train, words = config.model, prepared.train, len(prepared.target_vocabulary)
    layer = 3 * 4 * model.heads * model.key_dim + 2 * 2 * model.dff  # an encoder's and a decoder's
    weights = model.d_model * (model.layers * layer + len(prepared.source_vocabulary) + 2 * words)
    length = min(train.source.lengths.mean(), train.target.lengths.mean(), model.max_length)
    kept = 3 * 2 * model.heads * (min(model.key_dim, model.d_model) + length) + 2 * model.dff  # for a token, likewise
    states = min(config.training.batch_size, len(train)) * length * (model.layers * kept + words)
    needed, memory = 4 * (4 * weights + states), os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if needed > memory:
        raise HelixError(
            f"Training a model of this size takes over {needed / 1e9:,.0f} GB, and this machine has "
            f"{memory / 1e9:,.0f} GB. {_SMALLER}"
        )
