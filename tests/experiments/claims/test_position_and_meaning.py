"""Each rule about position and meaning finds a planted yes and a planted no."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.analysis.resampling import Estimate
from experiments.claims import position_and_meaning as rules
from experiments.measure.parts.shifts import SHIFTS, ShiftEffect, Shifts
from tests.experiments.claims.planted import Additive, Attending, measured_with, verdicts, with_part
from tests.planted_run import NOT_WORDS, WIDTH, WORDS, corpus, helix
from transformer.data.sentences import END, RESERVED

TOKENS = len(RESERVED) + len(WORDS) + len(NOT_WORDS)
NOISE = np.random.default_rng(0).normal(size=(TOKENS, WIDTH))
APART = Additive(helix(64), 9 * NOISE * (np.arange(WIDTH) >= 3))
WITHIN = Additive(helix(64), 9 * NOISE * np.where(np.arange(WIDTH) < 3, 1, 0.01))


def separation(trained, untrained, folder):
    return measured_with(trained, untrained, folder, ["separation"])


@pytest.mark.parametrize("rule", [rules.orthogonal_after_encoding, rules.orthogonal_embeddings])
def test_meaning_outside_the_helixs_dimensions_is_orthogonal(rule, tmp_path):
    yes, no = rule(separation(APART, WITHIN, tmp_path / "a")), rule(separation(WITHIN, APART, tmp_path / "b"))
    assert (yes.verdict, yes.baseline, no.verdict) == ("supported", "not supported", "not supported")
    assert [reading.checks[0].number.value for reading in no.readings] == pytest.approx([1] * 3, abs=0.01)


def test_a_marker_alone_does_not_refute_orthogonality(tmp_path):
    meaning = APART.meaning.copy()
    meaning[END, 2], meaning[RESERVED.index("[UNK]")] = 300, 0
    found = rules.orthogonal_after_encoding(separation(Additive(100 * helix(64), meaning), APART, tmp_path))
    assert verdicts(found)[:2] == ["not supported", "supported"] and found.verdict == "inconclusive"


def test_tokens_mingle_if_they_differ_as_positions_do(tmp_path):
    line = np.outer(np.arange(64.0), np.ones(WIDTH))
    rng, wide = np.random.default_rng(1), 200
    distinct = Additive(rng.normal(size=(64, wide)), rng.normal(size=(TOKENS, wide)))
    yes = rules.no_mingling(separation(distinct, distinct, tmp_path / "a"))
    no = rules.no_mingling(separation(Additive(line, line[:TOKENS]), APART, tmp_path / "b"))
    assert (yes.verdict, yes.baseline, no.verdict) == ("supported", "supported", "not supported")
    assert no.readings[0].checks[0].number.value > 0.8


def shift(model, folder):
    measured, effect = measured_with(model, model, folder, ["prefix"]), ShiftEffect(*[Estimate(0, 0)] * 4)
    return rules.shift_invariant(with_part(measured, SHIFTS, Shifts(10, *[effect] * 4)))


def test_relative_attention_is_shift_invariant_and_absolute_attention_is_not(tmp_path):
    relative = Attending(lambda query, key, queries, keys: -np.abs((queries - query) - (keys - key)) / 2)
    absolute = Attending(lambda query, key, *_: 4 * np.sin(key**2 + query), loss=lambda position: 1 + position)
    yes, no = shift(relative, tmp_path / "a"), shift(absolute, tmp_path / "b")
    assert (verdicts(yes), verdicts(no)) == (["supported"] * 2, ["not supported"] * 2)
    assert [c.number.value for r in yes.readings for c in r.checks] == pytest.approx([0] * 3, abs=1e-5)
    assert yes.controls[0].value == pytest.approx(10, abs=1)


def test_attention_at_the_pairs_own_pace_adapts_and_a_fixed_pace_does_not(tmp_path):
    own = Attending(lambda query, key, queries, keys: -np.abs(key - 1 - query * (keys - 2) / (queries - 1)))
    fixed = Attending(lambda query, key, *_: -np.abs(key - 1 - query) / 2)
    yes = rules.text_density(measured_with(own, fixed, tmp_path / "a", ["density"]))
    no = rules.text_density(measured_with(fixed, own, tmp_path / "b", ["density"]))
    assert (yes.verdict, yes.baseline, no.verdict) == ("supported", "not supported", "not supported")
    assert yes.readings[1].checks[0].number.value == pytest.approx(1, abs=0.05)


def test_pairs_of_one_length_ratio_show_no_density(tmp_path):
    pairs = corpus()
    same = replace(pairs, validation=replace(pairs.validation, target=pairs.validation.source))
    model = Attending(lambda query, key, *_: -np.abs(key - query))
    assert set(measured_with(model, model, tmp_path, ["density"], same)["density"]) == {"problem"}
