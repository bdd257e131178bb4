"""The average sentence of long pairs, and its shape, at each epoch whose weights the run kept. 0 is the start."""

from typing import Any

import numpy as np

from experiments.analysis.decomposition import average_sentence
from experiments.analysis.errors import attempt
from experiments.measure.parts.averages import ByStage, describe
from experiments.measure.parts.shapes import ShapeByStage, shape_of
from experiments.measure.recipe import Recipe
from experiments.measure.stages import SIDES
from experiments.measure.states import Tokens
from experiments.measure.subject import Subject
from transformer.progress import progress

# Both are by the epoch's number, as text and in order.
Epochs = dict[str, ByStage]
EpochShapes = dict[str, ShapeByStage]


def _long_states(subject: Subject, model: Any) -> dict[str, Tokens]:
    count = subject.settings.epoch_sentences
    if len(both := subject.long_pairs(*SIDES)) >= count:  # then one pass serves both sides
        return subject.read(model, both[:count])
    return {side: subject.read(model, subject.long_pairs(side)[:count], (side,))[side] for side in SIDES}


def _averages(subject: Subject, model: Any) -> ByStage:
    found: ByStage = {}
    for tokens in _long_states(subject, model).values():
        for stage, states in tokens.states.items():
            sentence = average_sentence(states, tokens.positions, tokens.sentences)
            found[stage] = attempt(describe, sentence, sentence.counts, np.float16)
    return found


def _measure(subject: Subject) -> Epochs:
    epochs = progress(subject.epochs, "Following the epochs", unit="epoch")
    model = subject.run.untrained_model()
    return {str(epoch): _averages(subject, subject.run.load_model(epoch, into=model)) for epoch in epochs}


def _shapes(_: Subject, epochs: Epochs) -> EpochShapes:
    return {epoch: {stage: shape_of(average) for stage, average in found.items()} for epoch, found in epochs.items()}


EPOCHS = Recipe("epochs", Epochs, _measure, version=1, settings=("epoch_sentences",), needs_epochs=True)
EPOCH_SHAPES = Recipe("epoch_shapes", EpochShapes, _shapes, version=1, reads=EPOCHS)
