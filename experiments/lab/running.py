"""Run a model on token ids, with hooks, in batches of like length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from experiments.lab.compiled import compiled
from experiments.lab.hooks import COMBINER_INPUTS, Hooks, applied
from experiments.lab.states import States
from transformer.data.sentences import END, PAD, START

_BATCH = 32
Ids = Sequence[np.ndarray]  # each from [START], and cut to the model's length


def read(
    model: Any, vocabularies: Sequence[Sequence[str]], sources: Ids, targets: Ids, hooks: Hooks
) -> Iterator[tuple[int, States]]:
    """Each pair's index and states, shortest first. The decoder is fed the target, as it is in training."""
    output = np.array(model.output_.kernel), np.array(model.output_.bias)
    for batch in _batches(sources):
        seen = _seen(model, [sources[i] for i in batch], [targets[i][:-1] for i in batch], hooks)
        for row, index in enumerate(batch):
            source, target = sources[index], targets[index]
            own, attention = _of_one(seen, row, {"encoder": len(source), "decoder": len(target) - 1})
            read, written = (
                [tokens[i] for i in ids] for tokens, ids in zip(vocabularies, (source, target), strict=True)
            )
            within = {side: attention[side, "self_attention"] for side in ("encoder", "decoder")}
            across = attention["decoder", "cross_attention"]
            yield index, States(read, written[:-1], written[1:], across, within, own, target[1:], output)


def decode(model: Any, sources: Ids, hooks: Hooks) -> list[np.ndarray]:
    """Greedy decoding without a cache, since a hook may change any row of the target so far."""
    targets: dict[int, np.ndarray] = {}
    encoded = f"encoder.{model.config.layers}"
    later = {stage: hook for stage, hook in hooks.items() if stage.startswith("decoder")}
    for rows in _batches(sources):
        source, target = _padded([sources[i] for i in rows]), np.full((len(rows), 1), START, np.int32)
        memory = _seen(model, list(source), list(target), {s: hooks[s] for s in hooks.keys() - later})[encoded]
        while len(rows):
            last = _last_states(model, source, target, later, {encoded: memory})[:, -1]
            target = np.c_[target, np.asarray(model.output_(last))[:, PAD + 1 :].argmax(axis=1) + PAD + 1]
            going = (target[:, -1] != END) & (target.shape[1] <= model.config.max_length)
            targets.update(zip(rows[~going], target[~going].astype(np.int32), strict=True))
            rows, source, target, memory = (each[going] for each in (rows, source, target, memory))
    return [targets[index] for index in range(len(sources))]


def _batches(sources: Ids) -> list[np.ndarray]:
    order = np.argsort([len(source) for source in sources], kind="stable")
    return [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]


def _padded(sentences: Ids) -> np.ndarray:
    longest = max(map(len, sentences))
    return np.array([np.pad(ids, (0, longest - len(ids)), constant_values=PAD) for ids in sentences], np.int32)


def _last_states(
    model: Any,
    source: np.ndarray,
    target: np.ndarray,
    hooks: Hooks,
    given: dict[str, np.ndarray],
    seen: dict[str, np.ndarray] | None = None,
) -> np.ndarray:
    """`given` replaces a stage's states for the whole batch, and `seen` is filled with every stage's."""
    from transformer.model.decoding import one_key_allowed

    lengths = {side: np.count_nonzero(ids != PAD, axis=1) for side, ids in (("encoder", source), ("decoder", target))}

    def visit(name: str, x: Any) -> Any:
        x = given.get(name, x)
        if name in hooks:
            x = applied(hooks[name], name, x, lengths[name.partition(".")[0]])
        if seen is not None and not name.endswith(COMBINER_INPUTS):
            seen[name] = np.asarray(x)
        return x

    with one_key_allowed():
        return np.asarray(compiled(model).last_states(source, target, hook=visit))


def _seen(model: Any, sources: Ids, targets: Ids, hooks: Hooks) -> dict[str, np.ndarray]:
    seen: dict[str, np.ndarray] = {}
    _last_states(model, _padded(sources), _padded(targets), hooks, {}, seen)
    return seen


def _of_one(
    seen: dict[str, np.ndarray], row: int, tokens: dict[str, int]
) -> tuple[dict[str, np.ndarray], dict[tuple[str, str], np.ndarray]]:
    """One row's states by stage, and its attention by side and kind, all without padding."""
    states, layers = {}, defaultdict(list)
    for name, batch in seen.items():
        side, *_, kind = name.split(".")
        if kind.endswith("attention"):
            keys = tokens["encoder" if kind == "cross_attention" else side]
            layers[side, kind].append(batch[row, :, : tokens[side], :keys])
        else:
            states[name] = batch[row, : tokens[side]].copy()
    return states, {key: np.stack(weights) for key, weights in layers.items()}
