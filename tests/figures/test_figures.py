"""The catalogue, the figures of a measured run, and the report."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text

from experiments.measure.settings import Settings
from experiments.measurements import Measurements
from figures import digrams, epochs, helices, tsne, word_clouds, word_clusters
from figures.catalogue import draw, select
from figures.report import write_report
from tests import DATA
from tests.planted_run import TREEBANKS, WORDS, PlantedRun, corpus, measure
from transformer.errors import HelixError

STORED = DATA / "measurements_v1"
SETTINGS = Settings(sentences=150, positions=24, tsne_iterations=300)
OF_A_RUN = ["6", "7", "8", "10", "11", "12", "13", "14", "digrams", "deltas", "epochs"]


def text_of(plate):
    return " ".join(" ".join(text.get_text().split()) for text in plate.figure.findobj(Text))


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return draw(Measurements.open(STORED), [], tmp_path_factory.mktemp("out"), only=["4", *OF_A_RUN])


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return measure(PlantedRun(epochs=()), corpus(), TREEBANKS, tmp_path_factory.mktemp("m"), settings=SETTINGS)


def test_every_figure_of_the_paper_is_listed_in_order():
    numbers = [int(entry.stem[3:5]) for entry in select([]) if entry.stem.startswith("fig")]
    assert numbers == sorted(numbers) and set(numbers) == set(range(1, 15))


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        (["7", "fig07", "Figure 7", "07", "fig07_first_helix"], ["fig07"]),
        (["5A"], ["fig05a"]),
        (["digrams", "5", "1"], ["fig01", "fig05a", "fig05b", "digrams"]),
        (["10"], ["fig10"]),
    ],
)
def test_figures_are_picked_by_number_or_name(only, expected):
    assert [entry.stem.partition("_")[0] for entry in select(only)] == expected


@pytest.mark.parametrize("name", ["15", "0", "", "5c", "helix"])
def test_an_unknown_figure_is_refused_before_any_is_drawn(name, tmp_path):
    with pytest.raises(HelixError, match=f"no figure '{name}'. Choose from 1, 2, 3, 4, 5a, 5b, 6"):
        draw(None, [], tmp_path, only=["1", name])
    assert not list(tmp_path.iterdir())


def test_missing_measurements_and_a_bad_folder_are_explained(planted, tmp_path):
    with pytest.raises(HelixError, match=r"no measurements for fig07.*helix measure"):
        draw(None, [], tmp_path, only=["7"])
    with pytest.raises(HelixError, match="kept the weights of its epochs"):
        draw(planted, [], tmp_path, only=["epochs"])
    (tmp_path / "file").touch()
    with pytest.raises(HelixError, match="Choose another --out"):
        draw(planted, [], tmp_path / "file", only=["deltas"])


def test_each_figure_has_its_picture_its_numbers_and_its_run(drawn):
    stored = Measurements.open(STORED)
    assert len(drawn) == 13
    for item in drawn[1:]:
        png, pdf, numbers = (path.read_bytes() for path in item.files)
        assert png.startswith(b"\x89PNG") and pdf.startswith(b"%PDF")
        assert item.source == stored.description and "problem" not in json.loads(numbers)["numbers"]
    plotted = json.loads(drawn[2].files[2].read_bytes())["numbers"]["long"]
    average = stored["averages"]["long"]["encoder.2"]
    assert plotted["top_three"] == pytest.approx(average["top_three"], abs=1e-5)
    assert np.var(plotted["scores"], axis=0).sum() == pytest.approx(
        average["top_three"] * average["curve"][1:].var(axis=0).sum(), rel=1e-4
    )


def test_toy_and_recorded_figures_say_so(planted):
    stored = Measurements.open(STORED)
    assert "Recorded" not in (fresh := text_of(epochs.through_training(stored))) and "TOY FIGURE" in fresh
    stored.parts["epochs"] = replace(stored.parts["epochs"], recorded=True)
    assert "Recorded" in text_of(epochs.through_training(stored))
    assert "TOY" not in text_of(helices.input_positions(planted))


def test_a_helix_that_training_undoes_is_reported_with_its_end():
    verdicts = ["inconclusive", "helix", "helix", "helix", "not a helix", "helix", "not a helix"]
    assert epochs._helix_epochs(verdicts, range(7)) == "epochs 1 to 3, 5"
    assert epochs._helix_epochs(verdicts[4:], range(4, 7)) == "epoch 5"


def test_clusters_are_named_by_gold_tags_and_titles_by_the_corpus(planted):
    first = text_of(word_clusters.source_clusters(planted))
    assert "Cluster 1: 100% nouns; 16 words" in first and "Cluster 2 (verboid): 67% verbs" in first
    assert "‘xx’ words" in first and "German words after decoder layer 1" in text_of(tsne.tsne_map(planted))
    split = word_clusters.verboid_split(planted).numbers["encoder.1"]
    assert list(split) == ["Cluster 2a: 100% verbs", "Cluster 2b: 100% adjuvants"]
    assert sorted(split["Cluster 2b: 100% adjuvants"]["words"]) == WORDS[-4:]


def test_without_tags_no_cluster_gets_a_word_class(tmp_path):
    untagged = measure(PlantedRun(epochs=()), corpus(), None, tmp_path, settings=SETTINGS)
    for figure in (
        word_clusters.source_clusters,
        word_clusters.target_clusters,
        tsne.tsne_map,
        digrams.digram_clusters,
    ):
        text = text_of(figure(untagged))
        assert "No word here has a gold tag" in text and not re.search("noun|verb|purity", text)
    assert len(word_clusters.verboid_split(untagged).numbers["encoder.1"]) == 6
    assert len(word_clouds.word_clouds(untagged).numbers) == 9


def test_a_sample_that_is_too_small_is_explained_on_the_figure(tmp_path):
    few = measure(PlantedRun(epochs=()), corpus(3), TREEBANKS, tmp_path / "m", settings=SETTINGS)
    findings = [item.finding for item in draw(few, [], tmp_path, only=["10", "14", "digrams", "deltas"])]
    assert all(finding.startswith("This can't be drawn") for finding in findings)
    assert "at least 2 points, and the sample gives 0" in findings[0]


def test_a_combiner_that_is_constant_at_zero_keeps_raw_p_in_figure_6():
    stored = Measurements.open(STORED)
    stored["positions"]["encoder"] = np.zeros_like(stored["positions"]["raw"])
    plate = helices.input_positions(stored)
    assert list(plate.numbers) == ["raw"] and "the same at every position" in plate.finding


def test_a_cloud_with_no_word_to_draw_says_so(planted, tmp_path):
    planted.write(tmp_path)
    measured = Measurements.open(tmp_path)
    measured["words"]["encoder"]["forms"] = np.array([word * 40 for word in WORDS])
    assert "no word that fits" in text_of(word_clouds.word_clouds(measured))


def test_the_report_is_in_order_offline_and_keeps_text_as_text(drawn):
    out = drawn[0].files[0].parents[1]
    hostile = "</dd><script>$x^$ {{ 1 }}"
    page = write_report([*drawn[:-1], replace(drawn[-1], finding=hostile, source=hostile)], out, hostile).read_text(
        "utf-8"
    )
    assert "<script" not in page and page.count("&lt;script&gt;$x^$ {{ 1 }}") == 3
    assert re.findall(r'<section id="(\w+)"', page) == [item.name for item in drawn]
    links = {link for link in re.findall(r'(?:src|href)="([^"]+)"', page) if not link.startswith(("#", "data:"))}
    assert {out / link for link in links} == {path for item in drawn for path in item.files}


def test_drawing_loads_neither_tensorflow_nor_scikit_learn():
    modules = ", ".join(sorted({f"figures.{entry.function.partition('.')[0]}" for entry in select(OF_A_RUN)}))
    code = f"import sys, figures.report, {modules}; print(*{{'tensorflow', 'keras', 'sklearn'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
