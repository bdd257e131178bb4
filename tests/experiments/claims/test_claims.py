"""The claims get the verdicts that were planted, from measurements and from histories."""

import json
import re
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from experiments.claims import judge, short_table, write_claims
from experiments.claims.verdicts import Finding, above, below
from experiments.measure.measuring import measure
from experiments.measure.parts.interventions import movement, removal
from experiments.measure.parts.shifts import shifter
from experiments.measure.passes import run_pass
from experiments.measure.settings import Settings
from experiments.measure.subject import Subject
from experiments.measurements import Measurements
from experiments.study.presets import preset_config
from figures import geometry, helices, interventions
from figures.losses import loss_by_weight
from figures.report import write_report
from tests import DATA
from tests.planted_run import TAGS, WORDS, PlantedRun, corpus
from transformer.data.toy import toy_treebanks
from transformer.data.treebanks import TaggedWord
from transformer.model.positions import positional_encoding
from transformer.training.run import COLUMNS, Run

STORED = DATA / "measurements_v1"
SETTINGS = Settings(sentences=150, positions=24, tsne_iterations=260, resamples=3, validation_sentences=16)
OF_STATES = ("averages", "classes", "geometry", "positions", "tsne")
OF_A_MODEL = ("density", "interventions", "separation", "shifts", "syntax")


def verdicts(claims, *numbers):
    return [claims[number - 1].verdict for number in numbers]


def runs_with(folder, preset, losses):
    """Finished runs of one epoch. `losses` has each seed's, by combiner or by w."""
    runs = []
    for method, by_seed in losses.items():
        for seed, loss in enumerate(by_seed):
            config = preset_config(
                preset, seed=seed, epochs=1, **{"combiner" if isinstance(method, str) else "w": method}
            )
            runs.append(Run(folder / f"{preset}{method}{seed}", config, "ted", "f" * 16, ("pt", "en"), True, [], {}))
            runs[-1].save_history([dict.fromkeys(COLUMNS, 1) | {"validation_loss": loss}])
    return runs


def planted_with(suffixes, folder):
    words = [word + suffix for word, suffix in zip(WORDS, suffixes, strict=True)]
    treebank = [[TaggedWord(word, tag, "dep") for word, tag in zip(words, TAGS, strict=True)]]
    treebanks = {"xx": treebank, "de": treebank}
    return measure(PlantedRun(), corpus(words=words), treebanks, folder, settings=SETTINGS, only=OF_STATES)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return planted_with(["ar"] * len(WORDS), tmp_path_factory.mktemp("planted"))


@pytest.fixture(scope="module")
def toy(toy_run, toy_corpus, tmp_path_factory):
    # The positions are those of the run's history. The tag probe holds out few words, and with 3 resamples its
    # interval is so wide that rounding decides claim 15.
    folder, settings = tmp_path_factory.mktemp("toy"), replace(SETTINGS, positions=80, resamples=20)
    return measure(toy_run, toy_corpus, toy_treebanks(), folder, settings=settings, only=OF_A_MODEL)


@pytest.mark.parametrize(
    ("value", "margin", "verdict"),
    [
        (3, 1, "supported"),
        (1.5, 1, "inconclusive"),
        (-1, 1, "not supported"),
        (1, 0, "not supported"),
        (9, None, "inconclusive"),
    ],
)
def test_the_whole_interval_decides_and_the_worst_check_counts(value, margin, verdict):
    assert below("x", {"value": -value, "margin": margin}, -1).verdict == verdict
    checks = [above("x", {"value": 2, "margin": 0}, 1), above("y", {"value": value, "margin": margin}, 1)]
    assert Finding(checks, "").verdict == verdict


@pytest.mark.parametrize(
    ("margin", "style", "shown"),
    [(0.04, ".2f", "1.57 ± 0.04"), (0.004, ".2f", "1.571 ± 0.004"), (0.0002, "+.1%", "+157.12% ± 0.02%")],
)
def test_a_small_margin_does_not_read_as_zero(margin, style, shown):
    assert above("x", {"value": 1.5712, "margin": margin}, 0, style).shown == shown


