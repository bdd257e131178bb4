import shutil
from pathlib import Path

import numpy as np
import pytest

from transformer import storage
from transformer.errors import HelixError
from transformer.training.checkpoints import Checkpoints, Progress


def test_with_every_checkpoint_damaged_nothing_is_touched(left_alone, tmp_path):
    checkpoints = Checkpoints(Path(shutil.copytree(left_alone.folder, tmp_path / "run")))
    (only,) = checkpoints.paths()
    only.write_bytes(only.read_bytes()[:999])
    with pytest.raises(HelixError, match=r"Every checkpoint .* is damaged"):
        checkpoints.load()
    assert checkpoints.paths() == [only]


def test_a_checkpoint_whose_progress_is_deeply_nested_is_set_aside(tmp_path):
    checkpoints = Checkpoints(tmp_path)
    checkpoints.save({"a": np.ones(2)}, Progress(step=1))
    storage.write_arrays(checkpoints.folder / "step-0000000002.npz", {"progress": "[" * 100_000})
    assert checkpoints.load()[2] == Progress(step=1)


def test_a_lack_of_memory_is_not_taken_for_damage(tmp_path, monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    checkpoints = Checkpoints(tmp_path)
    checkpoints.save({"a": np.ones(2)}, Progress(step=1))
    monkeypatch.setattr(np.lib.npyio, "NpzFile", fail)
    with pytest.raises(storage.OutOfMemory):
        checkpoints.load()
