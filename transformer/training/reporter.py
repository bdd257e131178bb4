"""What a run tells its user as it trains."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from transformer import runtime
from transformer.errors import HelixError
from transformer.progress import progress, say
from transformer.training.run import Run
from transformer.training.state import NotFinite, TrainingState


class Reporter:
    """A progress bar and a line for each epoch. `on_step(step, steps)` is told after each stretch."""

    def __init__(self, state: TrainingState, run: Run, on_step: Callable[[int, int], None] | None) -> None:
        self._state, self._run, self._on_step = state, run, on_step
        step, steps, where = state.progress.step, state.total_steps, run.environments[-1]
        say(
            f"{'Resuming' if step else 'Training'} {run.folder} on {where['device']} with {where['backend']}, "
            f"from step {step:,} of {steps:,}."
        )
        if (precision := run.config.training.precision) not in runtime.native_precisions():
            say(
                f"Warning: this device lists no instructions for {precision.removeprefix('mixed_')}, "
                "so it will probably train more slowly than in float32. To use that, leave out --precision."
            )
        self._bar = progress(None, run.config.model.method, total=steps, initial=step, unit="step", smoothing=0.02)

    def steps(self) -> None:
        self._bar.update(self._state.progress.step - self._bar.n)
        if self._on_step:
            self._on_step(self._state.progress.step, self._state.total_steps)

    def epoch(self, row: Mapping[str, Any]) -> None:
        say(
            f"Epoch {row['epoch']}: training loss {row['train_loss']:.4f}, validation loss "
            f"{row['validation_loss']:.4f} and accuracy {row['validation_accuracy']:.4f}, in {row['seconds']:,.0f} s."
        )

    def stopped(self) -> None:
        say(f"Stopped and saved at step {self._state.progress.step:,}. The same command goes on from there.")

    def divergence(self, what: NotFinite, checkpoints: list[Path]) -> HelixError:
        kept = f"The last good checkpoint is {checkpoints[0]}." if checkpoints else "It had no checkpoint yet."
        return HelixError(
            f"{what} of {self._run.name} is not finite after {self._state.progress.step:,} steps, so the run has "
            f"stopped. {kept} Try a smaller w, another seed, or float32."
        )

    def close(self) -> None:
        self._bar.close()
