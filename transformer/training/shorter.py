"""Find a finished run from whose end a longer one can go on. Nothing in a step depends on the run's length."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from transformer.config import RunConfig
from transformer.data.prepared import Prepared
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.checkpoints import Checkpoints, Progress
from transformer.training.run import RECORD, Run, platform_of


def shorter_run(
    run: Run, prepared: Prepared, environment: Mapping[str, Any]
) -> tuple[Run, dict[str, np.ndarray], Progress] | None:
    """The longest that serves among `run`'s neighbours, with its last checkpoint."""
    pairs, candidates = len(prepared.train), {}
    for record in run.folder.parent.glob(f"*/{RECORD}"):
        with suppress(HelixError):  # a damaged run is reported when it is the one asked for
            other = Run.open(record.parent)
            steps = other.config.training.total_steps(pairs)
            if (
                other.finished
                and (other.fingerprint, _endless(other.config)) == (run.fingerprint, _endless(run.config))
                and steps <= run.config.training.total_steps(pairs)
                and steps % run.config.training.steps_per_epoch(pairs) == 0  # or its last row is half an epoch's
                and set(map(platform_of, other.environments)) == {platform_of(environment)}
            ):
                candidates[steps, other.folder] = other
    for (steps, folder), other in sorted(candidates.items(), reverse=True):
        with suppress(HelixError):
            if (checkpoint := Checkpoints(folder).load()) and checkpoint[2].step == steps:
                other.check_combiner(prepared)
                say(f"Going on from the end of {folder}, which stays as it is.")
                return other, *checkpoint[1:]
        say(f"{folder} has lost its last checkpoint, or its combiner has changed, so this run can't start from it.")
    return None


def _endless(config: RunConfig) -> RunConfig:
    return replace(config, training=replace(config.training, epochs=1, max_steps=None))
