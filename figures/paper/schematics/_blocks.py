"""Figures 4 and 9: block diagrams of the combiner and of the whole model."""

from itertools import pairwise

import numpy as np

from figures.paper.schematics._sheet import Point, Sheet
from figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, VERMILION, Plate

_HEIGHT = 0.32  # of a box in Figure 9


def linear_and_add() -> Plate:
    sheet = Sheet(
        "Figure 4. The Linear & Add combiner",
        2.9,
        "Section 4.1. Grey labels give a vector's width; the paper's d is 128.",
    )
    sheet.box((0.8, 2.0), (1.5, 0.6), "Semantic\nembedding S", BLUE)
    sheet.box((0.8, 1.0), (1.5, 0.6), "Positional\nencoding P", VERMILION)
    sheet.box((2.7, 1.5), (1.1, 1.6), "Concatenate\n\n[S ; P]")
    sheet.box((4.55, 1.5), (1.4, 0.6), "Dense,\nno activation", GREEN)
    sheet.box((6.35, 1.5), (1.0, 0.6), "Dropout")
    sheet.disc((7.65, 1.5), 0.2, "+", VERMILION)
    sheet.box((9.2, 1.5), (1.5, 0.6), "To the first\nattention layer", facecolor="white")
    for x, y in ((1.55, 2), (1.55, 1), (3.25, 1.5), (5.25, 1.5), (6.85, 1.5), (7.85, 1.5)):
        sheet.arrow((x, y), (x + 0.6, y))
        sheet.text((x + 0.27, y + 0.14), "2d" if x == 3.25 else "d", GREY)
    sheet.arrow((0.8, 0.7), (0.8, 0.3), (7.65, 0.3), (7.65, 1.3), colour=VERMILION)
    sheet.text((5.45, 0.45), "P is added back", VERMILION)
    sheet.text((5, 2.65), "output = Dropout(Dense([S ; P])) + P", size=11)
    return sheet.plate("A learned linear layer mixes meaning and position, and the position is then added back.")


def _stack(sheet: Sheet, x: float, width: float, boxes: list[tuple[float, str, str]]) -> None:
    """Boxes of (height on the sheet, label, colour), each feeding the one above."""
    for y, label, colour in boxes:
        sheet.box((x, y), (width, _HEIGHT), label, colour)
    for (low, _, _), (high, _, _) in pairwise(boxes):
        sheet.arrow((x, low + _HEIGHT / 2), (x, high - _HEIGHT / 2), mutation_scale=8)


def _sublayers(sheet: Sheet, x: float, names: list[str], side: int) -> list[tuple[float, str, str]]:
    """Draw one layer's frame and residual paths, and return its boxes."""
    boxes = []
    for i, name in enumerate(names):
        y = 2.0 + 1.1 * i
        boxes += [(y, name, ORANGE if "attention" in name else GREEN), (y + 0.48, "Add & norm", GREY)]
        edge = x + side * 0.92
        path = (x, y - 0.33), (edge, y - 0.33), (edge, y + 0.48), (x + side * 0.75, y + 0.48)
        sheet.arrow(*path, colour=GREY, linewidth=0.9, mutation_scale=8)
    top = boxes[-1][0] + 0.28
    sheet.frame((x + side * 0.08, (1.55 + top) / 2), (1.92, top - 1.55))
    sheet.text((x + side * 0.85, top + 0.12), "× 4", weight="bold")
    return boxes


def _helix(sheet: Sheet, at: Point, words: str) -> None:
    angle = np.linspace(-2.5 * np.pi, 3.5 * np.pi, 200)
    x, y = 0.2 * np.sin(angle), 0.027 * (angle - np.pi / 2) + 0.07 * np.cos(angle)
    sheet.axes.plot(at[0] + x, at[1] + y, color=VERMILION, linewidth=1.8)
    sheet.text((at[0], at[1] + 0.35), words, VERMILION, va="bottom", weight="bold", size=8.5)


def _ends(language: str) -> list[tuple[float, str, str]]:
    return [(0.2, f"{language} tokens", "#FFFFFF"), (0.7, "Embedding S", BLUE), (1.2, "Combine with P", BLUE)]


def architecture() -> Plate:
    sheet = Sheet(
        "Figure 9. The architecture, and where the paper places the two helices",
        6.4,
        "Sections 3, 4.2 and 4.3. The coils mark the paper's claims, not our findings: see Figures 7 and 8 for those.",
    )
    head = [(5.35, "Dense, softmax", PURPLE), (5.85, "Next token", "#FFFFFF")]

    sheet.heading((0.05, 6.28), "(a) The model")
    encoder = _sublayers(sheet, 1.15, ["Self-attention", "Feed-forward"], -1)
    decoder = _sublayers(sheet, 3.45, ["Causal self-attention", "Cross-attention", "Feed-forward"], 1)
    _stack(sheet, 1.15, 1.5, _ends("Portuguese") + encoder)
    _stack(sheet, 3.45, 1.5, _ends("English") + decoder + head)
    sheet.arrow((1.15, 3.74), (1.15, 4.15), (2.3, 4.15), (2.3, 3.1), (2.7, 3.1))

    sheet.heading((5.1, 6.28), "(b) The two helices, according to the paper")
    heights = (2.0, 2.8, 3.6, 4.4)
    for x, name, language, top in ((5.85, "Encoder", "Portuguese", []), (8.05, "Decoder", "English", head)):
        layers = [(y, f"{name} layer {i}", ORANGE) for i, y in enumerate(heights, 1)]
        _stack(sheet, x, 1.4, _ends(language) + layers + top)
    sheet.axes.plot([5.85, 5.85, 6.95, 6.95], [4.56, 4.8, 4.8, 2.0], color=GREY, linewidth=1.2, zorder=1)
    for y in heights:
        sheet.arrow((6.95, y), (7.35, y), colour=GREY)
    for tap, end in (((5.85, 4.8), (5.85, 5.0)), ((8.05, 3.17), (9.15, 3.17))):
        sheet.disc(tap, 0.045, colour=VERMILION, facecolor=VERMILION)
        sheet.axes.plot(*zip(tap, end, strict=True), color=VERMILION, linestyle=":", linewidth=1.2)
    _helix(sheet, (5.85, 5.3), "First helix:\nafter the encoder")
    _helix(sheet, (9.42, 3.17), "Second helix:\nafter decoder\nlayer 2")
    return sheet.plate("The paper places one helix after the encoder, and the other after decoder layer 2.")
