"""Picking figures, and the files that they are saved in."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from experiments.analysis.errors import Unmeasured
from experiments.measure import parts
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.catalogue import draw, select
from tests import DATA
from tests.figures.planted import drawn, text_of, with_lead, with_part
from transformer.errors import HelixError

RELEASED = (
    "fig01_free_body fig02_operations fig03_neighbours fig04_linear_and_add fig05a_loss_by_weight fig05b_loss_by_epoch "
    "fig06_input_positions fig07_first_helix fig08_second_helix fig08_decoder_layers fig09_architecture fig10_clusters "
    "fig11_verboid_split fig12_word_clouds fig13_decoder_clusters fig14_tsne "
    "digrams deltas interventions geometry epochs"
)


@pytest.mark.parametrize("name", RELEASED.split())
def test_a_released_name_picks_its_figure(name):
    assert [entry.stem for entry in select([name])] == [name]


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        (["7", "fig07", "Figure 7", "07"], ["fig07_first_helix"]),
        (["5A"], ["fig05a_loss_by_weight"]),
        (["digrams", "5", "1"], ["fig01_free_body", "fig05a_loss_by_weight", "fig05b_loss_by_epoch", "digrams"]),
        (["10"], ["fig10_clusters"]),
        (["decoder_arch"], ["decoder_arch"]),
    ],
)
def test_figures_are_picked_by_number_or_name(only, expected):
    assert [entry.stem for entry in select(only)] == expected


@pytest.mark.parametrize("name", ["15", "0", "", "5c", "helix", "decoder"])
def test_an_unknown_figure_is_refused_before_any_is_drawn(name, planted_study, tmp_path):
    with pytest.raises(HelixError, match=f"no figure '{name}'. Choose from 1, 2, 3, 4, 5a, 5b, 6"):
        draw(planted_study, [], tmp_path, only=["1", name])
    assert not list(tmp_path.iterdir())


def test_missing_measurements_and_a_bad_folder_are_explained(planted_study, untagged, tmp_path):
    with pytest.raises(HelixError, match=r"no measurements for fig07.*helix measure"):
        draw(Study.of(planted_study.runs), [], tmp_path, only=["7"])
    with pytest.raises(HelixError, match="kept the weights of its epochs"):
        draw(with_lead(planted_study, untagged), [], tmp_path, only=["epochs"])
    (tmp_path / "file").touch()
    with pytest.raises(HelixError, match="Choose another --out"):
        draw(planted_study, [], tmp_path / "file", only=["mingling"])


def test_without_a_choice_figures_that_lack_their_runs_are_left_out(planted_study, tmp_path, monkeypatch):
    monkeypatch.setattr("figures.catalogue.ENTRIES", select(["7", "adding_back", "presets"]))
    study = Study.of(planted_study.runs)
    assert [item.name for item in draw(study, [], tmp_path)] == ["adding_back"]
    [asked] = draw(study, [], tmp_path, only=["presets"])
    assert list(json.loads(asked.files[2].read_bytes())["numbers"]) == ["problem"]


def test_a_figure_has_its_picture_its_numbers_and_its_runs(planted, planted_study, tmp_path):
    recorded = replace(planted, parts=planted.parts | {"syntax": replace(planted.parts["syntax"], recorded=True)})
    study = replace(planted_study, measurements={**planted_study.measurements, planted_study.lead.name: recorded})
    mingling, syntax = draw(study, [], tmp_path, only=["syntax", "mingling"])
    png, pdf, numbers = (path.read_bytes() for path in mingling.files)
    assert png.startswith(b"\x89PNG") and pdf.startswith(b"%PDF")
    [row] = next(iter(json.loads(numbers)["numbers"].values()))["rows"].values()
    assert row["value"] == pytest.approx(parts.SEPARATION.of(planted).mingling.trained.mingled.value, rel=1e-5)
    assert [name in mingling.source for name in study.measurements] == [False, True, True]
    assert mingling.source.startswith(planted.description)
    assert ("recorded" in mingling.source, "recorded" in syntax.source) == (False, True)


def test_an_unmeasured_part_gives_its_reason_as_text(planted, planted_study, tmp_path):
    why = "Too few of $x^$ and \\frac."
    [item] = draw(with_lead(planted_study, with_part(planted, parts.WORDS, Unmeasured(why))), [], tmp_path, ["10"])
    assert why in item.finding and item.files[0].stat().st_size


@pytest.mark.filterwarnings("error:Glyph")
def test_other_scripts_are_never_boxes(planted, planted_study, tmp_path):
    words = parts.WORDS.of(planted)
    forms = np.array([f"{form}말面$^$" for form in words.decoder.forms])
    measured = with_part(planted, parts.WORDS, replace(words, decoder=replace(words.decoder, forms=forms)))
    [item] = draw(with_lead(planted_study, measured), [], tmp_path, ["13"])
    assert forms[0] in item.files[2].read_text("utf-8")


def test_measurements_of_the_first_release_are_still_drawn(planted_study):
    stored = Measurements.open(DATA / "measurements_v1")
    study = with_lead(planted_study, stored)
    for name in ("6", "10", "11", "13", "14", "digrams", "deltas", "epochs"):
        plate = drawn(name, study)
        assert plate.numbers and "TOY FIGURE" in text_of(plate)
    plotted, average = drawn("7", study).numbers["long"], stored["averages"]["long"]["encoder.2"]
    variance = average["top_three"] * average["curve"][1:].var(axis=0).sum()
    assert np.var(plotted["scores"], axis=0).sum() == pytest.approx(variance, rel=1e-4)


def test_drawing_a_measured_run_loads_no_keras(planted, planted_study, tmp_path):
    planted.write(tmp_path)
    planted_study.lead.save_record()
    script = """
import sys
from experiments.claims import judge
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.catalogue import draw
from transformer.training.run import Run
run = Run.open(sys.argv[1])
study = Study(run, [run], {run.name: Measurements.open(sys.argv[2])})
print(draw(study, judge(study), sys.argv[2], ["density"])[0].files[2], *{"keras", "tensorflow"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", script, planted_study.lead.folder, tmp_path], text=True)
    assert printed.strip() == str(tmp_path / "figures/density.json")
    assert "problem" not in json.loads((tmp_path / "figures/density.json").read_bytes())["numbers"]
