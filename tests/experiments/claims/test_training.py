"""Each rule about training finds a planted yes and a planted no."""

import numpy as np
import pytest

from experiments.analysis.errors import TooLittleData
from experiments.claims import training
from experiments.study.study import Study
from tests.experiments.claims.planted import verdicts
from tests.planted_run import recorded_run

SEEDS, WOBBLE = np.array([3.0, 4, 5]), np.array([0, 0.001, -0.001])


def runs_with(folder, gaps, preset="small", seeds=3):
    """A method's losses are the seed's, plus its gap at each epoch, and a wobble unless that is 0."""
    runs = []
    for number, (method, gap) in enumerate(gaps.items()):
        for seed in range(seeds):
            losses = SEEDS[seed] + np.atleast_1d(gap) + number * WOBBLE[seed]
            runs.append(recorded_run(folder, method, seed, preset, validation_loss=losses, train_loss=losses))
    return runs


def family(folder, gaps, seeds=3):
    return Study.of(runs_with(folder, gaps, seeds=seeds)).families[0]


@pytest.mark.parametrize(
    ("rule", "yes", "no"),
    [
        (training.beats_addition, {"add": 0, 0.3: -0.1, 0.1: -0.2}, {"add": 0, 0.3: 0.1}),
        (training.best_weight, {"add": 0, 0.3: -0.1, 0.1: 0}, {"add": 0, 0.3: -0.1, 0.1: -0.2}),
        (training.linear_and_add, {"add": 0, 0.3: 0, "linear-add": -0.1}, {"add": 0, 0.3: -0.2, "linear-add": -0.1}),
        (training.adding_back, {"linear": 0, "linear-add": -0.1}, {"linear": 0, "linear-add": 0.1}),
    ],
)
def test_a_yes_and_a_no_that_the_seeds_spread_would_hide(tmp_path, rule, yes, no):
    assert rule(family(tmp_path / "a", yes)).verdict == "supported"
    assert rule(family(tmp_path / "b", no)).verdict == "not supported"


def test_the_interval_is_students_and_one_seed_has_none(tmp_path):
    three, one = (training.beats_addition(family(tmp_path, {"add": 0, 0.3: -0.1}, seeds)) for seeds in (3, 1))
    number = three.readings[0].checks[0].number
    assert (number.value, number.margin) == pytest.approx((-0.1, 0.00248), abs=1e-5)
    assert (one.verdict, one.readings[0].checks[0].number.margin) == ("inconclusive", None)


def test_the_two_losses_are_two_readings_and_each_epoch_is_followed(tmp_path):
    runs = runs_with(tmp_path, {"add": [0, 0, 0]})
    for seed, loss in enumerate(SEEDS + WOBBLE):
        columns = {"validation_loss": loss + np.array([0.2, -0.1, -0.1]), "train_loss": [loss + 0.1] * 3}
        runs.append(recorded_run(tmp_path, 0.3, seed, **columns))
    found = training.beats_addition(Study.of(runs).families[0])
    assert verdicts(found) == ["supported", "not supported"] and found.verdict == "inconclusive"
    by_epoch = found.epochs["mean validation loss, without its interval"]
    assert by_epoch == {1: "not supported", 2: "supported", 3: "supported"}


def test_the_best_weight_needs_a_grid_on_both_sides(tmp_path):
    with pytest.raises(TooLittleData, match="sweep-w"):
        training.best_weight(family(tmp_path, {"add": 0, 0.3: -0.1}))


@pytest.mark.parametrize(("decoder", "verdict"), [(0.9, "supported"), (1.1, "not supported")])
def test_position_outweighs_meaning_is_judged_on_the_papers_weight(tmp_path, decoder, verdict):
    runs = [
        recorded_run(tmp_path, 0.3, encoder_ratio=[0.5, 0.8], decoder_ratio=[0.5, decoder]),
        recorded_run(tmp_path, "linear-add", encoder_ratio=[2, 2], decoder_ratio=[2, 2]),
    ]
    found = training.position_outweighs(Study.of(runs).families[0])
    assert (found.verdict, found.baseline, found.readings[1].verdict) == (verdict, "supported", "not supported")
