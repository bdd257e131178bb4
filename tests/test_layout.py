"""Imports point one way, and the docs' links lead somewhere."""

import ast
import re

import pytest

from tests import ROOT


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("transformer", ("experiments", "figures", "pickle")),
        ("transformer/data", ("transformer.model", "transformer.fast", "transformer.training")),
        ("transformer/model", ("transformer.fast", "transformer.training")),
        ("transformer/fast", ("transformer.training",)),
        ("experiments", ("figures", "experiments.cli", "pickle")),
        ("experiments/analysis", ("keras", "tensorflow", "matplotlib", "experiments.measure", "experiments.claims")),
        ("experiments/study", ("experiments.measure.", "experiments.claims")),
        ("experiments/measure", ("experiments.claims",)),
        ("figures", ("experiments.cli", "keras", "tensorflow", "pickle")),
    ],
)
def test_imports_point_one_way(folder, forbidden):
    paths = [path for path in (ROOT / folder).rglob("*.py") if path.parent.name != "cli"]
    assert paths
    assert [(path.name, name) for path in paths for name in imports(path) if name.startswith(forbidden)] == []


def test_links_in_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (file or page.name)
            assert target.exists(), (page.name, file)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles], page.name


def test_the_source_files_that_the_docs_name_exist():
    pages = [page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] if page.name != "CHANGELOG.md"]
    pattern = r"`((?:transformer|experiments|figures|tests|scripts|docker)/[\w/.-]+)`"
    named = {path for page in pages for path in re.findall(pattern, page.read_text())}
    assert len(named) > 10 and [path for path in named if not (ROOT / path).exists()] == []
