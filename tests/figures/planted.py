"""Measurements with every part, in which no two numbers are the same, and ways to read a figure."""

from dataclasses import replace

import numpy as np
from matplotlib.text import Text

from experiments.analysis.resampling import Estimate, estimate
from experiments.claims import judge
from experiments.claims.uses import STAND_IN_NAMES
from experiments.measure import parts
from experiments.measure.averaging import PAPER_WAYS
from experiments.measure.parts import (
    classes,
    density,
    interventions,
    prefix,
    ruler,
    samples,
    separation,
    shifts,
    stand_ins,
    syntax,
)
from experiments.measure.parts.geometry import Geometry, ResampledShape, TrainingGain
from experiments.measure.recipe import stored
from experiments.measure.source_classes import Clustering, Elbows, Scores
from experiments.measure.target_classes import TargetClasses
from experiments.measure.word_draws import POINTS
from experiments.measurements import Part
from experiments.study.study import Study
from figures import catalogue
from tests.planted_run import recorded_run


def with_part(measured, recipe, value):
    return replace(measured, parts=measured.parts | {recipe.name: Part(stored(value), "")})


def with_numbers(measured, seed):
    """Adds the parts that hold only numbers, with random ones."""
    rng, stages, shapes = np.random.default_rng(seed), measured.stages, parts.SHAPES.of(measured)

    def one(value=None):
        value = rng.uniform(0.1, 0.9) if value is None else value
        return estimate(value + np.r_[0, 0.01 * rng.normal(size=4)])

    def some(count):
        return [one() for _ in range(count)]

    def by(keys, make=one):
        return {key: make() for key in keys}

    def clustering():
        elbows = by(("6", "10"), lambda: Elbows(int(rng.integers(3, 6)), np.array([3, 4, 4, 0]), 2))
        return Clustering(*(Scores(*some(9)) for _ in range(3)), elbows, by(("all", "frequency", "suffix")))

    def target():
        by_stage = by(POINTS, lambda: by(stages.of("decoder")))
        return TargetClasses(by_stage, by((*POINTS, "pairs")), by(POINTS), one(), one())

    def angles():
        weightings = by(separation.WEIGHTINGS, lambda: separation.Overlap(one(), one()))
        return separation.Angles(np.array([60.0, 70, 80]), 3, *some(3), 0.25, rng.uniform(), weightings)

    def probed():
        alone, trained, untrained = some(3)
        return syntax.Probed(alone, trained, untrained, trained - alone, 40)

    def effects():
        names = "position", "equal_variance", "random_1"
        changes = (by(names, lambda: interventions.Effect(*some(3))) for _ in range(2))
        return interventions.StageEffects(by(names, rng.uniform), dict.fromkeys(names, 3), 0.9, *changes)

    def following():
        return ruler.Following(one(), one(), np.ones(1), by(("-2", "-1", "1", "2")), one())

    def replaced():
        return by(STAND_IN_NAMES, lambda: stand_ins.StandIn(one(), 0.5))

    def intervals(shape):
        return samples.Intervals(one(shape.top_three), one(shape.arch))

    trained, untrained, fixed = some(3)
    whole = shapes.whole
    resampled = {
        at: ResampledShape(one(s.top_three), one(s.arch), None, s.verdict, {"helix": rng.uniform()})
        for at, s in whole["long"].items()
    }
    planted = {
        parts.SAMPLES: samples.Samples(
            {way: {at: intervals(whole[way][at]) for at in stages.claimed} for way in PAPER_WAYS},
            {},
            {
                way: {at: replace(whole[way][at], top_three=0.123, arch=0.234) for at in stages.claimed}
                for way in PAPER_WAYS
            },
        ),
        parts.GEOMETRY: Geometry(resampled, TrainingGain(one(), one())),
        parts.CLASSES: classes.Classes(by(POINTS, clustering), target(), by(POINTS, clustering), target()),
        parts.SEPARATION: separation.Separation(
            {},
            by(("encoder.combiner", stages.encoder_output), angles),
            separation.Mingling(separation.Recovered(*some(3)), separation.Recovered(*some(3))),
        ),
        parts.PREFIX: prefix.Prefix(50, 10.0, prefix.PrefixEffect(*some(3)), prefix.PrefixEffect(*some(3))),
        parts.SHIFTS: shifts.Shifts(10, *(shifts.ShiftEffect(*some(4)) for _ in range(4))),
        parts.DENSITY: density.Density(trained, untrained, fixed, trained - fixed, 50),
        parts.RULER: ruler.Ruler(
            [-2, -1, 1, 2],
            50,
            by(("source", "target", "both", "source_random", "target_random", "untrained"), following),
            by(("source", "source_random"), lambda: by(("-2", "2"), lambda: ruler.Rewritten(*some(2)))),
        ),
        parts.STAND_INS: stand_ins.StandIns(50, by(stages.claimed[:2], replaced)),
        parts.SYNTAX: syntax.Syntax(probed(), probed()),
        parts.INTERVENTIONS: interventions.Interventions(5, 50, Estimate(2, 0.1), by(stages.claimed[:2], effects)),
    }
    for recipe, value in planted.items():
        measured = with_part(measured, recipe, value)
    return measured


def history(folder, method, seed, effect, preset="small", epochs=3):
    """A run whose losses are the epoch's, plus a tenth of the seed, plus an effect that grows with both."""
    losses = np.array(
        [6 - epoch + seed / 10 + effect * (1 + seed / 10) * epoch / epochs for epoch in range(1, epochs + 1)]
    )
    ratios = np.linspace(1, 2, epochs) + effect + seed / 10
    columns = {
        "validation_loss": losses,
        "train_loss": 2 * losses,
        "encoder_ratio": ratios,
        "decoder_ratio": ratios + 0.5,
    }
    return recorded_run(folder, method, seed, preset, **{name: values.tolist() for name, values in columns.items()})


def histories(folder, effects, preset="small", seeds=3, epochs=3):
    return [history(folder, m, seed, effect, preset, epochs) for m, effect in effects.items() for seed in range(seeds)]


def drawn(stem, study):
    """A figure of the catalogue, unsaved. `study` may be a list of runs."""
    study = study if isinstance(study, Study) else Study.of(study)
    [entry] = catalogue.select([stem])
    return catalogue.plate(entry, study, {claim.label: claim for claim in judge(study)})


def with_lead(study, measured):
    return replace(study, measurements={study.lead.name: measured})


def text_of(plate):
    return " ".join(" ".join(text.get_text().split()) for text in plate.figure.findobj(Text))
