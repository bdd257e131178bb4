"""Measuring finds what was planted, and is redone exactly when its inputs change."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from experiments.measure.agreement import differences
from experiments.measure.settings import Settings
from experiments.measure.states import read_states
from experiments.measurements import Measurements
from tests.planted_run import TAGS, TREEBANKS, WORDS, PlantedRun, corpus, helix, measure
from transformer.data.batches import pad
from transformer.data.toy import toy_treebanks
from transformer.errors import HelixError

SETTINGS = Settings(sentences=150, positions=24, epoch_sentences=20, tsne_iterations=300)
CORPUS = corpus()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    return folder, measure(PlantedRun(), CORPUS, TREEBANKS, folder, settings=SETTINGS)


@pytest.fixture
def planted(original):
    return original[1]


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "copy")


def remade(before, after):
    return {name for name in after.parts if after.parts[name].inputs != before.parts[name].inputs}


@pytest.mark.parametrize("stage", ["encoder.1", "decoder.1"])
def test_the_average_sentence_is_the_planted_helix_unless_padding_is_averaged_in(planted, stage):
    long, sample, padded = (planted["averages"][way][stage] for way in ("long", "sample", "padded"))
    for average in (long, sample, padded):
        assert average["curve"][1:, :3] == pytest.approx(helix(24)[1:, :3], abs=0.12)
    assert long["top_three"] > 0.98 and len(set(long["counts"])) == 1
    assert sample["counts"][0] == 150 > sample["counts"][-1]
    assert set(padded["counts"]) == {150} and padded["real"].tolist() == sample["counts"].tolist()
    assert padded["curve"][1:, 6] == pytest.approx(50 * (1 - sample["counts"][1:] / 150), abs=0.1)


def test_two_steps_find_the_planted_word_classes(planted):
    words = planted["words"]["encoder"]
    assert sorted(words["forms"]) == WORDS
    found = words["stages"]["encoder.1"]
    assert found["first"]["composition"].tolist() == [[16, 0, 0, 0], [0, 8, 0, 4], [0, 0, 6, 0]]
    assert (found["verboid"], found["elbow"]["clusters"]) == (1, 3)
    assert found["second"]["agreement"] == pytest.approx({"purity": 1, "majority": 16 / 34, "nmi": 1, "tagged": 34})
    assert planted["digrams"]["alone"]["second"]["agreement"]["purity"] == 1
    layout = planted["tsne"]
    assert layout["in_vectors"]["same_class"] == pytest.approx((30 + 4 * 3 / 5) / 34)  # an adjuvant has only 3 like it
    assert layout["iterations"] == 300 and layout["on_map"]["same_class"] > 2 * layout["on_map"]["by_chance"]


def test_a_model_without_context_has_no_double_delta(planted):
    shares = planted["deltas"]["decoder.1"]
    assert shares["context"] < 0.01 and shares["position"] > shares["token"] > 0.2


def test_each_epoch_is_measured_with_its_own_weights(planted):
    start, end = (planted["epochs"][epoch]["encoder.1"] for epoch in ("0", "1"))
    assert start["noise_share"] > 0.5 and end["noise_share"] < 0.05
    assert set(end["counts"]) == {20}


def test_unchanged_inputs_load_no_model_and_write_nothing(planted, folder):
    times = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    again = measure(run := PlantedRun(), CORPUS, TREEBANKS, folder, settings=SETTINGS)
    assert run.loads == 0 and differences(planted, again, tolerance=0) == []
    assert {path: path.stat().st_mtime_ns for path in folder.iterdir()} == times


def test_only_the_parts_that_read_a_changed_input_are_made_again(planted, folder):
    longer = measure(PlantedRun(), CORPUS, TREEBANKS, folder, settings=replace(SETTINGS, tsne_iterations=310))
    assert remade(planted, longer) == {"tsne"} and longer["tsne"]["iterations"] == 310

    untagged = measure(PlantedRun(), CORPUS, None, folder, settings=SETTINGS)
    assert remade(planted, untagged) >= {"words", "tsne", "digrams"} and "averages" not in remade(planted, untagged)
    found = untagged["words"]["encoder"]["stages"]["encoder.1"]
    assert (found["verboid"], found["second"]["agreement"], found["second"]["labels"].max()) == (None, None, 5)
    assert len(list(folder.glob("*.npz"))) == len(untagged.parts)


def test_other_weights_are_measured_afresh_and_borrow_nothing(planted, folder):
    other = measure(PlantedRun("b", epochs=(), strength=2), CORPUS, TREEBANKS, folder, planted, SETTINGS)
    assert "epochs" not in other and remade(planted, other) == set(other.parts)
    assert any(line.startswith("averages/long/encoder.1/curve") for line in differences(planted, other))


def test_without_the_epochs_weights_their_part_is_the_recorded_one(planted, tmp_path):
    fresh = measure(PlantedRun(epochs=()), CORPUS, TREEBANKS, tmp_path, recorded=planted, settings=SETTINGS)
    assert fresh.parts["epochs"].recorded and not fresh.parts["averages"].recorded
    assert differences(planted, fresh) == []


def test_a_damaged_part_is_made_again(planted, folder):
    next(folder.glob("deltas-*.npz")).write_bytes(b"cut")
    assert differences(planted, measure(PlantedRun(), CORPUS, TREEBANKS, folder, settings=SETTINGS)) == []


def test_a_failure_leaves_the_old_measurements(planted, folder):
    with pytest.raises(HelixError, match="not finite"):
        measure(PlantedRun("b", strength=np.nan), CORPUS, TREEBANKS, folder, settings=SETTINGS)
    assert differences(planted, Measurements.open(folder), tolerance=0) == []


def test_another_corpus_is_refused(tmp_path):
    with pytest.raises(HelixError, match=r"trained on planted corpus .* mine is another corpus .*--data"):
        measure(PlantedRun(), replace(CORPUS, fingerprint="0" * 16, name="mine"), None, tmp_path)


def test_a_script_of_one_letter_words_still_has_words(tmp_path):
    letters = [chr(0x4E00 + index) for index in range(len(TAGS))]
    found = measure(PlantedRun(epochs=()), corpus(40, letters), None, tmp_path, settings=SETTINGS)["words"]["encoder"]
    assert found["letters"] == 1 and set(letters) <= set(found["forms"])


def test_sorted_batches_give_the_states_of_one_padded_batch(toy_run, toy_corpus):
    model, indices = toy_run.load_model(), np.arange(70)
    source, target, _ = pad(toy_corpus.train, indices, 128)
    expected = model.hidden_states(source, target)
    for padded in (False, True):
        sides = read_states(model, toy_corpus.train, indices, 128, {"encoder": 12, "decoder": 9}, padded)
        for tokens, ids in zip(sides.values(), (source[:, :12], target[:, :9]), strict=True):
            assert len(tokens.ids) == (ids.size if padded else np.count_nonzero(ids))
            for stage, states in tokens.states.items():
                np.testing.assert_allclose(states, expected[stage][tokens.sentences, tokens.positions], atol=1e-4)


def test_a_trained_run_is_measured_at_every_stage_and_epoch(toy_run, toy_corpus, tmp_path):
    found = measure(toy_run, toy_corpus, toy_treebanks(), tmp_path, settings=replace(SETTINGS, sentences=64))
    assert (found.preset, found.languages, found.description) == ("toy", toy_corpus.languages, toy_run.description)
    assert list(found["deltas"]) == [f"{side}.{n}" for side in ("encoder", "decoder") for n in ("combiner", 1, 2)]
    assert list(found["epochs"]) == [str(epoch) for epoch in toy_run.epochs_kept()]
    assert found["deltas"]["encoder.combiner"]["context"] < found["deltas"]["decoder.2"]["context"]


def test_one_part_is_measured_alone_and_the_folder_keeps_the_others(planted, folder, tmp_path):
    alone = measure(PlantedRun(), CORPUS, None, tmp_path / "new", settings=SETTINGS, only=["shapes"])
    assert list(alone.parts) == list(Measurements.open(tmp_path / "new").parts) == ["averages", "shapes"]
    assert list(measure(PlantedRun(), CORPUS, None, folder, settings=SETTINGS, only=["deltas"]).parts) == ["deltas"]
    assert differences(planted, Measurements.open(folder), tolerance=0) == []


def test_without_tags_the_recorded_classes_stand_in(planted, tmp_path):
    again = measure(PlantedRun(), CORPUS, None, tmp_path, planted, SETTINGS, only=("words", "positions"))
    assert {name: part.recorded for name, part in again.parts.items()} == {"words": True, "positions": False}
