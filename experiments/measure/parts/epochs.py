"""The average sentence of long pairs at each epoch whose weights the run kept. Epoch 0 is before training."""

import numpy as np

from experiments.measure.parts.averages import averages
from experiments.measure.recipe import Recipe, Values
from experiments.measure.stages import SIDES
from experiments.measure.states import Tokens
from experiments.measure.subject import Subject
from transformer.progress import progress


def _measure(subject: Subject) -> Values:
    epochs = progress(subject.epochs, "Following the epochs", unit="epoch")
    return {str(epoch): averages(_long_states(subject, epoch), np.float16) for epoch in epochs}


def _long_states(subject: Subject, epoch: int) -> dict[str, Tokens]:
    model, count = subject.run.load_model(epoch=epoch), subject.settings.epoch_sentences
    if len(both := subject.long_pairs(*SIDES)) >= count:  # then one pass serves both sides
        return subject.read(model, both[:count])
    return {side: subject.read(model, subject.long_pairs(side)[:count], (side,))[side] for side in SIDES}


RECIPE = Recipe(_measure, version=1, settings=("epoch_sentences",), needs_epochs=True)
