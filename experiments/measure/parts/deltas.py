"""The share of each stage's variance in position, token and context (section 4.7)."""

from dataclasses import asdict

from experiments.analysis.decomposition import variance_shares
from experiments.measure.recipe import Recipe, Values
from experiments.measure.subject import Subject


def _measure(subject: Subject) -> Values:
    return {
        stage: asdict(variance_shares(states, text.positions, text.ids))
        for text in map(subject.text, subject.sample)
        for stage, states in text.states.items()
    }


RECIPE = Recipe(_measure, version=1)
