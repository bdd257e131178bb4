"""The training loop."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import keras
import numpy as np

from transformer import runtime, storage
from transformer.config import RunConfig
from transformer.data.batches import epoch_batches
from transformer.data.prepared import Prepared
from transformer.errors import HelixError
from transformer.fast.optimizer import make_optimizer
from transformer.model import weights
from transformer.model.transformer import Transformer
from transformer.progress import progress, say
from transformer.training.checkpoints import Checkpoints, Progress
from transformer.training.run import RECORD, REMEDY, WEIGHTS, Run
from transformer.training.signals import deferred_signals
from transformer.training.steps import Steps

CHECKPOINT_SECONDS = 120


class Trainer:
    """A model at its run's newest checkpoint. The caller holds the run's lock."""

    def __init__(self, config: RunConfig, prepared: Prepared, folder: Path) -> None:
        self.config, self.prepared, self.checkpoints = config, prepared, Checkpoints(folder)
        self.total_steps = config.training.total_steps(len(prepared.train))
        sizes = len(prepared.source_vocabulary), len(prepared.target_vocabulary)
        with _precision(config.training.precision):
            self.model = Transformer(config.model, *sizes, config.seed)
        optimizer = make_optimizer(config.training)
        environment = runtime.environment()
        self.steps = Steps(self.model, optimizer, xla=runtime.on_gpu())
        self.variables = weights.named_variables(self.model)
        self.variables |= {f"optimizer.{number}": variable for number, variable in enumerate(optimizer.variables)}
        self.counts = _counts(prepared.train.source.ids, sizes[0]), _counts(prepared.train.target.ids, sizes[1])

        ratios = self._ratios()
        if not np.isfinite(list(ratios.values())).all():
            raise HelixError(f"The combiner {config.model.method} overflows before training. Try a smaller w.")
        self.run = Run(
            folder,
            config,
            prepared.name,
            prepared.fingerprint,
            prepared.languages,
            False,
            [],
            ratios,
            prepared.tokenizer,
        )
        if (folder / RECORD).exists():
            self.run = Run.open(folder)
        self.progress = Progress()
        if checkpoint := self.checkpoints.load():
            path, arrays, self.progress = checkpoint
            weights.assign(self.variables, arrays, path)
        elif self.run.history() or (folder / WEIGHTS).exists():
            lost = "checkpoints are" if (folder / RECORD).exists() else f"{RECORD} is"
            raise HelixError(f"{folder} has been trained, and its {lost} missing. {REMEDY}")
        else:
            self._save_weights(self.run.weights_path(0))
        if self.run.environments[-1:] != [environment]:
            self.run.environments.append(environment)
        self.run.save_vocabularies(prepared)
        self.run.save_history(self.progress.history)
        self.run.save_record()
        say(
            f"{'Resuming' if checkpoint else 'Training'} {folder} on {environment['device']} with "
            f"{environment['backend']}, from step {self.progress.step:,} of {self.total_steps:,}."
        )

    def finish(self, on_step: Callable[[int, int], None] | None = None) -> Run:
        state, pairs = self.progress, self.prepared.train
        clock = saved = time.monotonic()
        bar = progress(
            None, self.config.model.method, total=self.total_steps, initial=state.step, unit="step", smoothing=0.02
        )
        with bar, deferred_signals() as stopping:
            for indices, ends_epoch in self._batches():
                sums = self.steps.train(self.steps.pack(pairs, indices))
                if not np.isfinite(sums).all():
                    self._diverged("The loss")
                state.step += 1
                state.sums = (state.sums + sums).tolist()
                validation = self.steps.validate(self.prepared.validation) if ends_epoch else None
                clock, before = time.monotonic(), clock
                state.seconds += clock - before
                if validation:
                    self._end_epoch(*validation)
                if on_step:
                    on_step(state.step, self.total_steps)
                stop = bool(stopping)
                if stop or ends_epoch or clock - saved > CHECKPOINT_SECONDS:
                    self._save_checkpoint()
                    saved = clock
                if stop:
                    say(f"Stopped and saved at step {state.step:,}. The same command goes on from there.")
                    break
                bar.update()
        if state.step < self.total_steps:  # the signal's own handler let the program live
            raise HelixError(f"A signal stopped {self.run.name}. Train it again to go on.")
        self._save_weights(self.run.folder / WEIGHTS)
        run = replace(self.run, finished=True)
        run.save_record()
        self.checkpoints.keep(1)
        return run

    def _batches(self) -> Iterator[tuple[np.ndarray, bool]]:
        """The batches that are left, and whether each is the last of its epoch or of the run."""
        pairs, training = len(self.prepared.train), self.config.training
        while self.progress.step < self.total_steps:
            epoch, done = divmod(self.progress.step, training.steps_per_epoch(pairs))
            left = epoch_batches(pairs, training.batch_size, self.config.seed, epoch + 1)[done:]
            left = left[: self.total_steps - self.progress.step]
            yield from ((indices, number == len(left)) for number, indices in enumerate(left, 1))

    def _end_epoch(self, loss: float, accuracy: float) -> None:
        if not np.isfinite(loss):
            self._diverged("The validation loss")
        state, (total, right, labels) = self.progress, self.progress.sums
        epoch = len(state.history) + 1
        row = {"epoch": epoch, "step": state.step, "train_loss": total / labels, "train_accuracy": right / labels}
        row |= {"validation_loss": loss, "validation_accuracy": accuracy, "seconds": round(state.seconds, 1)}
        state.history.append(row | self._ratios())
        say(
            f"Epoch {epoch}: training loss {total / labels:.4f}, validation loss {loss:.4f} and accuracy "
            f"{accuracy:.4f}, in {state.seconds:,.0f} s."
        )
        state.sums, state.seconds = [0.0, 0.0, 0.0], 0.0
        self._save_weights(self.run.weights_path(epoch))

    def _ratios(self) -> dict[str, float]:
        stacks = self.model.encoder, self.model.decoder
        return {f"{s.name}_ratio": s.semantic_ratio(counts) for s, counts in zip(stacks, self.counts, strict=True)}

    def _save_weights(self, path: Path) -> None:
        arrays = weights.to_arrays(weights.named_weights(self.model))
        storage.write_arrays(path, {name: array.astype(np.float16) for name, array in arrays.items()})

    def _save_checkpoint(self) -> None:
        arrays = weights.to_arrays(self.variables)
        if not all(np.isfinite(array).all() for array in arrays.values()):
            self._diverged("A weight")
        self.checkpoints.save(arrays, self.progress)
        self.run.save_history(self.progress.history)  # afterwards, so that a row always has its checkpoint

    def _diverged(self, what: str) -> NoReturn:
        kept = self.checkpoints.paths()
        raise HelixError(
            f"{what} of {self.run.name} is not finite after {self.progress.step:,} steps, so the run has stopped. "
            f"{f'The last good checkpoint is {kept[0]}.' if kept else 'It had no checkpoint yet.'} "
            "Try a smaller w, another seed, or float32."
        )


def _counts(ids: np.ndarray, vocabulary: int) -> np.ndarray:
    """In pieces, since bincount copies its input to twice the size."""
    return np.sum([np.bincount(piece, minlength=vocabulary) for piece in np.array_split(ids, 64)], axis=0)


@contextmanager
def _precision(policy: str) -> Iterator[None]:
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
