import pkgutil
import subprocess
import sys

import keras
import numpy as np

from tests import DATA
from tests.transformer.tiny import SOURCE, TARGET, logits, scrambled, tiny, tiny_fast
from transformer import saved_models
from transformer.training.run import find_runs

STORED = DATA / "keras_v1/model.keras"  # the model of runs_v1/finished, as the first release saved it
SCRIPT = f"""
import sys, experiments
assert not {{"keras", "tensorflow", "numpy"}} & set(sys.modules)
import keras, numpy as np
inputs = np.array({SOURCE.tolist()}), np.array({TARGET.tolist()})
np.savez("found.npz", *(keras.saving.load_model(path)(inputs) for path in sys.argv[1:]))
"""


def test_models_load_in_a_new_process_after_importing_experiments(tmp_path):
    (run,) = find_runs(DATA / "runs_v1/finished")
    paths, expected = [STORED], [logits(run.load_model())]
    for make, name, w in ((tiny, "linear", 1), (tiny_fast, "weighted", 0.25), (tiny_fast, "add", 1)):
        model = scrambled(make(combiner=name, w=w, layers=1))
        paths.append(tmp_path / f"{name}.keras")
        model.save(paths[-1])
        expected.append(logits(model))
    ended = subprocess.run([sys.executable, "-c", SCRIPT, *paths], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    for found, wanted in zip(np.load(tmp_path / "found.npz").values(), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-6)


def test_each_stand_in_names_the_class_that_registers_itself_so():
    for name, path in saved_models.CLASSES.items():
        assert keras.saving.get_registered_object(name) is pkgutil.resolve_name(path)