def test_paired_seeds_show_what_the_seeds_spread_would_hide(tmp_path):
    seeds, wobble = np.array([3.0, 4, 5]), np.array([0, 0.001, -0.001])
    losses = {
        "add": seeds,
        0.3: seeds - 0.1 + wobble,
        "linear-add": seeds - 0.05 - wobble,
        "linear": seeds + 90 * wobble,
    }
    small = runs_with(tmp_path, "small", losses)
    claims = judge(None, small)
    assert verdicts(claims, 1, 2, 16) == ["inconclusive", "not supported", "inconclusive"]
    assert "smaller w trained is 0" in claims[0].reason and "65,792 more parameters" in claims[1].control
    assert claims[0].interval == pytest.approx((-0.1 - 0.00248, -0.1 + 0.00248), abs=1e-5)
    row = short_table(claims).splitlines()[3]
    assert re.search(
        r"add \(3 seeds\): −0.050 ± 0.002; .*0.3 \(3 seeds\): \+0.050.*preset small\) \| not supported \|$", row
    )
    for loss, verdict in ((seeds, "supported"), (seeds - 0.2, "not supported")):
        assert judge(None, small + runs_with(tmp_path, "small", {0.1: loss}))[0].verdict == verdict


def test_the_largest_preset_with_enough_seeds_is_used(tmp_path):
    small = runs_with(tmp_path, "small", {"linear-add": [3, 3.1, 3.2], "linear": [4, 4.11, 4.2]})
    for seeds, preset, verdict in ((1, "small", "supported"), (3, "paper", "not supported")):
        paper = runs_with(tmp_path, "paper", {"linear-add": [3] * seeds, "linear": [2, 2.01, 2.02][:seeds]})
        claim = judge(None, small + paper)[15]
        assert claim.run.startswith(f"preset {preset}") and claim.verdict == verdict
    alone = judge(None, [paper[0], paper[3]])
    assert verdicts(alone, 1, 3, 16) == ["not measured", "not measured", "inconclusive"] and alone[15].interval is None


def test_a_planted_helix_and_planted_classes_are_supported(planted):
    claims = judge(planted, [])
    assert verdicts(claims, 6, 7) == ["supported"] * 2
    # Without the helix, the classes' three dimensions are left, so the untrained control has a low rank too.
    assert [check.verdict for check in claims[4].checks] == ["supported", "inconclusive"]
    assert claims[5].value == pytest.approx(2.2, abs=0.05) and "100% give “helix”" in claims[5].control
    assert verdicts(claims, 4, 13, 14, 17) == ["not supported"] * 4  # every stage is the same, and none is an arch
    assert claims[11].value == pytest.approx((30 - 16) / 34) and claims[11].checks[-1].value == 1
    assert claims[11].verdict == "supported" and claims[17].value == 3
    assert "helix in decoder layer 1" in helices.second_helix(planted).finding
    assert "helix at encoder input, encoder layer 1" in geometry.by_layer(planted).finding


def test_shorter_windows_show_that_a_helix_slows_down(planted):
    measured, positions = deepcopy(planted), np.arange(80)
    for slowing, periods in ((1, ["16", "16"]), (0.25, ["16", "21"])):
        angle = 2 * np.pi * np.minimum(positions, 40 + slowing * (positions - 40)) / 16
        measured["averages"]["long"]["encoder.1"]["curve"] = np.c_[np.cos(angle), np.sin(angle), angle / 3]
        control = judge(measured, [])[5].control
        assert re.findall(r"to position [35]9, “helix” \(\S+ turns, period (\d+)", control) == periods
        assert re.search(r"says “helix”.*gain over a cubic is \S+, and \S+ is needed", control)


