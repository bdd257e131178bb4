"""Keep a run's folder up to date with its state."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from transformer import runtime, storage
from transformer.errors import HelixError
from transformer.model import weights
from transformer.training import combiner_check
from transformer.training.board import Board
from transformer.training.checkpoints import Checkpoints, Progress
from transformer.training.run import RECORD, REMEDY, WEIGHTS, Run
from transformer.training.shorter import shorter_run
from transformer.training.state import TrainingState

CHECKPOINT_SECONDS = 120


class Recorder:
    """Brings a new state to the folder's newest checkpoint, or else starts the folder. The caller holds its lock."""

    def __init__(self, state: TrainingState, folder: Path) -> None:
        self._state, self.checkpoints = state, Checkpoints(folder)
        prepared = state.prepared
        corpus = prepared.name, prepared.fingerprint, prepared.languages
        self.run = Run(folder, state.config, *corpus, False, [], state.initial_ratios, prepared.tokenizer)
        stored = Run.open(folder) if (folder / RECORD).exists() else None
        if checkpoint := self.checkpoints.load():
            self.run = stored or self.run
            self.run.check_combiner(prepared)
            state.restore(*checkpoint)
        elif self.run.history() or (folder / WEIGHTS).exists():
            lost = "checkpoints are" if stored else f"{RECORD} is"
            raise HelixError(f"{folder} has been trained, and its {lost} missing. {REMEDY}")
        elif shorter := shorter_run(self.run, prepared, runtime.environment()):
            self._start_from(*shorter)
        else:
            combiner_check.record(self.run)
            self.save_epoch()
        if self.run.environments[-1:] != [environment := runtime.environment()]:
            self.run.environments.append(environment)
        self.run.save_vocabularies(prepared)
        self.run.save_history(state.progress.history)
        self.run.save_record()
        self.board = Board(folder, state.progress)
        self._saved = time.monotonic()

    def checkpoint_due(self) -> bool:
        return time.monotonic() - self._saved > CHECKPOINT_SECONDS

    def save_checkpoint(self) -> None:
        self._saved = time.monotonic()
        self.checkpoints.save(self._state.arrays(), self._state.progress)
        self.run.save_history(self._state.progress.history)  # afterwards, so that a row always has its checkpoint

    def save_epoch(self) -> None:
        self._save_weights(self.run.weights_path(len(self._state.progress.history)))

    def finish(self) -> Run:
        self._save_weights(self.run.folder / WEIGHTS)
        run = replace(self.run, finished=True)
        run.save_record()
        self.checkpoints.keep(1)
        return run

    def _start_from(self, shorter: Run, arrays: dict[str, np.ndarray], progress: Progress) -> None:
        """The checkpoint comes last, so that a folder that has it has all."""
        self._state.restore(shorter.folder, arrays, progress)
        combiner_check.record(self.run)
        for epoch in shorter.epochs_kept():
            with shorter.weights_path(epoch).open("rb") as old, storage.replacing(self.run.weights_path(epoch)) as new:
                shutil.copyfileobj(old, new)
        self.save_epoch()
        self.run.environments.extend(shorter.environments)
        self.checkpoints.save(arrays, progress)

    def _save_weights(self, path: Path) -> None:
        named = weights.named_weights(self._state.model)
        storage.write_arrays(path, {name: weight.numpy().astype(np.float16) for name, weight in named.items()})
