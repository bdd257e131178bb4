"""Hooks, lists and ids, through the public Model of the toy run."""

from dataclasses import replace

import numpy as np
import pytest

import experiments
from experiments import HelixError
from experiments.lab import running
from experiments.lab.compiled import Forward
from experiments.lab.hooks import stages_in_order
from transformer.data.batches import pad


@pytest.fixture(scope="module")
def model(toy_run):
    return experiments.load(toy_run.folder)


@pytest.fixture(scope="module")
def pairs(toy_corpus):
    """Short ones, of several lengths and in no order."""
    return [
        list(side) for side in zip(*[p for p in toy_corpus.texts("test") if len(p[0].split()) < 9][:4], strict=True)
    ]


def test_the_loss_is_the_historys(model, toy_corpus):
    loss = model.loss(*zip(*toy_corpus.texts("validation"), strict=True))
    assert loss == pytest.approx(model.history()[-1]["validation_loss"], abs=0.002)


def test_a_list_of_text_or_ids_gives_the_keras_models_logits_in_order(model, toy_corpus):
    test, rows = toy_corpus.test, range(35)  # over one batch
    source, target, _ = pad(test, rows, 128)
    expected = np.asarray(model.keras((source, target)))
    sources, targets = zip(*toy_corpus.texts("test")[:35], strict=True)
    found = model.hidden_states([test.source[row] if row % 2 else sources[row] for row in rows], targets)
    for row, states in enumerate(found):
        np.testing.assert_allclose(states.logits, expected[row, : len(test.target[row]) - 1], atol=1e-3)
        assert states.source_tokens == [model.vocabularies[0][token] for token in test.source[row]]
        assert not np.triu(states.self_attention["decoder"], 1).any()
        np.testing.assert_allclose(states.self_attention["encoder"].sum(axis=3), 1, atol=1e-5)
    assert model.hidden_states([]) == model.translate([]) == []


def test_hooks_that_change_nothing_see_each_sentence_and_give_the_same_translations(model, pairs):
    shapes = []
    hooks = {"encoder.1": lambda states: shapes.append(states.shape) or states, "decoder.2": lambda states: states}
    assert model.translate([*pairs[0], ""], hooks=hooks) == model.translate([*pairs[0], ""])
    assert shapes == sorted(states["encoder.1"].shape for states in model.hidden_states(*pairs))


def test_patching_in_another_sentences_encoding_gives_its_translation_and_loss(model, pairs):
    source, target = pairs[0][0], pairs[1][0]
    donor = model.hidden_states(source, target)["encoder.2"]
    other, hooks = np.r_[2, [5] * (len(donor) - 2), 3], {"encoder.2": lambda _: donor}
    assert model.translate(other, hooks=hooks) == model.translate(source)
    assert model.loss(other, target, hooks) == pytest.approx(model.loss(source, target), abs=1e-5)
    assert model.loss(other, target) > model.loss(source, target) + 1
    assert model.hidden_states(other, hooks=hooks).next_tokens == model.hidden_states(source).next_tokens


def test_a_decoders_hook_acts_in_translating_as_it_does_on_a_given_target(model, pairs):
    ending = model.hidden_states(pairs[0][0])["decoder.2"][-1]

    def end_third(states):
        states[2:] = ending
        return states

    states = model.hidden_states(pairs[0][0], hooks={"decoder.2": end_third})
    assert len(states.next_tokens) == 3 and (states["decoder.2"][2] == ending).all()
    assert [model.vocabularies[1][token] for token in states.logits.argmax(axis=1)] == states.next_tokens


@pytest.fixture(params=["by layer", "whole"])
def either_way(request, monkeypatch):
    """The second is how JAX runs."""
    if request.param == "whole":
        monkeypatch.setattr(running, "compiled", Forward)


def arrays(states):
    return {**states, **states.self_attention, "cross": states.cross_attention, "losses": states.losses}


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        assert list(arrays(one)) == list(arrays(other)) and one.next_tokens == other.next_tokens
        for name, array in arrays(other).items():
            np.testing.assert_allclose(arrays(one)[name], array, atol=1e-4, err_msg=name)


def backwards(states):
    return states[::-1]


def test_a_rerun_is_the_pass_with_those_hooks(model, pairs, either_way):
    earlier = model.hidden_states(*pairs)
    for stages in [], ["decoder.1", "encoder.1"], *([stage] for stage in stages_in_order(2) if "sem" not in stage):
        hooks = dict.fromkeys(stages, backwards)
        assert_same(model.rerun(earlier, hooks), model.hidden_states(*pairs, hooks))
    assert model.rerun([], {}) == []


def test_a_rerun_keeps_what_earlier_hooks_did_and_shares_no_array(model, pairs, either_way):
    pair, first, second = (pairs[0][0], pairs[1][0]), {"encoder.1": backwards}, {"decoder.1": backwards}
    earlier = model.hidden_states(*pair, first)
    again = model.rerun(earlier, second)
    assert_same([again], [model.hidden_states(*pair, first | second)])
    assert not any(np.shares_memory(array, arrays(earlier)[name]) for name, array in arrays(again).items())


def test_a_rerun_takes_only_its_own_models_states(model, toy_run):
    config = replace(toy_run.config, model=replace(toy_run.config.model, positions="rotary"))
    rotary = experiments.Model(toy_run, replace(toy_run, config=config).untrained_model())
    with pytest.raises(HelixError, match="another model's"):
        rotary.rerun(model.untrained().hidden_states("", ""), {})
    with pytest.raises(HelixError, match="another model's"):
        model.rerun(model.untrained().hidden_states("", ""), {})
    with pytest.raises(HelixError, match="and not a str"):
        model.rerun("text", {})


def test_the_untrained_model_has_the_first_weights_and_leaves_the_trained_one_alone(model, toy_run, pairs):
    untrained = model.untrained()
    np.testing.assert_allclose(untrained.keras.encoder.embedding, toy_run.weights(0)["encoder.embedding"], atol=1e-4)
    assert untrained.loss(*pairs) > model.loss(*pairs) + 2 and untrained.history() == []


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        ({"encoder.3": abs}, "no stage 'encoder.3'"),
        ({"decoder.1.cross_attention": abs}, "no stage"),
        ([abs], "as a dict"),
        ({"encoder.1": np.zeros(3)}, "Give a function"),
        ({"encoder.1": lambda states: None}, "no array"),
        ({"encoder.1": lambda states: states[0]}, r"the shape \(32,\)"),
        ({"decoder.1": lambda states: states.astype(float) * 1e60}, "not finite"),
    ],
)
def test_a_faulty_hook_is_named(model, hooks, message):
    with pytest.raises(HelixError, match=message):
        model.loss("", "", hooks)


@pytest.mark.parametrize(
    ("sources", "targets", "message"),
    [
        (["a", "b"], ["c"], "number 2"),
        ([], [], "at least one"),
        *((np.array(ids), "b", "without padding") for ids in ([2, 3, 0], [5, 3], [2, 10**6], [2])),
    ],
)
def test_faulty_pairs_are_explained(model, sources, targets, message):
    with pytest.raises(HelixError, match=message):
        model.loss(sources, targets)
