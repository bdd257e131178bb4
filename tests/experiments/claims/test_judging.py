"""From each seed's finding to the study's two answers."""

import json
import re
from dataclasses import replace

import pytest

from experiments.claims import answers, judge, short_table, write_claims
from experiments.claims.judging import Axis, judgement
from experiments.claims.table import CLAIMS, EXPLORED, OfModel
from experiments.claims.verdicts import Finding, Reading, above
from experiments.claims.wording import worded
from experiments.measurements import Measurements
from experiments.study.study import Study
from tests import DATA
from tests.experiments.claims.test_training import runs_with
from tests.planted_run import recorded_run, study_of

YES, NO, UNDECIDED = "supported", "not supported", "inconclusive"
STORED = Measurements.open(DATA / "measurements_v1")


def judged(folder, *seeds, **others):
    """Each run is given as its finding's fields, with `holds` for its verdict."""

    def rule(measured):
        fields = dict(measured.settings)
        return Finding([Reading("", [above("x", float(fields.pop("holds")), 0.5)])], **fields)

    def measured(fields):
        return replace(STORED, settings=fields)

    runs = [replace(measured(seeds[0]), weights_digest=EXPLORED), *map(measured, seeds[1:])]
    statement = OfModel("99b", "1", "figure", rule, "A claim")
    study = study_of(folder, *runs, **{name: measured(fields) for name, fields in others.items()})
    return worded(statement, judgement(statement, study))


@pytest.mark.parametrize(
    ("seeds", "verdict", "robustness"),
    [
        ([1, 1, 1], YES, "robust"),
        ([1, 1, 0], UNDECIDED, "frail"),
        ([1, 1, 1, 0], YES, "frail"),
        ([1, 0, 0], NO, "frail"),
        ([0, 0, 0], NO, "robust"),
        ([1, 0], UNDECIDED, "frail"),
    ],
)
def test_later_seeds_confirm_or_refute_and_other_combiners_only_stand_beside(tmp_path, seeds, verdict, robustness):
    claim = judged(tmp_path, *({"holds": each} for each in seeds), add={"holds": 0}, linear={"holds": 0})
    assert (claim.number, claim.part, claim.verdict, claim.robustness) == (99, "b", verdict, robustness)
    assert [run.method for run in claim.runs] == ["linear-add"] * len(seeds) + ["add", "linear"]
    assert [run.explored for run in claim.runs] == [True] + [False] * (len(seeds) + 1)
    assert claim.grid["seeds"].cells == len(seeds)


def answer_to(claim, label, *runs):
    """Each run is given as its checks' verdicts and values."""
    results = [
        replace(result, checks=tuple(replace(claim.checks[0], verdict=v, value=x) for v, x in checks))
        for result, checks in zip(claim.runs, runs, strict=True)
    ]
    unjudged = [(1, "a"), (2, None), (6, None), (7, None), (12, "a")]
    claims = [replace(claim, number=number, part=part, checks=()) for number, part in unjudged]
    claims = [replace(c, checks=results[0].checks, runs=results) if c.label == label else c for c in claims]
    return next(each for each in answers.answers(claims) if each.claim == label)


def test_the_answer_on_a_helix_gives_every_seed_in_each_reading_and_no_other_combiner(tmp_path):
    claim = judged(tmp_path, {"holds": 0}, {"holds": 1}, {"holds": 1}, add={"holds": 0})
    seeds = [
        [(YES, 1.7), (NO, 0.4), (YES, 2.01)],
        [(YES, 1.9), (YES, 1.2), (YES, 1.99)],
        [(YES, 1.6), (YES, 1.4), (YES, 2.0)],
    ]
    found = answer_to(claim, "6", *seeds, [(UNDECIDED, 9)] * 3)
    assert (found.verdict, found.by_seed) == (YES, "3 seeds: 2 yes, 1 no")
    assert re.findall(r"we find (.*?)\. ", found.detail) == [
        "a helix of 1.6 to 1.9 turns on every seed",
        "a helix of 1.2 to 1.4 turns on 2 of the 3, and no helix on 1 of the 3",
        "a helix of 2.0 turns on every seed",
    ]


