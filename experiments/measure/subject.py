"""The run being measured, with the samples that the parts share. Each is made when a part first asks for it."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from experiments.analysis.scores import UNTAGGED
from experiments.measure.recipe import Settings
from experiments.measure.states import SIDES, Tokens, read_states
from transformer.corpus import digest
from transformer.prepared import Prepared
from transformer.run import Run
from transformer.treebanks import WORD_CLASSES, Treebank, word_classes

_FEWEST_LONG = 50  # a side's window ends where fewer training sentences than this go on
_FEWEST_AVERAGED = 5  # a single delta needs this many sentences behind the average that it is taken from
_LETTERS = 4  # the paper's shortest word
_LEAST_TEXT = 0.1  # shorter words are let in if the longer ones make up less of the text than this, as in Chinese


@dataclass(frozen=True, eq=False)
class Words:
    """The word types of one side's sample, commonest first."""

    ids: np.ndarray
    forms: np.ndarray
    counts: np.ndarray
    classes: np.ndarray  # an index into WORD_CLASSES, or UNTAGGED
    letters: int  # the fewest that a word has


@dataclass(frozen=True, eq=False)
class Subject:
    """Whatever is given by side is a dict with the keys "encoder" and "decoder"."""

    run: Run
    prepared: Prepared
    treebanks: Mapping[str, Treebank]
    settings: Settings
    epochs: list[int]  # those whose weights the run kept

    @cached_property
    def model(self) -> Any:
        return self.run.load_model()

    def read(
        self, model: Any, indices: np.ndarray, sides: tuple[str, ...] = SIDES, padded: bool = False
    ) -> dict[str, Tokens]:
        """The states of these training pairs, within each side's window."""
        windows = {side: self.windows[side] for side in sides}
        return read_states(model, self.prepared.train, indices, self.run.config.model.max_length, windows, padded)

    @cached_property
    def lengths(self) -> dict[str, np.ndarray]:
        """The tokens that each training pair feeds to each side. The decoder isn't fed [END]."""
        train, limit = self.prepared.train, self.run.config.model.max_length
        fed = (train.source.lengths, train.target.lengths - 1)
        return {side: np.minimum(lengths, limit) for side, lengths in zip(SIDES, fed, strict=True)}

    @cached_property
    def windows(self) -> dict[str, int]:
        """The number of positions measured: the paper's 80, or fewer in a corpus of short sentences."""
        rank = min(_FEWEST_LONG, (len(self.prepared.train) + 1) // 2)
        return {side: min(self.settings.positions, int(np.sort(n)[-rank])) for side, n in self.lengths.items()}

    @cached_property
    def shuffled(self) -> np.ndarray:
        """All training pairs in a seeded order. Every sample takes the first ones that suit it."""
        return np.random.default_rng(self.settings.seed).permutation(len(self.prepared.train))

    def long_pairs(self, *sides: str) -> np.ndarray:
        """The training pairs that fill the window on all of `sides`, in the seeded order."""
        return self.shuffled[np.all([self.lengths[side][self.shuffled] >= self.windows[side] for side in sides], 0)]

    @cached_property
    def sample(self) -> dict[str, Tokens]:
        """The real tokens of the paper's random sentences."""
        return self.read(self.model, self.shuffled[: self.settings.sentences])

    @cached_property
    def long(self) -> dict[str, Tokens]:
        """Sentences that fill the window, so each stage's states reshape to (sentences, positions, d_model)."""
        most = self.settings.sentences
        return {side: self.read(self.model, self.long_pairs(side)[:most], (side,))[side] for side in SIDES}

    def text(self, side: str) -> Tokens:
        """The sample's tokens that have a single delta: those after [START], where enough sentences are averaged."""
        positions = self.sample[side].positions
        return self.sample[side].where((positions > 0) & (np.bincount(positions)[positions] >= _FEWEST_AVERAGED))

    @cached_property
    def words(self) -> dict[str, Words]:
        vocabularies = (self.prepared.source_vocabulary, self.prepared.target_vocabulary)
        return {
            side: _words(self.text(side).ids, vocabulary, word_classes(self.treebanks.get(language, [])))
            for side, vocabulary, language in zip(SIDES, vocabularies, self.prepared.languages, strict=True)
        }

    @cached_property
    def treebanks_digest(self) -> str:
        return digest(
            f"{name} {sentence}" for name in self.prepared.languages for sentence in self.treebanks.get(name, [])
        )

    @property
    def middle_layer(self) -> int:
        return max(1, self.run.config.model.layers // 2)


def _words(text: np.ndarray, vocabulary: list[str], class_of: Mapping[str, str]) -> Words:
    """Tokens of letters alone, which leaves out ## pieces, punctuation, numbers and markers."""
    counts = np.bincount(text, minlength=len(vocabulary))
    size = np.array([len(form) * all(unicodedata.category(c)[0] in "LM" for c in form) for form in vocabulary])
    letters = next((n for n in range(_LETTERS, 1, -1) if counts[size >= n].sum() >= _LEAST_TEXT * len(text)), 1)
    ids = np.flatnonzero((size >= letters) & (counts > 0))
    ids = ids[np.argsort(-counts[ids], kind="stable")]
    forms = [vocabulary[index] for index in ids]
    classes = [WORD_CLASSES.index(class_of[form]) if form in class_of else UNTAGGED for form in forms]
    return Words(ids, np.array(forms, str), counts[ids], np.array(classes, np.int64), letters)
