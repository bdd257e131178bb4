"""Run a model on token ids, with hooks, in batches of like length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from experiments.lab.compiled import Known, Visit, compiled
from experiments.lab.hooks import Hooks, applied, stages_in_order
from experiments.lab.states import States
from transformer.data.batches import padded
from transformer.data.sentences import END, PAD, START
from transformer.errors import HelixError
from transformer.model.stages import COMBINER_INPUTS

_BATCH = 32
_ACROSS = "cross"  # the key of cross-attention, beside each side's own
ByName = dict[str, np.ndarray]
Ids = Sequence[np.ndarray]  # each from [START], and cut to the model's length


def read(
    model: Any,
    vocabularies: Sequence[Sequence[str]],
    sources: Ids,
    targets: Ids,
    hooks: Hooks,
    earlier: Sequence[States] = (),
) -> Iterator[tuple[int, States]]:
    """Each pair's index and states, shortest first. The decoder is fed the target, as it is in training.

    The pairs' `earlier` states, if they are given, stand for everything before the first hook.
    """
    output = np.array(model.output_.kernel), np.array(model.output_.bias)
    starts = _starts(hooks, model.config.layers) if earlier else []
    for batch in _batches(sources):
        known = {stage: padded([earlier[i][stage] for i in batch]) for stage in starts}
        seen: ByName = {}
        fed = padded([sources[i] for i in batch]), padded([targets[i][:-1] for i in batch])
        _last_states(model, *fed, hooks, known, seen)
        for row, index in enumerate(batch):
            source, target = ids = sources[index], targets[index]
            own, attention = _of_one(seen, row, {"encoder": len(source), "decoder": len(target) - 1})
            if earlier:
                own, attention = _after(earlier[index], own, attention)
            read, written = ([tokens[i] for i in side] for tokens, side in zip(vocabularies, ids, strict=True))
            across = attention.pop(_ACROSS)
            yield index, States(read, written[:-1], written[1:], across, attention, own, ids, output, model.config)


def rerun(
    model: Any, vocabularies: Sequence[Sequence[str]], earlier: Sequence[States], hooks: Hooks
) -> Iterator[tuple[int, States]]:
    """`read`, for the pairs of these states."""
    kernel = np.asarray(model.output_.kernel)
    origins = {id(each._output): each for each in earlier}.values()
    if not all(each._config == model.config and np.array_equal(each._output[0], kernel) for each in origins):
        raise HelixError("These states are another model's, or its weights have changed. Call `hidden_states` again.")
    return read(model, vocabularies, [s._ids[0] for s in earlier], [s._ids[1] for s in earlier], hooks, earlier)


def decode(model: Any, sources: Ids, hooks: Hooks) -> list[np.ndarray]:
    """Greedy decoding without a cache, since a hook may change any row of the target so far."""
    from transformer.model.decoding import one_key_allowed

    targets: dict[int, np.ndarray] = {}
    encoded = f"encoder.{model.config.layers}"
    later = {stage: hook for stage, hook in hooks.items() if stage.startswith("decoder")}
    for rows in _batches(sources):
        source, target = padded([sources[i] for i in rows]), np.full((len(rows), 1), START, np.int32)
        with one_key_allowed():
            memory = np.asarray(compiled(model).encoded(source, _visit(hooks, source, target)))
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


def _starts(hooks: Hooks, layers: int) -> list[str]:
    """The stages from which a pass with these hooks can go on: the first hooked, and the encoder's last before it."""
    stages = stages_in_order(layers)
    first = min(hooks, key=stages.index, default=stages[-1])
    encoded = [f"encoder.{layers}"] if first.startswith("decoder") else []
    return encoded if first.endswith(COMBINER_INPUTS) else [*encoded, first]


def _last_states(
    model: Any,
    source: np.ndarray,
    target: np.ndarray,
    hooks: Hooks,
    known: Known,
    seen: ByName | None = None,
) -> np.ndarray:
    from transformer.model.decoding import one_key_allowed

    with one_key_allowed():
        return np.asarray(compiled(model).last_states(source, target, _visit(hooks, source, target, seen), known))


def _visit(hooks: Hooks, source: np.ndarray, target: np.ndarray, seen: ByName | None = None) -> Visit:
    """Applies the hooks to this batch. `seen` is filled with the states and the attention of each stage that is run."""
    lengths = {side: np.count_nonzero(ids != PAD, axis=1) for side, ids in (("encoder", source), ("decoder", target))}

    def visit(name: str, x: Any) -> Any:
        if name in hooks:
            x = applied(hooks[name], name, x, lengths[name.partition(".")[0]])
        if seen is not None and not name.endswith(COMBINER_INPUTS):
            seen[name] = np.asarray(x)
        return x

    return visit


def _of_one(seen: ByName, row: int, tokens: dict[str, int]) -> tuple[ByName, ByName]:
    """One row's states by stage, and its attention by side or `_ACROSS`, all without padding."""
    states, layers = {}, defaultdict(list)
    for name, batch in seen.items():
        side, *_, kind = name.split(".")
        if kind == "cross_attention":
            layers[_ACROSS].append(batch[row, :, : tokens[side], : tokens["encoder"]])
        elif kind == "self_attention":
            layers[side].append(batch[row, :, : tokens[side], : tokens[side]])
        else:
            states[name] = batch[row, : tokens[side]].copy()
    return states, {key: np.stack(weights) for key, weights in layers.items()}


def _after(earlier: States, states: ByName, attention: ByName) -> tuple[ByName, ByName]:
    """The same, with copies of the stages and the layers that were not run."""
    whole = {}
    for key, weights in (earlier.self_attention | {_ACROSS: earlier.cross_attention}).items():
        last = attention.get(key, weights[:0])
        whole[key] = np.concatenate([weights[: len(weights) - len(last)], last])
    return {stage: states[stage] if stage in states else old.copy() for stage, old in earlier.items()}, whole
