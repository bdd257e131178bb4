import os
import subprocess
import sys

import pytest

from transformer import runtime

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


@pytest.mark.parametrize(
    ("gpu", "capability", "flags", "expected"),
    [
        (None, 0, "flags : avx2 fma", []),
        (None, 0, "flags : avx2 avx512_bf16 fma", ["mixed_bfloat16"]),
        ("V100", 7, "flags : amx_bf16", ["mixed_float16"]),
        ("A100", 8, "", ["mixed_float16", "mixed_bfloat16"]),
    ],
)
def test_a_device_has_the_precisions_that_it_lists(gpu, capability, flags, expected, tmp_path, monkeypatch):
    (tmp_path / "cpuinfo").write_text(flags)
    monkeypatch.setattr(runtime, "_CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr(runtime, "_started", {"gpu": gpu, "capability": capability})
    assert runtime.native_precisions() == ["float32", *expected]


@pytest.mark.parametrize(
    ("gpu", "capability", "allowed", "expected"),
    [(None, 0, True, None), ("V100", 7, True, False), ("A100", 8, True, True), ("H100", 9, False, False)],
)
def test_a_gpus_run_records_whether_tf32_was_on(gpu, capability, allowed, expected, monkeypatch):
    monkeypatch.setattr(runtime, "_started", {"gpu": gpu, "capability": capability, "threads": 1})
    monkeypatch.setattr("tensorflow.config.experimental.tensor_float_32_execution_enabled", lambda: allowed)
    assert runtime.environment().get("tf32") is expected
