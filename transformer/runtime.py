"""Start Keras's backend quietly, on the device and threads that were asked for."""

import ctypes
import importlib.metadata
import logging
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from transformer.errors import HelixError

DEVICES = ("auto", "cpu", "gpu")
_LIBRARIES = ("double-helix", "keras", "numpy", "tensorflow", "tensorflow-text", "jax")
_CPU_INFO = Path("/proc/cpuinfo")
_BFLOAT16_FLAGS = {"avx512_bf16", "amx_bf16", "bf16"}  # the last is Arm's
_started: dict[str, Any] = {}


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose(device: str = "auto", threads: int | None = None) -> None:
    """Set the device and the threads, before `start`. Asking for a GPU starts the backend, to see that there is one."""
    if device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    if threads:
        os.environ["TF_NUM_INTRAOP_THREADS"] = os.environ["TF_NUM_INTEROP_THREADS"] = str(threads)
    if device == "gpu" and not on_gpu():
        raise no_gpu_error()


def start() -> None:
    """Call this before importing anything that imports Keras or TensorFlow."""
    if _started:
        return
    # Level 2 shows errors, and XLA logs one if its ptxas miscompiles. With no GPU, they are only oneDNN's fallbacks.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2" if shutil.which("nvidia-smi") else "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # off by default on AMD's processors, where it pays too
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes 75% of a GPU that jobs may share
    try:
        with _quiet():
            gpu, capability = _first_gpu()
    except ModuleNotFoundError as error:
        raise HelixError(
            f"Keras can't start, since {error.name} is not installed. Install the project's requirements, or set "
            "KERAS_BACKEND to the backend that you have, tensorflow or jax."
        ) from None
    _started.update(gpu=gpu, capability=capability, threads=int(os.environ.get("TF_NUM_INTRAOP_THREADS") or cores()))


def on_gpu() -> bool:
    start()
    return bool(_started["gpu"])


def native_precisions() -> list[str]:
    """Those in which the device multiplies matrices with instructions of its own. Others are emulated, and slow."""
    if on_gpu():
        return ["float32", "mixed_float16", *["mixed_bfloat16"] * (_started["capability"] >= 8)]  # 8 is the A100's
    flags = _CPU_INFO.read_text().split() if _CPU_INFO.exists() else []
    return ["float32", *["mixed_bfloat16"] * bool(_BFLOAT16_FLAGS.intersection(flags))]


def release_memory() -> None:
    """Give the system back what has been freed. glibc keeps it, and tracing a step alone leaves over 100 MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def is_out_of_memory(error: Exception) -> bool:
    """TensorFlow says so by the error's class, and JAX in its text."""
    exhausted = type(error).__name__ == "ResourceExhaustedError" or "RESOURCE_EXHAUSTED" in str(error)
    return exhausted or isinstance(error, MemoryError)


def environment() -> dict[str, Any]:
    """What a run records of where it was trained."""
    start()
    import keras

    versions = {"python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[library] = importlib.metadata.version(library)
    device = f"GPU ({_started['gpu']})" if on_gpu() else f"CPU ({platform.machine()})"
    backend = keras.backend.backend()
    threads = _started["threads"] if backend == "tensorflow" else None  # JAX chooses its own
    tf32 = {"tf32": _uses_tf32(backend)} if on_gpu() else {}
    return {"device": device, "threads": threads, "backend": backend, **tf32, "versions": versions}


def _uses_tf32(backend: str) -> bool:
    """Whether the backend lets float32 products round more coarsely. From the A100 on, both do by default."""
    if _started["capability"] < 8:
        return False
    if backend == "jax":
        import jax

        return jax.default_matmul_precision.value not in ("highest", "float32", "F32_F32_F32")
    import tensorflow as tf

    return tf.config.experimental.tensor_float_32_execution_enabled()


@contextmanager
def precision(policy: str) -> Iterator[None]:
    """Layers that are made inside compute in this precision."""
    import keras

    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)


def _first_gpu() -> tuple[str | None, int]:
    """Its name, and the major number of its compute capability."""
    import keras

    backend = keras.backend.backend()
    if backend == "jax":
        import jax

        gpus = [device for device in jax.devices() if device.platform == "gpu"]
        major = str(getattr(gpus[0], "compute_capability", "")).partition(".")[0] if gpus else ""
        return gpus[0].device_kind if gpus else None, int(major) if major.isdecimal() else 0
    if backend != "tensorflow":
        raise HelixError(f"Keras's backend is {backend}. Set KERAS_BACKEND to tensorflow or jax.")
    import tensorflow as tf

    tf.get_logger().handlers[:] = filter(None, [logging.lastResort])  # it follows sys.stderr, which each job replaces
    tf.get_logger().addFilter(lambda record: "retracing" not in record.getMessage())  # each run traces its own step
    gpus = tf.config.list_physical_devices("GPU")
    if not gpus:
        return None, 0
    details = tf.config.experimental.get_device_details(gpus[0])
    return details.get("device_name", "unnamed"), details.get("compute_capability", (0,))[0]


def no_gpu_error() -> HelixError:
    return HelixError(f"--device gpu was asked for, and there is no usable GPU. {why_no_gpu()}")


def why_no_gpu() -> str:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides them all: unset it."
    if not shutil.which("nvidia-smi"):
        return (
            "There is no nvidia-smi, so NVIDIA's driver is probably missing. Install it, start the container with "
            "--gpus all, or use --device cpu."
        )
    return (
        "NVIDIA's driver is installed, so the CUDA libraries are probably missing or don't match it, or "
        "CUDA_VISIBLE_DEVICES names no GPU. See docs/docker.md for the versions, or use --device cpu."
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide what C++ code writes to standard error, which it does before it reads its log level."""
    sys.stderr.flush()
    original = os.dup(2)
    with tempfile.TemporaryFile() as sink:
        os.dup2(sink.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original, 2)
            os.close(original)
