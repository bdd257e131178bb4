"""The parts that need a real model, on the toy run; and every part's way to the disk and back."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.analysis.alignment import moved_weight
from experiments.analysis.errors import TooLittleData, Unmeasured
from experiments.measure.agreement import differences
from experiments.measure.measuring import measure
from experiments.measure.parts import PARTS, ruler
from experiments.measure.parts.averages import AVERAGES
from experiments.measure.parts.interventions import INTERVENTIONS, removal
from experiments.measure.parts.prefix import prepended
from experiments.measure.parts.separation import SEPARATION
from experiments.measure.parts.shifts import SHIFTS, shifter
from experiments.measure.parts.syntax import SYNTAX
from experiments.measure.passes import adding
from experiments.measure.recipe import stored
from experiments.measure.settings import Settings
from experiments.measure.subject import Subject
from experiments.measurements import Measurements
from experiments.publish import shipping
from tests import DATA
from transformer.data.sentences import Pairs, Sentences
from transformer.data.toy import toy_treebanks
from transformer.model.positions import positional_encoding

# The positions are those of the run's history. The tag probe holds out few words, and needs the resamples.
SETTINGS = Settings(sentences=150, resamples=20, validation_sentences=16)
OF_A_MODEL = ("interventions", "separation", "shifts", "syntax")


@pytest.fixture(scope="module")
def toy(toy_run, toy_corpus, tmp_path_factory):
    return measure(
        toy_run, toy_corpus, toy_treebanks(), tmp_path_factory.mktemp("m"), settings=SETTINGS, only=OF_A_MODEL
    )


def test_the_toy_grammar_has_syntax_and_needs_its_positions(toy, toy_run):
    tag, shifts, ratio = SYNTAX.of(toy).tag, SHIFTS.of(toy), SEPARATION.of(toy).ratio["encoder"]
    assert tag.trained.value > 0.8 > tag.type.value and tag.gain.value > tag.gain.margin
    assert shifts.scrambled.loss_rise.value > 0.1 > shifts.untrained.loss_rise.value
    assert ratio.trained.value == pytest.approx(toy_run.history()[-1]["encoder_ratio"], rel=0.05)
    assert ratio.untrained.value == pytest.approx(toy_run.initial_ratios["encoder_ratio"], rel=0.05)
    assert list(INTERVENTIONS.of(toy).stages) == ["encoder.2", "decoder.1"]


def test_a_tiny_sample_is_unmeasured_by_type_and_has_a_problem_by_key(toy_run, toy_corpus, tmp_path):
    few = replace(SETTINGS, sentences=4, validation_sentences=4)
    found = measure(toy_run, toy_corpus, toy_treebanks(), tmp_path, settings=few, only=("shifts", "separation"))
    assert SHIFTS.open(found) == Unmeasured(found["shifts"]["problem"])
    assert SEPARATION.of(found).mingling == Unmeasured(found["separation"]["mingling"]["problem"])
    with pytest.raises(TooLittleData, match="10 sentences"):
        SHIFTS.of(found)


def test_a_combiner_that_reads_the_index_is_not_shifted(toy_run, toy_corpus, monkeypatch):
    subject = Subject(toy_run, toy_corpus, {}, SETTINGS, [])
    monkeypatch.setattr(
        type(subject.model.encoder.combiner), "call", lambda self, semantic, positional, index: semantic
    )
    with pytest.raises(TooLittleData, match="reads `index`"):
        SHIFTS.measure(subject)


def test_every_published_part_opens_as_its_type_and_is_stored_under_the_same_keys():
    published = shipping.measurements_of(shipping.published_run())
    again = {part.name: replace(published.parts[part.name], values=stored(part.of(published))) for part in PARTS}
    assert differences(published, replace(published, parts=again), tolerance=0) == []


@pytest.mark.parametrize("example", ["measurements_v1", "measurements_v1_numbers"])
def test_parts_of_the_first_release_open_as_their_types(example):
    found = Measurements.open(DATA / example)
    opened = {part.name: part.open(found) for part in PARTS if part.name in found}
    assert len(opened) == 7 and [name for name, part in opened.items() if isinstance(part, Unmeasured)] == (
        ["classes"] if "classes" in found else []
    )
    if "classes" in found:  # its values answer other questions now, and stay there by key
        assert found["classes"]["encoder"]["purity"]["value"] == pytest.approx(0.747, abs=1e-3)
        assert opened["density"].trained.value == pytest.approx(0.47, abs=0.01)
    else:
        assert AVERAGES.of(found)["long"]["encoder.2"].top_three == found["averages"]["long"]["encoder.2"]["top_three"]


def test_a_pass_gives_the_validation_loss_and_a_change_reaches_only_later_layers(toy_run, toy_corpus):
    subject = Subject(toy_run, toy_corpus, {}, replace(SETTINGS, validation_sentences=1000), [])
    before, draws = subject.unchanged, subject.validation_draws
    assert before.loss(draws)[0] == pytest.approx(toy_run.history()[-1]["validation_loss"], abs=0.01)
    after = subject.unchanged.hooked({"decoder.1": removal(np.eye(32), np.zeros(32))})
    layers = (lambda states: states.cross_attention[:1], lambda states: states.cross_attention[1:])
    first, second = (after.moved(before, layer, draws, moved_weight).value for layer in layers)
    assert first == 0 and second > 0.1 and after.loss(draws)[0] > before.loss(draws)[0] + 1
    start = toy_run.weights(0)["encoder.embedding"]
    np.testing.assert_allclose(subject.untrained.model.encoder.embedding, start, atol=1e-4)


def test_a_shift_keeps_every_inner_product_of_positions():
    before = positional_encoding(12, 16)
    after = shifter(0)(before.copy())
    assert not np.allclose(after, before)
    np.testing.assert_allclose(after @ after.T, before @ before.T, atol=1e-4)


def test_removing_and_moving_leave_the_start_alone():
    states = np.arange(8.0).reshape(4, 2)
    removed = removal(np.array([[1.0], [0]]), np.array([9, 9]))(states.copy())
    assert removed.tolist() == [[0, 1], [9, 3], [9, 5], [9, 7]]
    assert adding(np.array([[10, 0], [20, 0]]))(states.copy())[:, 0].tolist() == [0, 12, 24, 6]


def test_a_prefix_goes_after_the_start():
    first, second = (Pairs(Sentences.of([[2, n, n, 3]]), Sentences.of([[2, n + 1, 3]])) for n in (5, 8))
    joined = prepended(first, [0], second, [0])
    assert (joined.source[0].tolist(), joined.target[0].tolist()) == ([2, 5, 5, 8, 8, 3], [2, 6, 9, 3])


def test_short_sentences_take_a_smaller_slide_than_the_window_allows(toy_run, toy_corpus):
    far, chosen = ruler._with_room(Subject(toy_run, toy_corpus, {}, SETTINGS, []))
    assert (far, len(chosen)) == (3, 16) and toy_corpus.validation.source.lengths[chosen].min() >= 12
