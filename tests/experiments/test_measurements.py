"""Stored measurements keep opening, and two of them can be compared."""

import copy
import json
import shutil

import numpy as np
import pytest

from experiments.measure.agreement import differences
from experiments.measurements import Measurements
from tests import DATA
from transformer.errors import HelixError

VERSION_1 = DATA / "measurements_v1"  # as the first release wrote it: never make it again


@pytest.fixture
def stored():
    return Measurements.open(VERSION_1)


def test_version_1_opens(stored):
    assert (stored.preset, stored.layers, stored.middle_layer) == ("toy", 2, 1)
    assert set(stored.parts) == {"averages", "deltas", "digrams", "epochs", "positions", "tsne", "words"}
    assert stored["positions"]["raw"][3, 0] == pytest.approx(np.sin(3))
    assert stored["averages"]["long"]["encoder.2"]["curve"].shape == (16, 32)


def test_writing_and_opening_changes_nothing(stored, tmp_path):
    stored.write(tmp_path)
    again = Measurements.open(tmp_path)
    assert differences(stored, again, tolerance=0) == []
    assert vars(again) | {"parts": None} == vars(stored) | {"parts": None}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "Upgrade double-helix"),
        ({"format": "run"}, "not 'measurements'"),
        ({"parts": {"words": {}}}, "damaged.*helix measure"),
        ({"languages": None}, "damaged.*helix measure"),
    ],
)
def test_a_bad_record_is_explained(change, message, tmp_path):
    record = shutil.copytree(VERSION_1, tmp_path / "m") / "measurements.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | change))
    with pytest.raises(HelixError, match=message):
        Measurements.open(record.parent)


def test_a_missing_or_cut_file_is_named(tmp_path):
    with pytest.raises(HelixError, match=r"measurements\.json is missing.*helix measure"):
        Measurements.open(tmp_path)
    words = next(shutil.copytree(VERSION_1, tmp_path / "m").glob("words-*"))
    words.write_bytes(words.read_bytes()[:500])
    with pytest.raises(HelixError, match=f"{words.name} is damaged"):
        Measurements.open(words.parent)


def test_differences_pass_rounding_and_another_tsne_layout(stored):
    other = copy.deepcopy(stored)
    other["averages"]["long"]["encoder.2"]["curve"] *= 1.001
    other["deltas"]["encoder.1"]["token"] += 0.005
    other["tsne"]["points"] *= -1
    assert differences(stored, other) == []
    assert len(differences(stored, other, tolerance=1e-4)) == 2


def test_differences_name_each_value_that_moved(stored):
    other = copy.deepcopy(stored)
    del other.parts["epochs"]
    other["deltas"]["encoder.1"]["token"] += 0.02
    other["positions"]["raw"][5, 5] += 0.1
    found = other["words"]["encoder"]["stages"]["encoder.2"]["first"]
    found["labels"][:9] = (found["labels"][:9] + 1) % 3
    found["agreement"] = None
    assert [line.partition(":")[0] for line in differences(stored, other)] == [
        "epochs",
        "deltas/encoder.1/token",
        "positions/raw",
        "words/encoder/stages/encoder.2/first/agreement",
        "words/encoder/stages/encoder.2/first/labels",
    ]