def test_the_other_averages_are_reported_and_decide_nothing(planted):
    measured, positions = deepcopy(planted), np.arange(80)
    averages = measured["averages"]
    averages["sample"]["encoder.1"]["curve"] = np.c_[positions, positions**2 / 80, positions**3 / 6400]
    averages["padded"]["encoder.1"] = averages["long"]["encoder.1"]
    claim = judge(measured, [])[5]
    assert claim.verdict == "supported"
    assert claim.control.endswith("real tokens only, “inconclusive”; padding included, “helix”.")
    averages["padded"]["encoder.1"] = {"problem": "Too few sentences."}
    assert judge(measured, [])[5].control.endswith("padding included, not measured.")


def test_claim_3_also_gives_the_ratios_of_the_other_combiners(toy, tmp_path):
    runs = [replace(run, fingerprint=toy.fingerprint) for run in runs_with(tmp_path, "small", {0.3: [3, 3]})]
    for run, ratio in zip(runs, (0.6, 0.8), strict=True):
        run.save_history([dict.fromkeys(COLUMNS, 1) | {"encoder_ratio": ratio, "decoder_ratio": 2 * ratio}])
    assert judge(toy, runs)[2].control.endswith(": 0.70 and 1.40 for weighted, w = 0.3.")


@pytest.mark.parametrize(("cloud", "verdict"), [(2, "supported"), (3, "inconclusive")])
def test_an_elbow_that_one_cloud_has_too_is_no_support(planted, cloud, verdict):
    measured = deepcopy(planted)
    measured["classes"]["encoder"]["elbow"] = {"sample": 3, "shares": {"3": 1}, "one_cloud": cloud}
    assert judge(measured, [])[17].checks[0].verdict == verdict


def test_methods_are_ranked_on_the_seeds_that_they_share(tmp_path):
    runs = runs_with(tmp_path, "small", {"add": [3, 3.2, 1], 0.3: [2.9, 3, 0.9], 0.1: [2.98, 3.18]})
    assert "2.950 against 3.080 for weighted, w = 0.1" in judge(None, runs)[0].control
    runs = [replace(run, initial_ratios={"encoder_ratio": 1}) for run in runs]
    finding = loss_by_weight(runs).finding
    assert re.search(r"2 seeds in common.*2.950 for weighted, w = 0.3, 3.080 for .* 0.1, 3.100 for add", finding)
    assert "-0.133 ± 0.143 for weighted, w = 0.3 (3 seeds)" in finding


def test_a_shift_keeps_every_inner_product_of_positions():
    before = positional_encoding(12, 16)
    after = shifter(0)(before[None].copy(), None)[0]
    assert not np.allclose(after, before)
    np.testing.assert_allclose(after @ after.T, before @ before.T, atol=1e-4)


def test_without_tags_the_recorded_classes_stand_in(planted, tmp_path):
    words = corpus(words=[word + "ar" for word in WORDS])
    again = measure(PlantedRun(), words, None, tmp_path, planted, SETTINGS, only=("classes", "positions"))
    assert {name: part.recorded for name, part in again.parts.items()} == {"classes": True, "positions": False}
    assert judge(again, [])[11].verdict == "supported" and "recorded" in judge(again, [])[11].run


def test_clusters_that_the_suffix_explains_are_no_support(tmp_path):
    claim = judge(planted_with([tag.lower() for tag in TAGS], tmp_path), [])[11]
    assert claim.verdict == "not supported" and claim.reason.startswith(
        "Fails: NMI, less that of tags shuffled within a suffix"
    )


def test_without_position_no_helix_is_supported_and_without_tags_the_reason_is_given(tmp_path):
    run = PlantedRun(strength=0)
    claims = judge(measure(run, corpus(), None, tmp_path, settings=SETTINGS, only=(*OF_STATES, "syntax")), [])
    assert verdicts(claims, 5, 6, 7) == ["inconclusive"] * 3 and "no evidence for a helix" in claims[5].control
    assert all("--treebanks" in claims[number - 1].reason for number in (12, 13, 14, 15, 18))


