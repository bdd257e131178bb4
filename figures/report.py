"""One page that opens with the claims' verdicts, and sets each figure beside what the paper says."""

import os
from collections.abc import Sequence
from pathlib import Path

import jinja2

from experiments.claims import Claim
from figures.catalogue import Drawn
from transformer import storage


def write_report(drawn: Sequence[Drawn], out: Path, provenance: str, claims: Sequence[Claim] = ()) -> Path:
    """Write OUT/report.html. `provenance` says where the numbers came from: published, or measured afresh."""
    out = Path(out)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("figures"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["link"] = lambda path: Path(os.path.relpath(path, out)).as_posix()
    page = environment.get_template("report.html").render(drawn=drawn, provenance=provenance, claims=claims)
    storage.write_text(path := out / "report.html", page)
    return path
