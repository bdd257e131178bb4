import os
import subprocess
import sys

# PrintV2 writes to the log of TensorFlow's C++ code, which XLA shares.
SCRIPT = """
from transformer import runtime
runtime.start()
import tensorflow as tf
for level in ("INFO", "WARNING", "ERROR"):
    tf.raw_ops.PrintV2(input=f"planted {level}", output_stream=f"log({level.lower()})")
"""


def test_the_backends_errors_show_and_nothing_else_does():
    """XLA logs it as an error when its ptxas is one that miscompiles."""
    environment = {name: value for name, value in os.environ.items() if name != "TF_CPP_MIN_LOG_LEVEL"}
    ended = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True, check=True)
    assert [line.rpartition("] ")[2] for line in ended.stderr.strip().splitlines()] == ["planted ERROR"]
