import gc
import os

import pytest
import submitit  # noqa: F401  # before TensorFlow, or its reset of logging makes absl close pytest's captured stream

from experiments.measure.settings import Settings
from experiments.study.presets import preset_config
from transformer import runtime
from transformer.data.corpus import CorpusSpec
from transformer.data.prepared import prepare
from transformer.training.launch import train

gc.set_threshold(100_000)  # each full collection walks all of TensorFlow's objects
runtime.choose(threads=1)  # the files run side by side, and a tiny model gains nothing from more
runtime.start()  # before any test module imports Keras

SLOWEST = "test_publish.py", "test_loop.py", "test_cli.py", "test_backends.py", "test_api.py", "test_slurm.py"


def pytest_collection_modifyitems(items):
    """The slowest files first, so that the workers end together."""
    items.sort(key=lambda item: item.path.name not in SLOWEST)


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keep the tests, and the commands that they start, out of the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    os.environ["HELIX_CACHE"] = str(folder)
    return folder


@pytest.fixture
def small_samples(monkeypatch):
    """For commands that measure, where the test is not of the numbers."""
    settings = Settings(
        sentences=100,
        epoch_sentences=20,
        tsne_iterations=260,
        resamples=2,
        samples=1,
        validation_sentences=16,
        validation_pairs=16,
    )
    monkeypatch.setattr(Settings, "for_preset", lambda _: settings)


@pytest.fixture(scope="session")
def toy_corpus(cache):
    return prepare(CorpusSpec("toy"))


@pytest.fixture(scope="session")
def toy_run(toy_corpus, tmp_path_factory):
    return train(preset_config("toy"), toy_corpus, tmp_path_factory.mktemp("runs"))
