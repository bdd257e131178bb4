"""Fonts for words in any script. A letter that no installed font has is never drawn as a box.

Call `make_legible(figure)` just before a figure is saved, and `cloud_font(words)` for a word cloud.
"""

import functools
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import matplotlib
from fontTools.unicodedata import script_extension, script_name
from matplotlib import font_manager
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from PIL import features

from figures.style import VERMILION
from transformer.progress import say

_USUAL = str(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf")
_CJK = {"Hani", "Hang", "Hira", "Kana", "Bopo"}  # scripts, by their ISO 15924 codes, that share one Noto font
_NO_SCRIPT = {"Zyyy", "Zinh", "Zzzz"}


@dataclass(frozen=True)
class CloudFont:
    path: str  # for WordCloud's font_path
    words: list[str]  # those that it can draw
    note: str  # why the others are left out, or "" if none is


def make_legible(figure: Figure) -> None:
    """Give each text the installed fonts that it needs. Any other letter becomes ?, and a note names its font."""
    for axis in figure.findobj(Axis):
        axis.get_majorticklabels()  # tick labels get their text only when they are asked for
    texts = [text for text in figure.findobj(Text) if _lacking(_USUAL, text.get_text())]
    letters, families = set().union(*(_lacking(_USUAL, text.get_text()) for text in texts)), []
    while letters and len(_lacking(path := _best_font(letters), letters)) < len(letters):
        letters = _lacking(path, letters)
        families.append(_registered(path))
    stand_ins = dict.fromkeys(map(ord, letters), "?")
    for axis in figure.findobj(Axis):  # drawing takes a tick's text from its axis again
        labels = [label.get_text() for label in axis.get_majorticklabels()]
        if not letters.isdisjoint("".join(labels)):
            axis.set_ticks(axis.get_majorticklocs(), [label.translate(stand_ins) for label in labels])
    for text in texts:
        text.set_text(text.get_text().translate(stand_ins))
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
    if letters:
        note = f"A ? stands for a letter that no installed font has. {_advice(letters)}"
        figure.text(0.99, 0.998, note, ha="right", va="top", fontsize=7, color=VERMILION)
        say(f"Warning: in “{figure.get_suptitle()}”: {note}")


def cloud_font(words: Sequence[str]) -> CloudFont:
    """The font that draws most of the words. A word cloud takes one font, and can't fall back on another."""
    if not features.check("raqm") and (shaped := set(filter(_needs_shaping, words))):  # Pillow has it only with FriBiDi
        rest = cloud_font([word for word in words if word not in shaped])
        note = (
            f"Words left out, since their letters would be out of order: {len(shaped)}. Install the library FriBiDi "
            f"(libfribidi0 on Debian and Ubuntu), and draw it again. {rest.note}"
        )
        return replace(rest, note=note.rstrip())
    path = _best_font(words) if _lacking(_USUAL, "".join(words)) else _USUAL
    drawn = [word for word in words if not _lacking(path, word)]
    if len(drawn) == len(words):
        return CloudFont(path, drawn, "")
    note = f"Words left out, since no one installed font has all the letters: {len(words) - len(drawn)}."
    absent = {letter for letter in _lacking(path, "".join(words)) if _lacking(_best_font([letter]), letter)}
    return CloudFont(path, drawn, f"{note} {_advice(absent)}" if absent else note)


def _needs_shaping(word: str) -> bool:
    """Whether it runs from right to left, or has marks, which may stand before the letter that they follow."""
    return any(unicodedata.bidirectional(c) in ("R", "AL") or unicodedata.category(c)[0] == "M" for c in word)


def _best_font(words: Iterable[str]) -> str:
    """The path of the font that draws most of the words whole. Of equals, the first."""
    words = list(words)
    return min(_installed(), key=lambda path: sum(bool(_lacking(path, word)) for word in words))


def _lacking(path: str, letters: Iterable[str]) -> set[str]:
    """Control characters and joiners need no glyph."""
    return {letter for letter in set(letters) - _letters(path) if unicodedata.category(letter) not in ("Cc", "Cf")}


@functools.cache
def _letters(path: str) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(path).get_charmap()))


@functools.cache
def _installed() -> list[str]:
    """The usual font, then plain sans-serif ones, then the rest. Matplotlib's own list misses newly installed fonts."""
    ranks = {}
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
            entry = font_manager.ttfFontProperty(FT2Font(path))
            if "lastresort" not in entry.name.lower().replace(" ", ""):  # which has a box for every letter
                ranks[path] = (entry.style != "normal", entry.weight not in (400, "normal"), "Sans" not in entry.name)
    return [_USUAL, *sorted(ranks, key=lambda path: (ranks[path], path))]


@functools.cache
def _registered(path: str) -> str:
    """The font's family, once Matplotlib knows it."""
    font_manager.fontManager.addfont(path)
    return font_manager.ttfFontProperty(FT2Font(path)).name


def _advice(letters: Iterable[str]) -> str:
    return f"Install {' and '.join(sorted(set(map(_noto_font, letters))))}, and draw it again."


def _noto_font(letter: str) -> str:
    scripts = script_extension(letter) - _NO_SCRIPT
    if scripts & _CJK or unicodedata.east_asian_width(letter) == "F":
        return "Noto Sans CJK"
    if not scripts:
        return "Noto Emoji" if unicodedata.east_asian_width(letter) == "W" else "Noto Sans Symbols"
    name = script_name(min(scripts))
    return "Noto Sans" if name in ("Latin", "Greek", "Cyrillic") else f"Noto Sans {name}"
