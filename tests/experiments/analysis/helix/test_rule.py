import pytest

from experiments.analysis.helix.rule import judge

PERFECT = dict.fromkeys(["coil", "closeness", "roundness", "one_way", "rise", "advance", "steadiness"], 1)
PERFECT |= {"noise": 0, "jump": 0, "lean": 0, "turns": 2, "judged_turns": 1.9, "period": 40, "gain": 40, "null_gain": 4}


@pytest.mark.parametrize(
    ("measure", "met", "near", "far"),
    [
        ("coil", 0.5, 0.45, 0.39),
        ("closeness", 0.75, 0.7, 0.59),
        ("roundness", 0.7, 0.6, 0.49),
        ("one_way", 0.9, 0.85, 0.79),
        ("rise", 0.25, 0.2, 0.14),
        ("advance", 0.8, 0.7, 0.59),
        ("steadiness", 0.85, 0.8, 0.69),
        ("jump", 0.6, 0.7, 0.81),
        ("lean", 30, 40, 46),
    ],
)
def test_a_near_miss_lies_between_a_helix_and_none(measure, met, near, far):
    verdicts = [judge(PERFECT | {measure: value})[0] for value in (met, near, far)]
    assert verdicts == ["helix", "inconclusive", "not a helix"]


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"gain": 6}, "helix"),
        ({"gain": 5.9}, "inconclusive"),
        ({"gain": 1, "rise": 0}, "not a helix"),
        ({"noise": 0.51, "coil": 0}, "inconclusive"),
        ({"judged_turns": 0.99}, "inconclusive"),
        ({"judged_turns": 0.99, "roundness": 0}, "inconclusive"),
        ({"judged_turns": 0.99, "coil": 0}, "not a helix"),
    ],
)
def test_weak_evidence_decides_nothing(changes, verdict):
    assert judge(PERFECT | changes)[0] == verdict
