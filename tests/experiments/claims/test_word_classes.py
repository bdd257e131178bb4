"""Each rule about words finds a planted yes and a planted no."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.analysis.errors import TooLittleData
from experiments.analysis.resampling import estimate
from experiments.claims import word_classes as rules
from experiments.measure.parts.classes import CLASSES
from experiments.measure.parts.syntax import SYNTAX, Probed, Syntax
from tests.experiments.claims.planted import Additive, measured_with, verdicts, with_part
from tests.planted_run import TAGS, TREEBANKS, WIDTH, helix
from transformer.data.sentences import RESERVED

NOISE = np.random.default_rng(0).normal(size=(64, WIDTH))


def meaning(centres, noise=0.1):
    vectors = noise * NOISE
    vectors[len(RESERVED) : len(RESERVED) + len(TAGS), 3:6] += centres
    return vectors


TREE = {"NOUN": (9, 0, 0), "VERB": (0, 9, 1.5), "ADP": (0, 9, -1.5), "ADJ": (-9, 0, 0)}
BY_CLASS = [TREE[tag] for tag in TAGS]
CLASSED, BLURRED = meaning(BY_CLASS), meaning(BY_CLASS, noise=8)
UNRELATED = meaning(9 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])[np.arange(len(TAGS)) % 4])
MODELS = {
    "classed": Additive(helix(64), CLASSED, layers=2),
    "unrelated": Additive(helix(64), UNRELATED, layers=2),
    "sharpened": Additive(helix(64), 5 * BLURRED, layers=2, encoder_2=CLASSED, decoder_1=CLASSED),
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    def measured(name):
        folder, parts = tmp_path_factory.mktemp(name), ("classes", "tsne")
        return measured_with(MODELS[name], MODELS["unrelated"], folder, parts, treebanks=TREEBANKS, layers=2)

    return {name: measured(name) for name in MODELS}


@pytest.mark.parametrize(
    ("rule", "yes", "no"),
    [
        (rules.parts_of_speech, "classed", "unrelated"),
        (rules.verboid_split, "classed", "unrelated"),
        (rules.verboid_split_of_embeddings, "classed", "unrelated"),
        (rules.sharpening, "sharpened", "classed"),
        (rules.narrowing, "sharpened", "classed"),
        (rules.mid_decoder, "sharpened", "classed"),
        (rules.elbow, "classed", "unrelated"),
        (rules.tsne_separates, "classed", "unrelated"),
    ],
)
def test_a_yes_and_a_no(planted, rule, yes, no):
    found = rule(planted[yes])
    assert (found.verdict, rule(planted[no]).verdict) == ("supported", "not supported")
    assert set(found.grid["resamples"]) == {"supported"}


def test_planted_classes_score_perfectly_and_not_before_training(planted):
    found = rules.parts_of_speech(planted["classed"])
    assert [reading.checks[0].number.value for reading in found.readings] == [1] * 4
    assert found.baseline == "not supported" and found.controls[0].value == pytest.approx(30 / 34)


def test_each_stages_split_has_its_own_verdict(planted):
    after, before = (rule(planted["sharpened"]) for rule in (rules.verboid_split, rules.verboid_split_of_embeddings))
    assert after.verdict == "supported" != before.verdict


def test_a_narrowing_that_layer_normalisation_gives_has_that_baseline(planted):
    assert rules.narrowing(planted["sharpened"]).baseline == "supported"


@pytest.mark.parametrize(("gain", "verdict"), [(0.2, "supported"), (-0.2, "not supported")])
def test_digrams_must_beat_single_tokens(planted, gain, verdict):
    classes = CLASSES.of(planted["unrelated"])
    alone = {"types": "types", "occurrences": "occurrences", "pairs": "types"}
    digrams = {
        kind: estimate(classes.decoder.stages[points]["decoder.2"].draws + gain) for kind, points in alone.items()
    }
    changed = replace(classes, decoder=replace(classes.decoder, digrams=digrams))
    assert verdicts(rules.digrams(with_part(planted["unrelated"], CLASSES, changed))) == [verdict] * 3


def test_without_context_a_token_says_nothing_of_the_next_words_class(planted):
    found = CLASSES.of(planted["classed"]).decoder
    assert found.digrams["pairs"].value < 0.05 and found.stages["types"]["decoder.2"].value == pytest.approx(1)


@pytest.mark.parametrize(("gain", "verdict"), [(0.1, "supported"), (-0.1, "not supported")])
def test_the_double_delta_must_add_to_the_word(planted, gain, verdict):
    by_type, with_delta = (estimate(np.array([0.7, 0.6, 0.8, 0.7]) + more) for more in (0, gain))
    probed = Probed(by_type, with_delta, by_type, with_delta - by_type, 100)
    found = rules.double_deltas(with_part(planted["classed"], SYNTAX, Syntax(probed, probed)))
    assert (found.verdict, found.baseline) == (verdict, "not supported")


def test_without_tags_the_remedy_is_given(tmp_path):
    measured = measured_with(MODELS["classed"], MODELS["classed"], tmp_path, ["classes"], layers=2)
    with pytest.raises(TooLittleData, match="--treebanks"):
        rules.parts_of_speech(measured)
