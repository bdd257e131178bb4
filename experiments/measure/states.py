"""Run sentences through a model, and keep the hidden states of one side as a table with a row for each token."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.lab.compiled import compiled
from transformer.data.batches import pad
from transformer.data.sentences import PAD, Pairs
from transformer.errors import HelixError
from transformer.progress import progress

_BATCH = 64


@dataclass(frozen=True, eq=False)
class Tokens:
    """Rows are in reading order, sentence after sentence."""

    ids: np.ndarray  # (tokens,)
    positions: np.ndarray  # (tokens,)
    sentences: np.ndarray  # (tokens,) 0 for the first sentence that was asked for, and so on
    states: dict[str, np.ndarray]  # stage, such as "encoder.4" -> (tokens, d_model)

    def where(self, rows: np.ndarray) -> "Tokens":
        states = {stage: values[rows] for stage, values in self.states.items()}
        return Tokens(self.ids[rows], self.positions[rows], self.sentences[rows], states)


def read_states(
    model: Any, pairs: Pairs, indices: np.ndarray, max_length: int, windows: Mapping[str, int], padded: bool = False
) -> dict[str, Tokens]:
    """For each side in `windows`, its states at positions below that window. The decoder is fed the reference.

    With `padded`, all the sentences are padded to the longest, and the padded positions get rows too.
    """
    source, target, _ = pad(pairs, indices, max_length)
    if not padded:
        target = target[:, : windows.get("decoder", 2)]  # no decoder state depends on a later token
    ids = {"encoder": source, "decoder": target}
    tables, rows = {}, {}
    for side, window in windows.items():
        wanted = (ids[side][:, :window] != PAD) | padded
        sentences, positions = np.nonzero(wanted)
        tables[side] = Tokens(ids[side][sentences, positions], positions, sentences, {})
        rows[side] = np.where(wanted, wanted.cumsum().reshape(wanted.shape) - 1, -1)

    order = np.argsort(np.count_nonzero(source != PAD, axis=1), kind="stable")
    for start in progress(range(0, len(order), _BATCH), "Reading hidden states", unit="batch"):
        batch = order[start : start + _BATCH]
        sources, targets = (side[batch] if padded else _trimmed(side[batch]) for side in (source, target))
        for stage, states in compiled(model).hidden_states(sources, targets, tuple(windows)).items():
            side = stage.partition(".")[0]
            table, places = tables[side], rows[side][batch, : states.shape[1]]
            values = states[:, : places.shape[1]][places >= 0]
            if not np.isfinite(values).all():
                raise HelixError(f"The states at {stage} are not finite, so training diverged. Train the run again.")
            if stage not in table.states:
                table.states[stage] = np.empty((len(table.ids), states.shape[2]), np.float32)
            table.states[stage][places[places >= 0]] = values
    return tables


def _trimmed(ids: np.ndarray) -> np.ndarray:
    return ids[:, : np.count_nonzero(ids != PAD, axis=1).max()]
