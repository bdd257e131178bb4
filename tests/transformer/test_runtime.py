import os
import subprocess
import sys

import pytest

# PrintV2 writes to the log of TensorFlow's C++ code, which XLA shares.
SCRIPT = """
from transformer import runtime
runtime.start()
import tensorflow as tf
for level in ("INFO", "WARNING", "ERROR"):
    tf.raw_ops.PrintV2(input=f"planted {level}", output_stream=f"log({level.lower()})")
"""


@pytest.mark.parametrize(("driver", "shown"), [(True, ["planted ERROR"]), (False, [])])
def test_the_backends_errors_show_where_there_may_be_a_gpu(driver, shown, tmp_path):
    """XLA logs it as an error when its ptxas is one that miscompiles."""
    if driver:
        (tmp_path / "nvidia-smi").touch(0o755)
    environment = os.environ | {"PATH": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    environment.pop("TF_CPP_MIN_LOG_LEVEL", None)
    ended = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True, check=True)
    assert [line.rpartition("] ")[2] for line in ended.stderr.strip().splitlines()] == shown
