"""What the report's explorer shows, as plain values. templates/explorer.js draws them.

The explorer has two panels, for curves and for words. Each has kinds of view, and a kind has a view for each stage at
which it was measured. A view that can't be drawn holds only `problem`, the reason.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from experiments.analysis.errors import TooLittleData
from experiments.analysis.helix import helix_test
from experiments.analysis.pca import curve_pca
from experiments.measure.stages import SIDES
from experiments.measurements import Measurements
from figures import style
from figures.catalogue import Drawn
from figures.extra import digrams
from figures.panels import clusters, curves
from figures.sheets import checked, language, mid_decoder, stage_name, stages

Values = dict[str, Any]

_WAYS = {"long": "Long sentences", "sample": "Random sentences", "padded": "Random, with padding"}
_SYMBOLS = {  # Plotly's names for Matplotlib's markers
    "o": "circle",
    "s": "square",
    "^": "triangle-up",
    "D": "diamond",
    "v": "triangle-down",
    "P": "cross",
    "X": "x",
    "*": "star",
}


def explorer_data(measured: Measurements, drawn: Sequence[Drawn] = ()) -> Values:
    """`drawn` lends the helix test's verdicts for the epochs, which would take seconds to find again."""
    return {
        "run": measured.description,
        "toy": measured.preset == "toy",
        "languages": {side: language(measured, side) for side in SIDES},
        "layers": measured.layers,
        "camera": {"elevation": curves.ELEVATION, "azimuth": curves.AZIMUTH},
        "style": {"ink": style.INK, "grey": style.GREY, "pale": style.PALE, "sequential": _colour_scale()},
        "curves": _curve_kinds(measured),
        "epochs": _epochs(measured, drawn),
        "recorded": "epochs" in measured and measured.parts["epochs"].recorded,
        "maps": _map_kinds(measured),
        "words": {side: _words(measured, side) for side in SIDES if _holds(measured, "words")},
    }


def _holds(measured: Measurements, part: str) -> bool:
    return part in measured and "problem" not in measured[part]


def _view(make: Callable[..., Values], *arguments: Any) -> Values:
    try:
        return make(*arguments)
    except TooLittleData as error:
        return {"problem": f"This can't be drawn. {error}"}


def _colour_scale() -> list[tuple[float, str]]:
    return [(float(place), to_hex(colormaps[style.SEQUENTIAL](place))) for place in np.linspace(0, 1, 17)]


def _columns(points: np.ndarray) -> list[list[float]]:
    """A list for each axis, rounded to four digits of the largest value."""
    decimals = 3 - int(np.floor(np.log10(np.abs(points).max() or 1)))
    return points.astype(float).round(decimals).T.tolist()


def _curve_kinds(measured: Measurements) -> Values:
    kinds = {}
    if _holds(measured, "averages"):
        for way, name in _WAYS.items():
            make = _tested_average if way == "long" else _average
            averages = measured["averages"][way]
            kinds[way] = {"name": name, "views": {stage: _view(make, at) for stage, at in averages.items()}}
    if _holds(measured, "positions"):
        for kind, name, keys in (("zero", "Combiner, with S = 0", SIDES), ("raw", "Raw P", ("raw", "raw"))):
            vectors = zip(SIDES, (measured["positions"][key] for key in keys), strict=True)
            views = {stages(measured, side)[0]: _view(_curve, curve, 0) for side, curve in vectors}
            kinds[kind] = {"name": name, "views": views}
    return kinds


def _curve(curve: np.ndarray, first: int) -> Values:
    found = curve_pca(curve[first:])
    summary = f"Three components hold {found.top_three:.0%} of the variance of positions {first} to {len(curve) - 1}."
    return {"points": _columns(found.scores), "first": first, "summary": summary}


def _average(average: Values) -> Values:
    view = _curve(checked(average)["curve"], 1)
    view["summary"] += (
        f" {average['counts'][0]:,} sentences are averaged, and {average['real'][-1]:,} reach the last position."
        f" Sampling noise is {average['noise_share']:.1%} of the variance."
    )
    return view


