"""`load` and `Model`, as `experiments` exports them. See docs/python.md."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np

from experiments.lab import running
from experiments.lab.hooks import Hooks, checked
from experiments.lab.states import States, as_states
from experiments.study.selection import choose_run
from experiments.translation import Sentence, Translation, Translator
from transformer.data.text_files import MAX_LINE
from transformer.errors import HelixError
from transformer.training.run import Run

OneOrMany = Sentence | Iterable[Sentence]


class Model:
    """A model with its tokenizers. `load` and `train` make one.

    A sentence is text, or a NumPy array of token ids from [START] on. `hooks` maps a stage's name to a function, which
    gets one sentence's (tokens, d_model) states there and returns what takes their place.
    """

    def __init__(self, run: Run, network: Any = None) -> None:
        self._run, self._translator, self._trained = run, Translator(run, network), network is None

    def __repr__(self) -> str:
        return f"<Model: {self._run.description}{'' if self._trained else ', before training'}>"

    @property
    def folder(self) -> Path:
        """The run's folder, which `load` and the commands take."""
        return self._run.folder

    @property
    def keras(self) -> Any:
        """The Keras model itself: a change to its weights changes this Model, and nothing on the disk."""
        return self._translator.model

    @property
    def vocabularies(self) -> tuple[list[str], list[str]]:
        """The source's tokens and the target's, each at the place of its id."""
        source, target = self._translator.vocabularies
        return list(source), list(target)

    def history(self) -> list[dict[str, Any]]:
        """A row for each epoch of training, with the columns of the run's history.csv."""
        return self._run.history() if self._trained else []

    def untrained(self) -> "Model":
        """The same model with the weights that its training started from: a control."""
        return Model(self._run, self._run.untrained_model())

    @overload
    def translate(self, sentences: Sentence, hooks: Hooks | None = None) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, sentences: Iterable[Sentence], hooks: Hooks | None = None) -> list[str]: ...
    def translate(self, sentences: OneOrMany, hooks: Hooks | None = None) -> str | list[str]:
        """A sentence's translation, or a list of them for several sentences, which is much faster than a loop."""
        texts = [pair.text for pair in self._pairs(sentences, None, hooks)]
        return texts if _several(sentences) else texts[0]

    @overload
    def hidden_states(  # type: ignore[overload-overlap]
        self, sentence: Sentence, translation: Sentence | None = None, hooks: Hooks | None = None
    ) -> States: ...
    @overload
    def hidden_states(
        self, sentence: Iterable[Sentence], translation: Iterable[Sentence] | None = None, hooks: Hooks | None = None
    ) -> list[States]: ...
    def hidden_states(
        self, sentence: OneOrMany, translation: OneOrMany | None = None, hooks: Hooks | None = None
    ) -> States | list[States]:
        """The state of each token after each layer. The decoder is fed `translation`, or else the model's own."""
        found = dict(self._read(self._pairs(sentence, translation, hooks), hooks))
        return [found[index] for index in range(len(found))] if _several(sentence) else found[0]

    @overload
    def rerun(self, states: States, hooks: Hooks) -> States: ...
    @overload
    def rerun(self, states: Iterable[States], hooks: Hooks) -> list[States]: ...
    def rerun(self, states: States | Iterable[States], hooks: Hooks) -> States | list[States]:
        """`hidden_states` of the same pairs with these hooks. What comes before the first is taken from `states`."""
        earlier = list(states) if _several(states) and not isinstance(states, States) else [states]
        hooks = checked(hooks, self._run.config.model.layers)
        found = dict(running.rerun(self.keras, self._translator.vocabularies, [*map(as_states, earlier)], hooks))
        return found[0] if isinstance(states, States) else [found[index] for index in range(len(found))]

    def loss(self, sources: OneOrMany, targets: OneOrMany, hooks: Hooks | None = None) -> float:
        """The mean cross-entropy for a token of the targets, in nats, as in the run's history."""
        if targets is None or not (pairs := self._pairs(sources, targets, hooks)):
            raise HelixError("A loss needs at least one sentence, with its translation.")
        return float(np.concatenate([states.losses for _, states in self._read(pairs, hooks)]).mean(dtype=float))

    def _read(self, pairs: Sequence[Translation], hooks: Hooks | None) -> Iterator[tuple[int, States]]:
        return self._translator.read(pairs, hooks or {})

    def _pairs(self, sources: OneOrMany, targets: OneOrMany | None, hooks: Hooks | None) -> list[Translation]:
        """With the model's own translations, if none are given. It warns of whatever the model didn't get whole."""
        hooks, listed = checked(hooks, self._run.config.model.layers), _listed(sources)
        if targets is None:
            pairs = list(self._translator.translate(listed, hooks))
        elif len(given := _listed(targets)) == len(listed):
            pairs = self._translator.given(listed, given)
        else:
            raise HelixError(f"The sentences number {len(listed):,}, and their translations {len(given):,}. Pair them.")
        for number, pair in enumerate(pairs, 1):
            for note in self._translator.notes(pair):
                warnings.warn(f"{f'Sentence {number}' if _several(sources) else 'The sentence'} {note}", stacklevel=3)
        return pairs


def load(run: Path | str | None = None) -> Model:
    """The published model, or the run in a folder."""
    return Model(choose_run(None if run is None else Path(run).expanduser()))


def _is_ids(sentence: object) -> bool:
    return isinstance(sentence, np.ndarray) and sentence.ndim == 1 and sentence.dtype.kind in "iu"


def _several(sentences: object) -> bool:
    return isinstance(sentences, Iterable) and not isinstance(sentences, str | bytes) and not _is_ids(sentences)


def _listed(sentences: Any) -> list[Sentence]:
    listed = list(sentences) if _several(sentences) else [sentences]
    for each in listed:
        if not isinstance(each, str) and not _is_ids(each):
            raise HelixError(
                f"A sentence must be a str or an array of ids, and one is a {type(each).__name__}: {each!r:.40}."
            )
        if len(each) > MAX_LINE:
            raise HelixError(f"A sentence has {len(each):,} characters, and the limit is {MAX_LINE:,}. Split it.")
    return listed
