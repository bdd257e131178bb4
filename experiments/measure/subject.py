"""The run being measured, with the samples that the parts share. Each is made when a part first asks for it."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from experiments.analysis.cluster_controls import layer_normalised
from experiments.analysis.errors import TooLittleData, known
from experiments.analysis.resampling import resample
from experiments.analysis.scores import UNTAGGED
from experiments.api import Model
from experiments.measure.averaging import Averaged, Way, average
from experiments.measure.passes import IdPairs, Pass, run_pass
from experiments.measure.settings import Settings
from experiments.measure.stages import SIDES, Stages
from experiments.measure.states import Tokens, read_states
from transformer.data.prepared import Prepared
from transformer.data.sentences import Pairs
from transformer.data.treebanks import WORD_CLASSES, Treebank, word_classes
from transformer.storage import digest
from transformer.training.run import Run

_FEWEST_LONG = 50  # a side's window ends where fewer training sentences than this go on
_FEWEST_AVERAGED = 5  # a single delta needs this many sentences behind the average that it is taken from
_LETTERS = 4  # the paper's shortest word
_LEAST_TEXT = 0.1  # shorter words are let in if the longer ones make up less of the text than this, as in Chinese


@dataclass(frozen=True, eq=False)
class WordTypes:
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
    trained: bool = True
    _averaged: dict[tuple[Way, str], dict[str, Averaged]] = field(default_factory=dict, init=False)

    @cached_property
    def model(self) -> Any:
        return self.run.load_model() if self.trained else self.run.untrained_model()

    @cached_property
    def lab(self) -> Model:
        """The same model, as users have it. Every intervention goes through this."""
        return Model(self.run, self.model)

    @cached_property
    def untrained(self) -> "Subject":
        """The control: the same samples and resamples, with the weights that training started from."""
        return replace(self, trained=False)

    def with_resamples(self, count: int) -> "Subject":
        return replace(self, settings=replace(self.settings, resamples=count))

    def semantic(self, text: Tokens) -> np.ndarray:
        """S for each of these source tokens."""
        return np.asarray(self.model.encoder.semantic(text.ids))

    def last_norm(self, states: np.ndarray) -> np.ndarray:
        """Through the encoder's last layer normalisation, whose scale starts at 1."""
        name = f"{self.stages.encoder_output}.feed_forward.norm.gamma"
        return layer_normalised(states, self.run.weights()[name] if self.trained else np.ones(states.shape[1]))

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

    def averaged(self, way: Way, side: str) -> dict[str, Averaged]:
        """The average sentence at each of a side's stages. Only the averages are kept, since the states are large."""
        if (way, side) not in self._averaged:
            if way == "long":
                sides = self.read(self.model, self.long_pairs(side)[: self.settings.sentences], (side,))
            elif way == "padded":
                sides = self.read(self.model, self.shuffled[: self.settings.sentences], padded=True)
            else:
                sides = self.sample
            self._averaged.update({(way, name): average(tokens, self.settings) for name, tokens in sides.items()})
        return self._averaged[way, side]

    def draws(self, sentences: int) -> np.ndarray:
        """How often the sample, and then each resample, holds each of so many sentences."""
        return resample(sentences, self.settings.resamples, self.settings.seed)

    @property
    def sample_draws(self) -> np.ndarray:
        return self.draws(min(self.settings.sentences, len(self.prepared.train)))

    def curves(self, stage: str, way: Way = "long") -> np.ndarray:
        """(draws, positions, d_model): the average sentence in each draw."""
        return known(self.averaged(way, stage.partition(".")[0])[stage].curves)

    def held_out(self, count: int, by_length: bool = True) -> np.ndarray:
        """A seeded sample of the validation pairs."""
        pairs = self.prepared.validation
        chosen = np.random.default_rng(self.settings.seed).permutation(len(pairs))[:count]
        return chosen[np.argsort(pairs.source.lengths[chosen], kind="stable")] if by_length else chosen

    def ids(self, pairs: Pairs, chosen: np.ndarray) -> IdPairs:
        """Cut as in training."""
        limit = self.run.config.model.max_length
        return [pairs.source[i][:limit] for i in chosen], [pairs.target[i][: limit + 1] for i in chosen]

    @cached_property
    def validation(self) -> IdPairs:
        return self.ids(self.prepared.validation, self.held_out(self.settings.validation_sentences))

    @property
    def validation_draws(self) -> np.ndarray:
        return self.draws(min(self.settings.validation_sentences, len(self.prepared.validation)))

    @cached_property
    def unchanged(self) -> Pass:
        """The validation sample's pass, with no intervention."""
        return run_pass(self.lab, self.validation)

    def text(self, side: str) -> Tokens:
        """The sample's tokens that have a single delta: those after [START], where enough sentences are averaged."""
        positions = self.sample[side].positions
        return self.sample[side].where((positions > 0) & (np.bincount(positions)[positions] >= _FEWEST_AVERAGED))

    @cached_property
    def words(self) -> dict[str, WordTypes]:
        vocabularies = (self.prepared.source_vocabulary, self.prepared.target_vocabulary)
        tagged = (self.treebanks.get(language, []) for language in self.prepared.languages)
        classes = (word_classes(sentences, self.prepared.tokenizer) for sentences in tagged)
        return {
            side: _words(self.text(side).ids, vocabulary, class_of)
            for side, vocabulary, class_of in zip(SIDES, vocabularies, classes, strict=True)
        }

    def treebank(self, side: str) -> Treebank:
        language = self.prepared.languages[SIDES.index(side)]
        if not self.treebanks.get(language):
            raise TooLittleData(f"There are no gold tags for {language}. Give a folder of them as --treebanks.")
        return self.treebanks[language]

    @cached_property
    def treebanks_digest(self) -> str:
        return digest(
            f"{name} {sentence}" for name in self.prepared.languages for sentence in self.treebanks.get(name, [])
        )

    @property
    def stages(self) -> Stages:
        return Stages(self.run.config.model.layers)


def _words(text: np.ndarray, vocabulary: list[str], class_of: Mapping[str, str]) -> WordTypes:
    """Tokens of letters alone, which leaves out ## pieces, punctuation, numbers and markers."""
    counts = np.bincount(text, minlength=len(vocabulary))
    size = np.array([len(form) * all(unicodedata.category(c)[0] in "LM" for c in form) for form in vocabulary])
    letters = next((n for n in range(_LETTERS, 1, -1) if counts[size >= n].sum() >= _LEAST_TEXT * len(text)), 1)
    ids = np.flatnonzero((size >= letters) & (counts > 0))
    ids = ids[np.argsort(-counts[ids], kind="stable")]
    forms = [vocabulary[index] for index in ids]
    classes = [WORD_CLASSES.index(class_of[form]) if form in class_of else UNTAGGED for form in forms]
    return WordTypes(ids, np.array(forms, str), counts[ids], np.array(classes, np.int64), letters)