def _tested_average(average: Values) -> Values:
    view, result = _average(average), helix_test(checked(average)["curve"][1:])
    return view | {"verdict": result.verdict, "reason": result.reason}


def _epochs(measured: Measurements, drawn: Sequence[Drawn]) -> list[Values]:
    if not _holds(measured, "epochs"):
        return []
    plotted = [json.loads(item.files[2].read_bytes())["numbers"] for item in drawn if item.name == "epochs"]
    verdicts = plotted[0].get("helix_test", {}) if plotted else {}
    epochs = []
    for index, epoch in enumerate(sorted(measured["epochs"], key=int)):
        views = {stage: _view(_average, average) for stage, average in measured["epochs"][epoch].items()}
        for stage, by_epoch in verdicts.items():
            views[stage]["verdict"] = by_epoch[index]
        epochs.append({"epoch": int(epoch), "views": views})
    return epochs


def _words(measured: Measurements, side: str) -> Values:
    """The side's words, commonest first, and their gold classes as a colouring."""
    words, names = measured["words"][side], measured["words"]["class_names"]
    groups = [_group(name, *look) for name, look in zip(names, clusters.CLASS_LOOKS, strict=True)]
    groups.append(_group("no tag", style.PALE, "o"))
    gold = {"groups": groups, "labels": np.where(words["classes"] < 0, len(names), words["classes"]).tolist()}
    return {
        "forms": words["forms"].tolist(),
        "counts": words["counts"].tolist(),
        "gold": gold if (words["classes"] >= 0).any() else None,
    }


def _group(name: str, colour: str, marker: str) -> Values:
    return {"name": name, "colour": colour, "symbol": _SYMBOLS[marker]}


def _map_kinds(measured: Measurements) -> Values:
    if not _holds(measured, "words"):
        return {}
    found = {stage: at for side in SIDES for stage, at in measured["words"][side]["stages"].items()}
    views = {
        stage: _view(_map, measured, at, clusters.method(measured, stage.partition(".")[0]))
        for stage, at in found.items()
    }
    kinds = {"pca": {"name": "PCA", "views": views}}
    if "tsne" in measured:
        kinds["tsne"] = {"name": "t-SNE", "views": {mid_decoder(measured): _view(_tsne, measured)}}
    if _holds(measured, "digrams"):
        part = measured["digrams"]
        method = "A point is a word: the mean of the di-grams that it starts. The random token is a control."
        for kind in ("next", "random_next"):
            view = _view(_map, measured, part[kind], method) | {"rows": part["rows"].tolist()}
            kinds[kind] = {"name": f"Di-grams {digrams.KINDS[kind].lower()}", "views": {part["stage"]: view}}
    return kinds


def _map(measured: Measurements, found: Values, method: str) -> Values:
    """`rows`, where a view has it, gives each point's place among the side's words. Otherwise they are in order."""
    view = {"points": _columns(checked(found)["scores"][:, :2]), "axes": ["PC1", "PC2"], "summary": method}
    for step in ("first", "second"):
        named = clusters.named(found, step, measured["words"]["class_names"])
        agreement = found[step]["agreement"]
        view[step] = {
            "groups": [_group(c.name, style.COLOURS[c.look], style.MARKERS[c.look]) for c in named],
            "labels": found[step]["labels"].tolist(),
            "summary": f"Against the gold tags, the clusters have {clusters.agreement_text(agreement)}; the majority "
            f"class gives {agreement['majority']:.2f}."
            if agreement
            else clusters.NO_TAGS,
        }
    return view


def _tsne(measured: Measurements) -> Values:
    layout = checked(measured["tsne"])
    method = (
        f"The {len(layout['points']):,} commonest words after {stage_name(layout['stage'])}, with the clusters of the "
        "PCA map. Distances between groups mean little in t-SNE."
    )
    view = _map(measured, clusters.word_clusters(measured, layout["stage"])[1], method)
    return view | {"points": _columns(layout["points"]), "axes": ["t-SNE 1", "t-SNE 2"]}
