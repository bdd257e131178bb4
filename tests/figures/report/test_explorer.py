"""The report, used in headless Chromium as a reader would use it."""

import numpy as np
import pytest

from experiments.claims import answers, judge
from figures.report.explorer import explorer
from figures.style import CLASS_COLOURS
from tests.figures.report.conftest import ODD_WORDS, SETTINGS
from tests.planted_run import PERIOD, WORDS

MARK = "#words .trace:last-child .point"


@pytest.fixture
def page(opened):
    return opened()


@pytest.fixture(scope="module")
def runs(study):
    return explorer(study).data["runs"]


def plotted(page, plot, axis="x"):
    return page.run(f"document.getElementById({plot!r}).data.at(-1).{axis}")


def value(page, control):
    return page.run(f"document.getElementById({control!r}).value")


def tooltip(page):
    return page.run("tooltip.hidden ? null : tooltip.firstChild.textContent")


def test_the_data_holds_the_planted_helix_and_every_word(runs):
    points = np.array(runs[0]["curve"]["long"]["views"]["encoder.2"]["points"]).T
    assert np.linalg.norm(points[PERIOD:] - points[:-PERIOD], axis=1) == pytest.approx(PERIOD, rel=0.15)
    assert len(runs[0]["map"]["pca"]["views"]["decoder.1"]["points"][0]) == len(WORDS)
    groups = runs[0]["words"]["encoder"]["gold"]["groups"]
    assert {group["name"]: group["colour"] for group in groups[:-1]} == CLASS_COLOURS


def test_the_first_screen_has_the_paper_and_the_four_answers(page, study):
    assert page.texts("#answers .verdict") == [each.answer for each in answers.answers(judge(study))]
    assert page.run("document.querySelector('#answers ul').getBoundingClientRect().bottom") < 600
    assert page.run("document.querySelector('header a').href") == answers.PAPER_ADDRESS
    assert "helix" in page.texts("#answers dfn") and "di-gram" in page.texts("#map dfn")


def test_the_camera_follows_the_fitted_axis_until_it_is_turned(page):
    page.choose("curve-kind", "long")
    side = plotted(page, "space")
    page.press("along", "Enter")
    ring = np.c_[plotted(page, "space"), plotted(page, "space", "y")]
    assert np.abs(ring[PERIOD:] - ring[:-PERIOD]).max() < 0.2 * np.ptp(ring)  # a turn later, the coil is back
    page.press("space", "ArrowRight")
    turned = page.texts("#camera")
    assert plotted(page, "space") != ring[:, 0].tolist()
    at = page.centre("#space")
    for kind, across in (("mousePressed", 0), ("mouseMoved", 20), ("mouseReleased", 20)):
        page.send("Input.dispatchMouseEvent", type=kind, x=at["x"] + across, y=at["y"], button="left")
    dragged = page.texts("#camera")
    assert dragged != turned
    page.press("spin", "Enter")
    page.until(f"document.getElementById('camera').textContent !== {dragged[0]!r}")
    page.press("side", "Enter")
    assert plotted(page, "space") == side


def test_every_choice_of_curve_has_its_own_verdict(page, runs):
    page.choose("curve-side", "decoder")
    page.choose("curve-layer", "1")
    for kind, stage in (("sample", "1"), ("padded", "1"), ("raw", "combiner"), ("zero", "combiner"), ("long", "1")):
        page.choose("curve-kind", kind)
        view = runs[0]["curve"][kind]["views"][f"decoder.{stage}"]
        assert (plotted(page, "plane"), page.texts("#verdict")) == (view["points"][0], [view["verdict"]])
    assert page.texts("#verdict") == ["helix"]
    page.press("epoch", "Home")
    assert plotted(page, "plane") == runs[0]["epochs"][0]["views"]["decoder.1"]["points"][0]
    assert page.texts("#epoch-name") == ["0"] and page.texts("#verdict") != ["helix"]
    page.choose("curve-kind", "sample")
    assert page.texts("#epoch-name") == ["final weights"]


def test_seeds_and_combiners_can_be_switched(page, runs):
    assert page.texts("#curve-run option") == ["linear-add, seed 0", "linear-add, seed 1", "add, seed 0"]
    page.choose("curve-kind", "long")
    page.choose("curve-run", "1")
    assert page.texts("#verdict") == ["helix"] and page.run("epoch.disabled")
    page.choose("curve-run", "2")
    assert plotted(page, "plane") == runs[2]["curve"]["long"]["views"]["encoder.2"]["points"][0]
    assert page.texts("#verdict") != ["helix"]
    page.choose("map-run", "2")  # it has no words
    assert page.texts("#map-summary") == [runs[2]["map"]["pca"]["problem"]]
    assert page.run("document.getElementById('words').offsetHeight") == 0


