"""What can be checked of the image without Docker."""

import importlib.metadata
import os
import re
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tests import ROOT

# NVIDIA's wheels in torch's metadata, for x86-64 Linux. A new pin of torch needs its own entry.
TORCH_NEEDS = {
    "torch==2.10.0": """
        nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90 nvidia-cuda-nvrtc-cu12==12.8.93
        nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21 nvidia-cufft-cu12==11.3.3.83
        nvidia-cufile-cu12==1.13.1.3 nvidia-curand-cu12==10.3.9.90 nvidia-cusolver-cu12==11.7.3.90
        nvidia-cusparse-cu12==12.5.8.93 nvidia-cusparselt-cu12==0.7.1 nvidia-nccl-cu12==2.27.5
        nvidia-nvjitlink-cu12==12.8.93 nvidia-nvshmem-cu12==3.4.5 nvidia-nvtx-cu12==12.8.90
    """
}


def pins(text):
    return dict(re.findall(r"(nvidia-[\w-]+)==(\S+)", text))


PINS = pins((ROOT / "docker/cuda.txt").read_text())


def make(*arguments, **variables):
    environment = {"PATH": os.environ["PATH"], **variables}
    command = ["make", "--no-print-directory", "-C", ROOT, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def test_every_cuda_library_is_pinned_within_tensorflows_range():
    wanted = [Requirement(line) for line in importlib.metadata.requires("tensorflow") if line.startswith("nvidia-")]
    if not wanted:
        pytest.skip("this platform's TensorFlow has no CUDA")
    assert set(PINS) == {need.name for need in wanted}
    assert [need.name for need in wanted if PINS[need.name] not in need.specifier] == []


@pytest.mark.parametrize("compiler", ["cuda-nvcc", "nvjitlink", "cuda-nvrtc"])
def test_the_compilers_are_right_for_the_v100_and_the_h100(compiler):
    """Earlier ones miscompile clamping for the H100, and CUDA 13 drops the V100."""
    assert PINS[f"nvidia-{compiler}-cu12"] in SpecifierSet(">=12.6.85,<13")


def test_cudnn_is_the_last_for_the_v100():
    assert PINS["nvidia-cudnn-cu12"] in SpecifierSet("==9.10.*")


def test_the_huggingface_extra_replaces_no_library_that_a_run_uses():
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["huggingface"]
    [torch] = [line for line in extra if Requirement(line).name == "torch"]
    theirs = pins(TORCH_NEEDS[torch])
    assert all(name.endswith("-cu12") for name in theirs)  # CUDA 13's wheels hold some of the same files
    assert {name for name in theirs.keys() & PINS.keys() if theirs[name] != PINS[name]} == {"nvidia-nccl-cu12"}


def test_the_image_holds_what_the_tests_of_the_docs_look_for():
    kept = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    linked = re.findall(r"\]\((?!http)([^)#/]+)", (ROOT / "README.md").read_text())
    assert {*linked, "CHANGELOG.md", "CONTRIBUTING.md", "scripts"} <= kept


@pytest.mark.parametrize("target", ["reproduce", "sweep-w", "test", "lint"])
def test_make_installs_nothing_in_the_image(target):
    settings = re.findall(r'\b(VENV|MAKEFLAGS)="?([^"\s]+)', (ROOT / "docker/Dockerfile").read_text())
    commands = make("--dry-run", "--always-make", target, **dict(settings)).splitlines()
    assert commands and all(command.startswith("/opt/venv/bin/") and "pip" not in command for command in commands)


def test_the_shell_runs_as_the_user_on_mounted_folders(tmp_path):
    (tmp_path / "docker").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "docker").chmod(0o755)
    runs, out, cache = (tmp_path.resolve() / name for name in ("my $runs", "out", ".cache/double-helix"))
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    given = make("docker-shell", f"RUNS={runs}", f"OUT={out}", "ARGS=make reproduce", **variables).splitlines()
    assert {f"{runs}:/helix/runs", f"{out}:/helix/build", f"{cache}:/cache", "--gpus"} <= set(given)
    assert f"{os.getuid()}:{os.getgid()}" in given and given[-3:] == ["double-helix", "make", "reproduce"]
    assert runs.is_dir() and out.is_dir() and cache.is_dir()
