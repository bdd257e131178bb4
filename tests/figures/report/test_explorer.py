"""The report's explorer, used in headless Chromium as a reader would use it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from figures.explorer import explorer_data

from experiments.claims import judge
from experiments.measure.settings import Settings
from figures.catalogue import draw
from figures.report import write_report
from tests.browser import Browser
from tests.planted_run import PERIOD, TREEBANKS, WORDS, PlantedRun, corpus, measure

SETTINGS = Settings(sentences=150, positions=24, tsne_iterations=300)
ODD_WORDS = ["</script><script>window.ran=1", "$x^$", "=1+1", "<b>bold</b>", "%{x}", "&amp;", "<!--<script>"]
PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    measured = measure(PlantedRun(layers=2), corpus(), TREEBANKS, tmp_path_factory.mktemp("m"), settings=SETTINGS)
    for side in ("encoder", "decoder"):
        forms = measured["words"][side]["forms"].tolist()
        measured["words"][side]["forms"] = np.array([*ODD_WORDS, "coracao", *forms[len(ODD_WORDS) + 1 :]])
    measured["words"]["encoder"]["stages"]["encoder.2"]["scores"][len(ODD_WORDS)] = 0  # clear of the clusters
    return measured


@pytest.fixture(scope="module")
def report(measured, tmp_path_factory):
    """The page alone, away from the figures' files."""
    out = tmp_path_factory.mktemp("out")
    page = write_report(draw(measured, [], out, ["7", "10", "12"]), out, "planted", judge(measured, []), measured)
    return Path(shutil.move(page, tmp_path_factory.mktemp("mailed")))


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if PROGRAM is None:
        pytest.skip("Chromium is not installed.")
    browser = Browser(PROGRAM, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def page(chromium, report):
    chromium.open(report)
    yield chromium
    assert chromium.reported("Runtime.exceptionThrown") + chromium.reported("Log.entryAdded") == []
    asked = {event["request"]["url"] for event in chromium.reported("Network.requestWillBeSent")}
    assert {url for url in asked if not url.startswith("data:")} == {report.as_uri()}


def plotted(page, plot):
    return page.run(f"document.getElementById({plot!r}).data.at(-1).x")


def test_the_data_holds_the_planted_helix_and_every_word(measured):
    data = json.loads(json.dumps(explorer_data(measured), allow_nan=False))
    view = data["curves"]["long"]["views"]["encoder.2"]
    points = np.array(view["points"]).T
    assert view["verdict"] == "helix"
    assert np.linalg.norm(points[PERIOD:] - points[:-PERIOD], axis=1) == pytest.approx(PERIOD, rel=0.15)
    assert len(data["maps"]["pca"]["views"]["decoder.1"]["points"][0]) == len(WORDS)


def test_the_helix_turns_and_returns_to_the_fixed_view(page):
    start = plotted(page, "space")
    page.press("space", "ArrowRight")
    assert "azimuth −70°" in page.texts("#camera")[0] and plotted(page, "space") != start
    at = page.centre("#space")
    for kind, down in (("mousePressed", 0), ("mouseMoved", 20), ("mouseReleased", 20)):
        page.send("Input.dispatchMouseEvent", type=kind, x=at["x"], y=at["y"] + down, button="left")
    assert "Elevation 32°" in page.texts("#camera")[0]
    page.press("spin", "Enter")
    page.until("!document.getElementById('camera').textContent.includes('−70°')")
    page.press("reset", "Enter")
    assert plotted(page, "space") == start


def test_side_layer_and_epoch_choose_the_curve(page, measured):
    data = explorer_data(measured)
    page.choose("curve-side", "decoder")
    page.choose("curve-layer", "1")
    assert plotted(page, "plane") == data["curves"]["long"]["views"]["decoder.1"]["points"][0]
    assert "says “helix”" in page.texts("#curve-summary")[0]
    page.press("epoch", "Home")
    assert plotted(page, "plane") == data["epochs"][0]["views"]["decoder.1"]["points"][0]
    assert page.texts("#epoch-name") == ["0"]
    page.choose("curve-kind", "raw")
    assert page.texts("#epoch-name") == ["final weights"]
    assert plotted(page, "plane") == data["curves"]["raw"]["views"]["decoder.combiner"]["points"][0]


def test_every_map_draws_every_word(page, measured):
    for kind in explorer_data(measured)["maps"]:
        page.choose("map-kind", kind)
        for colouring in ("first", "second", "gold"):
            page.choose("colouring", colouring)
            assert page.run("document.querySelectorAll('#words .point').length") == len(WORDS)


def test_search_ignores_case_and_accents(page):
    page.type("search", " CORAÇÃO")
    assert page.texts("#matches b") == ["coracao"]
    page.type("search", "(.*")
    assert page.texts("#matches b") == [] and "No such word" in page.texts("#match-count")[0]


def test_tokens_stay_text_in_the_list_the_labels_and_the_hover(page):
    for word in ODD_WORDS:
        page.type("search", word)
        assert page.texts("#matches b")[0] == page.texts("#words .annotation-text")[-1] == word
        page.run("Plotly.Fx.hover('words', [{curveNumber: words.data.length - 1, pointNumber: 0}])")
        page.until(f"document.querySelector('#words .hovertext')?.textContent.startsWith({word!r})")
    assert page.run("window.ran") is None


def test_pointing_at_a_word_names_it(page):
    page.type("search", "coracao")
    page.send("Input.dispatchMouseEvent", type="mouseMoved", **page.centre("#words .trace:last-child .point"))
    page.until("document.querySelector('#words .hovertext')")
    assert page.texts("#words .hovertext .line")[0] == "coracao"


def test_claims_and_figures_link_to_each_other(page):
    links = page.run("[...document.querySelectorAll('a[href^=\"#\"]')].map(link => link.hash.slice(1))")
    assert (
        {"claim-6", "fig07_first_helix"}
        <= set(links)
        <= set(page.run("[...document.querySelectorAll('[id]')].map(node => node.id)"))
    )
    assert page.run("[...document.images].map(image => image.naturalWidth > 500)") == [True] * 3


def test_a_phone_needs_no_sideways_scrolling(page, report):
    page.open(report, width=360, phone=True)
    page.type("search", ODD_WORDS[0])
    assert page.run("document.documentElement.scrollWidth") == 360
