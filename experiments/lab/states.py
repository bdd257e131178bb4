"""Everything that a model computes for one pair of sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from transformer.config import ModelConfig
from transformer.errors import HelixError


@dataclass(frozen=True, eq=False)
class States(Mapping[str, np.ndarray]):
    """A sentence's hidden states, each (tokens, d_model): `encoder.combiner`, `encoder.1`, … and then the decoder's."""

    source_tokens: list[str]  # the rows of the encoder's states
    target_tokens: list[str]  # the rows of the decoder's, from [START]
    next_tokens: list[str]  # what follows each target token, up to [END]
    cross_attention: np.ndarray = field(repr=False)  # (layers, heads, target tokens, source tokens)
    self_attention: dict[str, np.ndarray] = field(repr=False)  # by side: (layers, heads, queries, keys)
    _states: dict[str, np.ndarray] = field(repr=False)
    _ids: tuple[np.ndarray, np.ndarray] = field(repr=False)  # the source, and the whole target
    _output: tuple[np.ndarray, np.ndarray] = field(repr=False)  # the last layer's kernel and bias
    _config: ModelConfig = field(repr=False)  # untrained models of one seed share that kernel

    @cached_property
    def logits(self) -> np.ndarray:
        """(target tokens, vocabulary). They are large, so they are made when first asked for."""
        return self._logits()

    @cached_property
    def losses(self) -> np.ndarray:
        """(target tokens,) the cross-entropy of each next token, in nats."""
        logits = self._logits()
        logits -= logits.max(axis=1, keepdims=True)
        chosen = logits[np.arange(len(logits)), self._ids[1][1:]]
        return np.log(np.exp(logits, out=logits).sum(axis=1)) - chosen  # in place, and quicker than SciPy's logsumexp

    def _logits(self) -> np.ndarray:
        kernel, bias = self._output
        return next(reversed(self._states.values())) @ kernel + bias

    def __getitem__(self, name: str) -> np.ndarray:
        return self._states[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._states)

    def __len__(self) -> int:
        return len(self._states)


def as_states(given: object) -> States:
    if not isinstance(given, States):
        raise HelixError(f"Give what `hidden_states` returns, and not a {type(given).__name__}.")
    return given