def test_the_answer_on_one_seed_has_that_seeds_numbers(tmp_path):
    found = answer_to(judged(tmp_path, {"holds": 1}), "7", [(YES, 1.7), (NO, 0.4), (UNDECIDED, None)])
    readings = ["a helix of 1.7 turns", "no helix", "too little evidence either way"]
    assert re.findall(r"we find (.*?)\. ", found.detail) == readings


def test_the_answer_on_word_classes_has_the_range_of_the_seeds(tmp_path):
    claim = judged(tmp_path, {"holds": 1}, {"holds": 1}, add={"holds": 0})
    shares = [0.8, 0.85, 0.7, 0.5], [0.9, 0.75, 0.7, 0.6], [0.1] * 4
    found = answer_to(claim, "12a", *([(YES, share) for share in run] for run in shares))
    *ranges, needed = re.findall(r"\d+%(?: to \d+%)?", found.detail)
    assert ranges == ["80% to 90%", "75% to 85%", "70%", "50% to 60%"]
    assert needed == "50%"  # the bound of this test's rule


@pytest.mark.parametrize("seeds", [1, 2])
def test_the_answer_on_combiners_gives_both_losses_and_owns_up_to_one_seed(tmp_path, seeds):
    finals = {"add": (2, 1), 0.3: (1.9, 1.3), "linear-add": (1.8, 1.4)}
    runs = [
        recorded_run(tmp_path, method, seed, validation_loss=[validation * (1 + seed / 1e4)], train_loss=[training])
        for method, (validation, training) in finals.items()
        for seed in range(seeds)
    ]
    detail = answers.answers(judge(Study.of(runs)))[2].detail
    assert re.findall(r"[−+]0\.\d\d", detail) == ["−0.20", "−0.10", "+0.40", "+0.30"]
    assert ("one seed" in detail) == (seeds == 1)


def test_many_resamples_do_not_hide_a_frail_window(tmp_path):
    grid = {"resamples": [YES] * 40, "windows": [YES, NO, UNDECIDED, "not measured"]}
    claim = judged(tmp_path, {"holds": 1, "grid": grid})
    assert claim.grid == {"seeds": Axis(1, 1), "resamples": Axis(40, 40), "windows": Axis(3, 1)}
    assert (claim.robustness, claim.agreement) == ("frail", 42 / 44)


def test_only_the_second_half_of_training_counts(tmp_path):
    claim = judged(tmp_path, {"holds": 1, "epochs": {"": {0: NO, 1: NO, 2: NO, 3: YES, 4: YES}}})
    assert (claim.robustness, claim.grid["epochs"]) == ("robust", Axis(2, 2))


@pytest.mark.parametrize(("holds", "robustness"), [(1, "trivial"), (0, "robust")])
def test_what_holds_untrained_too_is_trivial(tmp_path, holds, robustness):
    assert judged(tmp_path, {"holds": holds, "baseline": YES}).robustness == robustness


def test_a_smaller_model_decides_only_a_study_of_its_own_size(tmp_path):
    def first(runs):
        claim = judge(Study.of(runs))[0]
        return claim.verdict, claim.stand_in, round(claim.value, 2)

    small = runs_with(tmp_path, {"add": 0, 0.3: 0.1})
    assert first(small) == (NO, False, 0.1)
    assert first(small + runs_with(tmp_path, {"linear-add": 0}, "paper")) == (UNDECIDED, True, 0.1)
    assert first(small + runs_with(tmp_path, {"add": 0, 0.3: -0.2}, "paper")) == (YES, False, -0.2)


def test_measurements_of_the_first_release_are_judged_as_far_as_they_go(tmp_path):
    claims = judge(study_of(tmp_path, STORED))
    entries = json.loads(write_claims(claims, tmp_path).read_bytes())
    assert {entry["number"] for entry in entries if entry["source"] == "paper"} == set(range(1, 19)) - {15}
    assert [claim.label for claim in claims if claim.verdict != "not measured"] == ["4a", "4b"]
    assert {entry["number"] for entry in entries if entry["source"] == "ours"} >= {15, 19, 20}
    assert {"claim", "section", "statistic", "interval", "control", "run", "figure", "checks"} < entries[4].keys()
    assert len(short_table(claims).splitlines()) == 2 + len(CLAIMS)
    assert [answer.verdict for answer in answers.answers(claims)] == ["not measured"] * 4
