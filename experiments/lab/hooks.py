"""A user's hooks, each for one sentence's states, applied to a padded batch."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from transformer.errors import HelixError
from transformer.model.stages import COMBINER_INPUTS

Hook = Callable[[np.ndarray], np.ndarray]  # one sentence's (tokens, d_model), to what takes its place
Hooks = Mapping[str, Hook]  # by stage


def stages_in_order(layers: int) -> list[str]:
    names = *COMBINER_INPUTS, "combiner", *range(1, layers + 1)
    return [f"{side}.{name}" for side in ("encoder", "decoder") for name in names]


def checked(hooks: Hooks | None, layers: int) -> Hooks:
    """A misspelt stage would otherwise change nothing, and look like a result."""
    if hooks is None:
        return {}
    if not isinstance(hooks, Mapping):
        raise HelixError(f"Give hooks as a dict, {{stage: function}}, and not as a {type(hooks).__name__}.")
    stages = stages_in_order(layers)
    for stage, hook in hooks.items():
        if stage not in stages:
            raise HelixError(f"There is no stage {stage!r} to hook. The stages are {', '.join(stages)}.")
        if not callable(hook):
            raise HelixError(f"The hook at {stage} is a {type(hook).__name__}. Give a function of the states.")
    return hooks


def applied(hook: Hook, stage: str, batch: Any, lengths: np.ndarray) -> np.ndarray:
    """`batch` is (sentences, positions, d_model). The hook gets copies, which it may change or keep."""
    changed = np.array(batch, np.float32)
    for states, length in zip(changed, lengths, strict=True):
        new, shape = np.asarray(hook(states[:length].copy())), (int(length), states.shape[1])
        if new.shape != shape or new.dtype.kind not in "fiu":
            gave = f"the shape {new.shape}" if new.ndim and new.dtype.kind in "fiu" else "no array of real numbers"
            raise HelixError(f"The hook at {stage} returned {gave}. Return states of the shape given, here {shape}.")
        with np.errstate(over="ignore"):
            states[:length] = new
        if not np.isfinite(states[:length]).all():
            raise HelixError(f"The hook at {stage} returned values that are not finite in float32.")
    return changed
