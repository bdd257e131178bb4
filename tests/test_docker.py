"""What can be checked of the image without Docker."""

import importlib.metadata
import os
import re
import subprocess

import pytest
from packaging.requirements import Requirement

from tests import ROOT

ROOT = ROOT


def make(*arguments, **variables):
    environment = {"PATH": os.environ["PATH"], **variables}
    command = ["make", "--no-print-directory", "-C", ROOT, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def test_every_cuda_library_is_pinned_at_tensorflows_lowest():
    wanted = [Requirement(line) for line in importlib.metadata.requires("tensorflow") if line.startswith("nvidia-")]
    if not wanted:
        pytest.skip("this platform's TensorFlow has no CUDA")
    lowest = {need.name: bound.version for need in wanted for bound in need.specifier if bound.operator == ">="}
    pins = dict(re.findall(r"^([\w-]+)==(\S+)", (ROOT / "docker/cuda.txt").read_text(), re.MULTILINE))
    assert pins == lowest
    assert pins["nvidia-cudnn-cu12"].startswith("9.10.")  # the last for the V100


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