def test_every_map_draws_its_words_and_a_forced_move_is_told_and_undone(page):
    for kind in ("tsne", "next", "random_next", "pca"):
        page.choose("map-kind", kind)
        moved = value(page, "map-side") == "decoder", bool(page.texts("#map-moved")[0])
        assert moved == (kind != "pca",) * 2
        for colouring in ("first", "second", "gold"):
            page.choose("colouring", colouring)
            count = SETTINGS.tsne_words if kind == "tsne" else len(WORDS)
            assert page.run("document.querySelectorAll('#words .point').length") == count


def test_a_search_says_why_a_word_is_absent(page):
    def cause(word):
        page.type("search", word)
        return page.run("absent.dataset.cause")

    assert (cause(" CORAÇÃO"), page.texts("#matches b")) == ("", ["coracao", "lastcoracao"])
    causes = {"(.*": "not letters", "one": "short", "unsampled": "unsampled", "rarest": "pieces", "heart": "other side"}
    assert {word: cause(word) for word in causes} == causes
    assert value(page, "map-side") == "encoder"
    page.press("cross", "Enter")
    assert (value(page, "map-side"), page.texts("#matches b")[0]) == ("decoder", "heart")
    page.choose("map-kind", "tsne")
    assert cause("lastheart") == "this map"


def test_pointing_at_a_found_word_names_it_as_text_whatever_lies_under_it(page):
    for word in ["coracao", *ODD_WORDS]:
        page.type("search", word)
        place = page.centre(MARK)
        page.run("new Promise(requestAnimationFrame)")  # the scroll hides any tooltip
        page.send("Input.dispatchMouseEvent", type="mouseMoved", **place)
        assert tooltip(page) == page.texts("#matches b")[0] == page.texts("#words .annotation-text")[-1] == word
    assert page.run("window.ran") is None


def test_names_that_would_cover_a_better_match_wait_for_a_zoom(page):
    names = """[...document.querySelectorAll('#words .annotation')]
        .filter(name => name.style.visibility !== 'hidden').map(name => name.textContent)"""
    page.type("search", "coracao")
    assert page.run(names) == ["lastcoracao", "coracao"]
    page.run("Plotly.relayout('words', {'xaxis.range': [-1e4, 1e4], 'yaxis.range': [-1e4, 1e4]}).then(() => 0)")
    assert page.run(names) == ["coracao"]


def test_a_zoomed_map_moves_to_the_word_that_is_found(page):
    page.run("Plotly.relayout('words', {'xaxis.range': [100, 102], 'yaxis.range': [100, 104]}).then(() => 0)")
    page.type("search", "coracao")
    for axis, width in (("x", 2), ("y", 4)):
        low, high = page.run(f"document.getElementById('words').layout.{axis}axis.range")
        assert low < plotted(page, "words", axis)[0] < high and high - low == pytest.approx(width)


def test_links_lead_somewhere_and_open_their_claim(page):
    links = page.run("[...document.querySelectorAll('a[href^=\"#\"]')].map(link => link.hash.slice(1))")
    assert {"claim-6", "fig10_clusters"} <= set(links)
    assert set(links) <= set(page.run("[...document.querySelectorAll('[id]')].map(node => node.id)"))
    assert page.run("[...document.images].map(image => image.naturalWidth > 500)") == [True] * 2
    page.run("document.querySelector('#answers a').click()")
    page.until("document.getElementById('claim-6').open")


def test_on_a_phone_the_page_fits_a_tooltip_goes_and_a_figure_enlarges(opened):
    page = opened(width=360, phone=True)
    page.type("search", "coracao")
    place = page.centre(MARK)
    page.run("new Promise(requestAnimationFrame)")
    page.tap(place)
    page.until("!tooltip.hidden")
    page.choose("map-layer", "1")
    assert tooltip(page) is None
    page.tap(page.centre("#fig10_clusters img"))
    page.until("document.querySelector('#fig10_clusters img').width > 1000")
    page.type("search", ODD_WORDS[0])
    page.run("document.querySelectorAll('details').forEach(claim => (claim.open = true))")
    assert page.run("document.documentElement.scrollWidth") == 360
