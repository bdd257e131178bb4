"""All that changes as a run trains, and the step that changes it. Nothing here touches a file."""

import time
from collections.abc import Iterator, Mapping
from itertools import count, islice
from typing import Any

import numpy as np
from keras import ops

from transformer import runtime
from transformer.config import RunConfig
from transformer.data.batches import epoch_batches
from transformer.data.prepared import Prepared
from transformer.errors import HelixError
from transformer.fast.transformer import FastTransformer
from transformer.model import weights
from transformer.training.checkpoints import Progress
from transformer.training.ratios import Ratios
from transformer.training.steps import Steps

GPU_STRETCH = 50  # steps that a GPU is given before the host waits for it, and reads their losses
_RELEASE_EVERY = 25  # stretches


class NotFinite(Exception):
    """Training has diverged. The message says what showed it, such as "The loss"."""


class TrainingState:
    """A run at its start: the model, the optimizer, and how far they have come."""

    def __init__(self, config: RunConfig, prepared: Prepared) -> None:
        self.config, self.prepared, self.progress = config, prepared, Progress()
        self.total_steps = config.training.total_steps(len(prepared.train))
        sizes = len(prepared.source_vocabulary), len(prepared.target_vocabulary)
        with runtime.precision(config.training.precision):
            self.model = FastTransformer(config.model, *sizes, config.seed, aligned=runtime.on_gpu())
        self._steps = Steps(self.model, config.training, xla=runtime.on_gpu())
        self.stretch = GPU_STRETCH if runtime.on_gpu() else 1
        self._variables = weights.named_variables(self.model)
        self._variables |= weights.named_variables(self._steps.optimizer, "optimizer.")
        self._ratios = Ratios(prepared)
        self.initial_ratios = self._ratios.of(self.model)
        if not all(ratio is None or np.isfinite(ratio) for ratio in self.initial_ratios.values()):
            raise HelixError(f"The combiner {config.model.method} overflows before training. Try a smaller w.")
        self._clock = time.monotonic()

    @property
    def finished(self) -> bool:
        return self.progress.step >= self.total_steps

    def stretches(self) -> Iterator[bool]:
        """Train to the end, pausing after each stretch of steps to say whether it ended an epoch or the run."""
        pairs, training = len(self.prepared.train), self.config.training
        self._clock, stretches = time.monotonic(), count()
        while not self.finished:
            epoch, done = divmod(self.progress.step, training.steps_per_epoch(pairs))
            left = epoch_batches(pairs, training.batch_size, self.config.seed, epoch + 1)[done:]
            left = left[: self.total_steps - self.progress.step]
            batches, end = self._steps.packed(self.prepared.train, left), self.progress.step + len(left)
            while self.progress.step < end:
                self._count(self._steps.train(islice(batches, self.stretch)))
                if next(stretches) % _RELEASE_EVERY == 0:
                    runtime.release_memory()
                yield self.progress.step == end

    def end_epoch(self) -> dict[str, Any]:
        """Validate, and return the history's new row."""
        runtime.release_memory()
        loss, accuracy = self._steps.validate(self.prepared.validation)
        runtime.release_memory()
        if not np.isfinite(loss):
            raise NotFinite("The validation loss")
        self._count_time()
        history, (total, right, labels) = self.progress.history, self.progress.sums
        row = {
            "epoch": len(history) + 1,
            "step": self.progress.step,
            "train_loss": total / labels,
            "train_accuracy": right / labels,
            "validation_loss": loss,
            "validation_accuracy": accuracy,
            "seconds": round(self.progress.seconds, 1),
            **self._ratios.of(self.model),
        }
        self.progress = Progress(self.progress.step, history=[*history, row])
        return row

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights, the dropout states and the optimizer, as a checkpoint holds them. A CPU's aren't copied."""
        self._steps.settle()
        arrays = {name: np.asarray(ops.reshape(each.value, each.shape)) for name, each in self._variables.items()}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise NotFinite("A weight")
        return arrays

    def restore(self, origin: object, arrays: Mapping[str, np.ndarray], progress: Progress) -> None:
        self._steps.settle()
        weights.assign(self._variables, arrays, origin)
        self.progress = progress

    def _count(self, steps: np.ndarray) -> None:
        """Step by step, so that the length of a stretch changes no digit."""
        for sums in steps:
            if not np.isfinite(sums).all():
                raise NotFinite("The loss")
            self.progress.step += 1
            self.progress.sums = (self.progress.sums + sums).tolist()
        self._count_time()

    def _count_time(self) -> None:
        self._clock, before = time.monotonic(), self._clock
        self.progress.seconds += self._clock - before
