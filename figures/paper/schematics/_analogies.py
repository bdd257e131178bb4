"""Figures 1 to 3: the paper's pictures of tokens as bodies and of attention as a force."""

import numpy as np

from figures.paper.schematics._sheet import Point, Sheet
from figures.style import BLUE, GREEN, GREY, INK, PURPLE, VERMILION, Plate


def _polar(centre: Point, radius: float, degrees: float) -> np.ndarray:
    return np.asarray(centre) + radius * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def free_body() -> Plate:
    sheet = Sheet("Figure 1. Free-body diagrams", 3.4, "Sections 2.4 and 2.5.")
    bodies = np.array([(0, 0), (-1.05, 0.6), (1.1, 0.85), (0.45, -1.05)])  # relative to body 1

    sheet.heading((0.05, 3.25), "(a) Bodies act on each other")
    system = bodies + np.array([1.35, 1.9])
    for i, body in enumerate(system):
        sheet.disc(body, 0.22, f"m{'₁₂₃₄'[i]}", GREY if i else BLUE)
        for other in system[:i]:
            sheet.arrow(body, other, colour=GREY, gap=0.24, both=True)
    sheet.text((1.45, 0.3), "A force acts between\neach pair of bodies.")

    sheet.heading((3.3, 3.25), "(b) One body, taken alone")
    sheet.heading((6.7, 3.25), "(c) One token, taken alone")
    forces = bodies[1:] * np.array([[0.55], [0.95], [0.85]])
    for x, name, labels, total in (
        (4.3, "m₁", ("F₁₂", "F₁₃", "F₁₄"), "F₁"),
        (7.75, "server", ("the", "brought", "soup"), "shift"),
    ):
        centre = np.array([x, 1.9])
        sheet.disc(centre, 0.28, name, BLUE)
        for force, label in zip(forces, labels, strict=True):
            sheet.arrow(centre, centre + force, colour=GREY)
            sheet.text(centre + force + (0, 0.13 * np.sign(force[1])), label)
        sheet.arrow(centre, centre + forces.sum(axis=0), colour=VERMILION, linewidth=2.4)
        sheet.text(centre + forces.sum(axis=0) + (0.06, 0), total, VERMILION, ha="left", weight="bold")
    sheet.text((4.6, 0.3), "The others enter only as forces:\nF₁ = F₁₂ + F₁₃ + F₁₄ = m₁a₁")
    sheet.text((8.15, 0.3), "The others enter only through attention:\nthe shift is a weighted sum of their values.")
    return sheet.plate("Each token passes through the same network, and feels the others only through attention.")


def _sentence(sheet: Sheet, centre: Point, tokens: list[str], angles: list[int], colour: str) -> list[np.ndarray]:
    """Tokens as small spheres on the circle that one hand of the positional clock draws."""
    sheet.disc(centre, 1.5, fill=False, linestyle=":", zorder=0)
    places = [_polar(centre, 1.5, angle) for angle in angles]
    for position, (token, place) in enumerate(zip(tokens, places, strict=True)):
        sheet.disc(place, 0.31, token, colour)
        sheet.text(_polar(centre, 1.95, angles[position] - 4), str(position), GREY, size=8)
    return places


