"""The report of a planted study, open in headless Chromium. Its seeds have a helix, and its run of add has none."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from experiments.claims import judge
from experiments.measure.settings import Settings
from figures.catalogue import draw
from figures.report import write_report
from tests.browser import Browser
from tests.planted_run import TREEBANKS, WORDS, PlantedRun, corpus, measure, study_of

SETTINGS = Settings(sentences=150, positions=24, tsne_words=30, tsne_iterations=300)
ODD_WORDS = ["</script><script>window.ran=1", "$x^$", "=1+1", "<b>bold</b>", "%{x}", "&amp;", "<!--<script>"]
PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="package")
def study(tmp_path_factory):
    def measured(only=measure.keywords["only"], **run):
        folder = tmp_path_factory.mktemp("m")
        return measure(PlantedRun(layers=2, **run), corpus(), TREEBANKS, folder, settings=SETTINGS, only=only)

    lead = measured()
    for side, own in (("encoder", "coracao"), ("decoder", "heart")):
        forms = lead["words"][side]["forms"].tolist()
        lead["words"][side]["forms"] = np.array([*ODD_WORDS, own, *forms[len(ODD_WORDS) + 1 : -1], f"last{own}"])
    scores = lead["words"]["encoder"]["stages"]["encoder.2"]["scores"]
    scores[len(ODD_WORDS)] = scores[0] + 1e-2  # under another word's mark
    found = study_of(tmp_path_factory.mktemp("runs"), lead, measured(["shapes"]), add=measured(["shapes"], strength=0))
    found.lead.save_vocabularies(corpus(words=[*WORDS, "unsampled"]))
    return found


@pytest.fixture(scope="package")
def report(study, tmp_path_factory):
    """The page alone, away from the figures' files."""
    out, claims = tmp_path_factory.mktemp("out"), judge(study)
    page = write_report(study, claims, draw(study, claims, out, ["4", "10"]), out, "planted")
    return Path(shutil.move(page, tmp_path_factory.mktemp("mailed")))


@pytest.fixture(scope="package")
def chromium(tmp_path_factory):
    if PROGRAM is None:
        pytest.skip("Chromium is not installed.")
    browser = Browser(PROGRAM, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def opened(chromium, report):
    def open_page(**device):
        chromium.open(report, **device)
        return chromium

    yield open_page
    assert chromium.reported("Runtime.exceptionThrown") + chromium.reported("Log.entryAdded") == []
    asked = {event["request"]["url"] for event in chromium.reported("Network.requestWillBeSent")}
    assert {url for url in asked if not url.startswith(("data:", "blob:"))} == {report.as_uri()}
