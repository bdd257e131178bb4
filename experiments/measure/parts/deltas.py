"""The share of each stage's variance in position, token and context (section 4.7)."""

from experiments.analysis.decomposition import VarianceShares, variance_shares
from experiments.measure.recipe import Recipe
from experiments.measure.subject import Subject

Deltas = dict[str, VarianceShares]  # by stage


def _measure(subject: Subject) -> Deltas:
    return {
        stage: variance_shares(states, text.positions, text.ids)
        for text in map(subject.text, subject.sample)
        for stage, states in text.states.items()
    }


DELTAS = Recipe("deltas", Deltas, _measure, version=1)
