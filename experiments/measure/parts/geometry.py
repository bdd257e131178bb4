"""The shape of the long sentences' average at every stage, over resamples of them (claims 5 to 7 and 17)."""

from typing import get_args

import numpy as np

from experiments.analysis.geometry import arch_score
from experiments.analysis.helix import Verdict, helix_test
from experiments.analysis.pca import curve_pca
from experiments.analysis.resampling import estimate
from experiments.measure.recipe import Recipe, Values, explained
from experiments.measure.subject import Subject
from transformer.progress import progress


def _shape(subject: Subject, stage: str) -> Values:
    curves = subject.curves(stage)[:, 1:]
    components = [curve_pca(curve) for curve in curves]
    sample, *resamples = results = [helix_test(curve) for curve in curves]
    return {
        "top_three": estimate([found.top_three for found in components]),
        "arch": estimate([arch_score(found.scores[:, :2]) for found in components]),
        "turns": None if any(r.turns is None for r in results) else estimate(np.array([r.turns for r in results])),
        "verdict": sample.verdict,
        "verdicts": {verdict: np.mean([r.verdict == verdict for r in resamples]) for verdict in get_args(Verdict)},
    }


def _training_gain(subject: Subject) -> Values:
    trained, untrained = (
        np.array([curve_pca(curve[1:]).top_three for curve in of.curves(subject.encoder_output)])
        for of in (subject, subject.untrained)
    )
    return {"untrained": estimate(untrained), "gain": estimate(trained - untrained)}


def _measure(subject: Subject) -> Values:
    stages = progress([*subject.stages("encoder"), *subject.stages("decoder")], "Testing for a helix", unit="stage")
    return {
        "stages": {stage: explained(_shape, subject, stage) for stage in stages},
        "top_three": explained(_training_gain, subject),
    }


RECIPE = Recipe(_measure, version=1, settings=("resamples",))