def operations() -> Plate:
    sheet = Sheet(
        "Figure 2. The operations of the Transformer",
        4.6,
        "Section 2.4. Two dimensions of the positional encoding are shown, and grey numbers are positions. "
        "Arrows are drawn for one token on each side, though the same operations act on every token. "
        "Cross-attention reads the whole Portuguese sentence; two of its five arrows are shown.",
    )
    left, right = np.array([2.2, 2.25]), np.array([7.6, 2.25])
    sheet.heading((0.05, 4.45), "Encoder: the Portuguese sentence")
    sheet.heading((5.7, 4.45), "Decoder: the English sentence so far")
    source = _sentence(sheet, left, ["[START]", "o", "gato", "dorme", "[END]"], [155, 115, 75, 35, -5], BLUE)
    target = _sentence(sheet, right, ["[START]", "the", "cat"], [75, 35, -5], GREEN)

    # One token's input, taken apart into its two vectors
    place = _polar(left, 1.5, 245)
    meaning = place + np.array([0.29, -0.1])
    sheet.disc(place, 0.31, colour=BLUE, linestyle="--", zorder=1)
    sheet.arrow(left, place)
    sheet.arrow(place, meaning, colour=BLUE)
    sheet.disc(left, 0.025, facecolor=INK)
    sheet.text(left + np.array([-0.15, -0.72]), "P: position,\na wide path", ha="left")
    sheet.text(place + np.array([-0.3, -0.52]), "S: meaning, a small sphere", BLUE, ha="left")

    for place in (source[0], source[1], source[2], source[4]):
        sheet.arrow(place, source[3], colour=BLUE, gap=0.32)
    for place in target[:2]:
        sheet.arrow(place, target[2], colour=GREEN, gap=0.32)
    for place in source[3:]:
        sheet.arrow(place, target[2], colour=VERMILION, gap=0.32, linestyle="--")
    following = _polar(right, 1.5, -65)
    sheet.disc(following, 0.31, "sleeps", PURPLE, linestyle="--")
    sheet.text(_polar(right, 1.95, -69), "3", GREY, size=8)
    sheet.arrow(target[2], following, colour=PURPLE, gap=0.32, linewidth=2.4)
    sheet.text((2.4, 2.65), "1. self-attention", BLUE, weight="bold")
    sheet.text((7.35, 3.0), "2. causal\nself-attention", GREEN, weight="bold")
    sheet.text((5.1, 1.9), "3. cross-attention", VERMILION, weight="bold")
    sheet.text((7.65, 1.5), "4. predict\nthe next token", PURPLE, weight="bold")
    return sheet.plate("The paper pictures each token as a small sphere of meaning on a wide positional path.")


def neighbours() -> Plate:
    sheet = Sheet(
        "Figure 3. A word's neighbours in meaning, and its context",
        3.9,
        "Sections 2.2 and 2.5. Distance stands for difference in meaning. Bold words are in the sentence.",
    )
    word = np.array([5.0, 1.2])
    senses = (
        (-1, BLUE, "Computing", "“The server stores the database.”", "database", "stores", "network", "cloud", "host"),
        (1, VERMILION, "Dining", "“The server brought the soup.”", "soup", "brought", "menu", "tip", "waiter"),
    )
    for side, colour, topic, sentence, *words in senses:
        centre = np.array([5 + 3.3 * side, 1.75])
        sheet.disc(centre, 1.4, colour=colour, linestyle=":", alpha=0.6, zorder=0)
        sheet.text((centre[0], 3.7), topic, colour, size=9.5, weight="bold")
        sheet.text((centre[0], 3.42), sentence, style="italic")
        shifted = centre + np.array([-0.55 * side, -0.1])
        for i, (neighbour, angle) in enumerate(zip(words, (35, -20, 85, -80, 135), strict=True)):
            place = _polar(centre, 0.9, 90 - side * (90 - angle))
            sheet.disc(place, 0.04, colour=colour, facecolor=colour)
            above = np.array([0, 0.15 if angle > 0 else -0.15])
            sheet.text(place + above, neighbour, weight="bold" if i < 2 else "normal")
            if i < 2:
                towards = (place - shifted) / np.linalg.norm(place - shifted)
                sheet.arrow(shifted + 0.26 * towards, place, colour=colour, gap=0.07, linewidth=0.9)
        sheet.disc(shifted, 0.32, "server", colour, facecolor="white", linewidth=1.8)
        sheet.arrow(word, shifted, colour=colour, gap=0.35, linewidth=2.4)
        sheet.text((5 + 1.1 * side, 1.7), "shift by\nattention", colour)
    sheet.disc(word, 0.32, "server", linewidth=1.8)
    sheet.text((5, 0.52), "Without context, the word lies\nbetween its two senses.")
    return sheet.plate("The other words of a sentence pull an ambiguous word towards one of its senses.")
