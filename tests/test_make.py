"""How make sets up its virtual environment. Python and venv are real, and pip is a stand-in that notes its calls."""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from tests import ROOT

PYTHON = Path(sys.executable).resolve()
VERSION = "{}.{}".format(*sys.version_info)
PIP = """
import os, sys
print(os.path.realpath(sys.executable), file=open("installs", "a"))
sys.exit(os.path.exists("offline"))
"""
VENV_WITHOUT_PIP = """
import sys
if "venv" in sys.orig_argv:
    sys.argv.append("--without-pip")
"""


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, name)
    for name, text in {"pip/__init__.py": "", "pip/__main__.py": PIP, "sitecustomize.py": VENV_WITHOUT_PIP}.items():
        write(f"site/{name}", text)
    Path("path").mkdir()
    Path("path/python3").symlink_to(PYTHON)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return Path(path).absolute()


def pretend_python(minor):
    """This Python, giving another version."""
    site = write(f"site{minor}/sitecustomize.py", f"{VENV_WITHOUT_PIP}sys.version_info = (3, {minor}, 0)").parent
    script = write(f"python3.{minor}", f'#!/bin/sh\nPYTHONPATH="{site}:$PYTHONPATH" exec "{PYTHON}" "$@"\n')
    script.chmod(0o755)
    return script


def make(*arguments):
    variables = {"PATH": f"{Path.cwd()}/path:{os.environ['PATH']}", "PYTHONPATH": f"{Path.cwd()}/site"}
    return subprocess.run(["make", "install", *arguments], env=variables, capture_output=True, text=True)


def installs():
    """The Python of each call of pip."""
    return [Path(line) for line in Path("installs").read_text().splitlines()] if Path("installs").exists() else []


def relink(path, target):
    Path(path).unlink()
    Path(path).symlink_to(target)


@pytest.mark.parametrize(("minor", "supported"), [(10, False), (11, True), (14, True), (15, False)])
def test_the_version_is_checked_before_anything_is_made(minor, supported):
    result = make(f"PYTHON={pretend_python(minor)}")
    assert (result.returncode == 0, Path(".venv").exists(), bool(installs())) == (supported,) * 3
    assert supported or all(version in result.stderr for version in ("3.11", "3.14", f"3.{minor}"))
    declared = tomllib.loads(Path("pyproject.toml").read_text())["project"]["requires-python"]
    assert (f"3.{minor}.9" in SpecifierSet(declared)) == supported


@pytest.mark.parametrize("fault", ["old Python", "removed Python", "made for another Python"])
def test_a_broken_environment_is_mended(fault):
    venv.create(".venv", symlinks=True)
    kept = write(".venv/lib/notes", "mine")
    write(".venv/.installed", "")
    if fault == "made for another Python":
        write(".venv/pyvenv.cfg", Path(".venv/pyvenv.cfg").read_text().replace(f" = {VERSION}", " = 3.10"))
    else:
        relink(".venv/bin/python", pretend_python(10) if fault == "old Python" else "/nowhere/python")
    assert make().returncode == make().returncode == 0
    assert installs() == [PYTHON] and f"version = {VERSION}" in Path(".venv/pyvenv.cfg").read_text()
    assert kept.read_text() == "mine"


def test_a_working_environment_outlives_an_unsupported_default_python():
    make()
    relink("path/python3", pretend_python(10))
    os.utime(".venv/.installed", (0, 0))  # as when the requirements change
    assert make().returncode == 0 and installs() == [PYTHON, PYTHON]


def test_python_may_be_the_environments_own():
    venv.create(".venv", symlinks=True)
    assert make("PYTHON=.venv/bin/python").returncode == 0 and installs() == [PYTHON]


def test_a_repair_whose_install_fails_is_tried_again():
    make()
    relink(".venv/bin/python", "/nowhere/python")
    offline = write("offline", "")
    assert make().returncode
    offline.unlink()
    assert make().returncode == 0 and len(installs()) == 3


def test_a_folder_that_is_no_virtual_environment_is_left_alone():
    mine = write("conda/bin/python", "mine")
    assert make("VENV=conda").returncode and not installs()
    assert sorted(Path("conda").absolute().rglob("*")) == [mine.parent, mine] and mine.read_text() == "mine"
