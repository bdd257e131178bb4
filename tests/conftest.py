import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keep the tests, and the commands that they start, out of the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    os.environ["HELIX_CACHE"] = str(folder)
    return folder
