"""Run validation pairs through a model, with one of its tensors changed, and keep the loss and the attention."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiments.analysis.resampling import Estimate, estimate
from transformer.data.sentences import PAD

Batches = Sequence[tuple[np.ndarray, ...]]  # each as `pad` gives it
Change = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (a tensor, its side's ids) -> what takes its place
Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (attention before, and after) -> (queries,)


@dataclass(frozen=True, eq=False)
class Pass:
    """Everything has an entry for each pair, without its padding."""

    losses: list[np.ndarray]  # of each label
    attention: dict[str, list[np.ndarray]]  # such as "decoder.2.cross_attention" -> (heads, queries, keys)
    encoded: list[np.ndarray]  # the encoder's output, (tokens, d_model)

    def loss(self, draws: np.ndarray) -> np.ndarray:
        """Each draw's cross-entropy for a token."""
        return (draws @ [each.sum(dtype=float) for each in self.losses]) / (draws @ [*map(len, self.losses)])

    def moved(self, before: "Pass", names: Sequence[str], draws: np.ndarray, distance: Distance) -> Estimate:
        """How far these attentions moved from `before`, on average over their layers, heads and queries."""
        queries = draws @ [weights.shape[1] for weights in self.attention[names[0]]]
        layers = [zip(before.attention[name], self.attention[name], strict=True) for name in names]
        sums = np.mean([[distance(*pair).sum(dtype=float) for pair in layer] for layer in layers], axis=0)
        return estimate(draws @ sums / queries)


def run_pass(model: Any, batches: Batches, changes: Mapping[str, Change] | None = None) -> Pass:
    """`changes` are by the names that the hook of `Transformer.last_states` is shown."""
    from keras import ops

    losses: list[np.ndarray] = []
    attention: dict[str, list[np.ndarray]] = {}
    encoded: list[np.ndarray] = []
    ids: dict[str, np.ndarray] = {}

    def hook(name: str, x: Any) -> Any:
        side = name.partition(".")[0]
        if changes and name in changes:
            x = changes[name](np.array(x), ids[side]).astype(np.float32)
        queries, keys = (np.count_nonzero(ids[own] != PAD, axis=1) for own in (side, "encoder"))
        if name.endswith("cross_attention" if side == "decoder" else "self_attention"):
            rows = zip(np.asarray(x), queries, keys, strict=True)
            attention.setdefault(name, []).extend(weights[:, :q, :k].copy() for weights, q, k in rows)
        elif name == f"encoder.{model.config.layers}":
            encoded.extend(states[:k] for states, k in zip(np.asarray(x), keys, strict=True))
        return x

    for ids["encoder"], ids["decoder"], labels in batches:
        real = labels != PAD
        logits = model.output_(np.asarray(model.last_states(ids["encoder"], ids["decoder"], hook=hook))[real])
        by_token = np.asarray(ops.sparse_categorical_crossentropy(labels[real], logits, from_logits=True))
        losses.extend(np.split(by_token, real.sum(axis=1).cumsum()[:-1]))
    return Pass(losses, attention, encoded)
