from dataclasses import replace

import pytest

from experiments.measure.settings import Settings
from experiments.study.study import Study
from tests.figures.planted import histories, with_numbers
from tests.planted_run import TREEBANKS, PlantedRun, corpus, measure

SETTINGS = Settings(sentences=150, positions=24, tsne_iterations=260, resamples=3)
EFFECTS = {"linear-add": -0.04, "add": 0, "linear": 0.03, 0.1: 0.2, 0.3: -0.02, 2: 0.05}


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """Every part of a run whose states are a helix plus four word classes."""
    folder = tmp_path_factory.mktemp("planted")
    return with_numbers(measure(PlantedRun(layers=2), corpus(), TREEBANKS, folder, settings=SETTINGS), 0)


@pytest.fixture(scope="session")
def planted_study(planted, tmp_path_factory):
    """Six methods on three seeds. The lead is measured, and so are its seed 1 and add's seed 0."""
    runs = histories(tmp_path_factory.mktemp("runs"), EFFECTS)
    measurements = {run.name: with_numbers(planted, seed) for seed, run in ((1, runs[1]), (2, runs[3]))}
    return replace(Study.of(runs), measurements={runs[0].name: planted} | measurements)


@pytest.fixture(scope="session")
def untagged(tmp_path_factory):
    only = "words", "tsne", "digrams"
    return measure(PlantedRun(epochs=()), corpus(), None, tmp_path_factory.mktemp("m"), settings=SETTINGS, only=only)
