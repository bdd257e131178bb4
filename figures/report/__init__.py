"""One page that needs no other file: the four answers, the claims, the explorer, and every figure."""

import base64
import gzip
import io
import os
from collections.abc import Sequence
from pathlib import Path

import jinja2
from PIL import Image
from plotly.offline import get_plotlyjs

from experiments.claims import Claim, answers, glossary
from experiments.study.presets import is_toy
from experiments.study.study import Study
from figures.catalogue import Drawn
from figures.report.explorer import explorer
from transformer import storage

_WIDEST = 1800  # pixels; a wider figure is whole in its own file


def write_report(study: Study, claims: Sequence[Claim], drawn: Sequence[Drawn], out: Path, provenance: str) -> Path:
    """Write OUT/report.html. `provenance` says where the numbers came from: published, or measured afresh."""
    out = Path(out)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("figures.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["link"] = lambda path: Path(os.path.relpath(path, out)).as_posix()
    environment.filters["embedded"] = _embedded
    environment.filters["packed"] = _packed
    environment.filters["css"] = lambda verdict: verdict.replace(" ", "-")
    environment.globals["explained"] = glossary.explained
    page = environment.get_template("report.html").render(
        paper=answers,
        answers=answers.answers(claims),
        toy=is_toy(study.lead.config.preset),
        provenance=provenance,
        claims=claims,
        explorer=explorer(study),
        plotly=get_plotlyjs,
        figures={item.name: item for item in drawn},
    )
    storage.write_text(path := out / "report.html", page)
    return path


def _packed(text: str) -> str:
    """Compressed, so that a study of many runs keeps the page under its 15 MB. common.js unpacks it."""
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _embedded(png: Path) -> str:
    """The picture as a data URL. As PNGs, the figures would take the page close to the 15 MB that it stays under."""
    with Image.open(png) as image:
        image.thumbnail((_WIDEST, image.height))
        image.convert("RGB").save(webp := io.BytesIO(), "webp", quality=80, method=2)
    return f"data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}"