def test_a_tiny_corpus_is_not_measured(toy_run, toy_corpus, tmp_path):
    parts = ("classes", "positions", *OF_A_MODEL)
    few = replace(SETTINGS, sentences=4, validation_sentences=4)
    claims = judge(measure(toy_run, toy_corpus, toy_treebanks(), tmp_path, settings=few, only=parts), [])
    assert [claim.number for claim in claims if claim.verdict != "not measured"] == [4]
    assert "needs 10 sentences" in claims[8].reason


def test_the_toy_grammar_has_syntax_and_one_density(toy, toy_run):
    claims = judge(toy, [])
    assert verdicts(claims, 11, 15) == ["not measured", "supported"] and "ratios don't vary" in claims[10].reason
    assert toy["syntax"]["tag"]["trained"]["value"] > 0.8 > toy["syntax"]["tag"]["type"]["value"]
    assert toy["shifts"]["scrambled"]["loss_rise"]["value"] > 0.1 > toy["shifts"]["untrained"]["loss_rise"]["value"]
    ratio = toy["separation"]["ratio"]["encoder"]
    assert ratio["trained"]["value"] == pytest.approx(toy_run.history()[-1]["encoder_ratio"], rel=0.05)
    assert ratio["untrained"]["value"] == pytest.approx(toy_run.initial_ratios["encoder_ratio"], rel=0.05)
    plate = interventions.interventions(toy)
    assert list(plate.numbers["stages"]) == ["encoder.2", "decoder.1"]
    for stage in plate.numbers["stages"].values():
        random = sorted(effect["loss"]["value"] for name, effect in stage["remove"].items() if "random" in name)
        assert f"equal variance in {stage['dimensions']['equal_variance']} dimensions" in plate.finding
        assert f"random {random[0]:+.3f} to {random[-1]:+.3f}".replace("-", "−") in plate.finding


def test_a_pass_gives_the_validation_loss_and_a_change_reaches_only_later_layers(toy_run, toy_corpus):
    subject = Subject(toy_run, toy_corpus, {}, replace(SETTINGS, validation_sentences=1000), [])
    before, draws = subject.unchanged, subject.validation_draws
    assert before.loss(draws)[0] == pytest.approx(toy_run.history()[-1]["validation_loss"], abs=0.01)
    after = run_pass(subject.model, subject.validation, {"decoder.1": removal(np.eye(32), np.zeros(32))})
    first, second = (after.moved(before, [name], draws)["weight"]["value"] for name in subject.cross_attentions)
    assert first == 0 and second > 0.1 and after.loss(draws)[0] > before.loss(draws)[0] + 1
    np.testing.assert_allclose(
        subject.untrained.model.encoder.embedding, toy_run.weights(0)["encoder.embedding"], atol=1e-4
    )


def test_removing_and_moving_leave_the_start_alone():
    states = np.arange(8.0).reshape(1, 4, 2)
    assert removal(np.array([[1.0], [0]]), np.array([9, 9]))(states.copy(), None).tolist() == [
        [[0, 1], [9, 3], [9, 5], [9, 7]]
    ]
    assert movement(np.array([[10, 0], [20, 0]]))(states.copy(), None)[0, :, 0].tolist() == [0, 12, 24, 6]


def test_measurements_of_the_first_release_are_judged_as_far_as_they_go(tmp_path):
    claims = judge(Measurements.open(STORED), [])
    entries = json.loads(write_claims(claims, tmp_path).read_bytes())
    assert [entry["number"] for entry in entries] == list(range(1, 19))
    assert [entry["number"] for entry in entries if entry["verdict"] != "not measured"] == [4]
    assert {"claim", "section", "statistic", "interval", "control", "run", "figure"} < entries[3].keys()
    assert "helix measure" in entries[5]["reason"]


def test_the_table_opens_the_report_and_keeps_text_as_text(planted, tmp_path):
    claims = judge(replace(planted, description="<script>"), [])
    page = write_report([], tmp_path, "", claims).read_text("utf-8")
    assert page.count('<th scope="row">') == 18 and page.index("<table>") < page.index("<nav")
    assert "<script" not in page and "&lt;script&gt;" in page and 'href="#fig0' not in page
