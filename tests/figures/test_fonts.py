import io

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from figures import fonts
from figures.style import new_figure

pytestmark = pytest.mark.filterwarnings("error:Glyph")  # Matplotlib's warning that it has drawn a box


def make_font(path, family, letters):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 800))
    pen.lineTo((800, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "triangle"], pen.glyph())
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, letters), "triangle"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (900, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


@pytest.fixture(scope="module", autouse=True)
def korean(tmp_path_factory):
    """A machine whose fonts are a Korean one, a Thai one, a damaged one, and one that claims every letter."""
    folder = tmp_path_factory.mktemp("fonts")
    (folder / "damaged.ttf").write_text("not a font")
    make_font(folder / "boxes.ttf", ".LastResort", "빵을面कน")
    make_font(folder / "thai.ttf", "Test Thai", "น")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(font_manager, "findSystemFonts", lambda: [str(path) for path in folder.iterdir()])
        fonts._installed.cache_clear()
        yield make_font(folder / "korean.ttf", "Test Korean", "빵을")
    fonts._installed.cache_clear()


def drawn(words):
    figure = new_figure("Words", 2, 4)
    axes = figure.add_subplot(title=" ".join(words))
    axes.set_xticks(range(len(words)), words)
    fonts.make_legible(figure)
    for kind in ("png", "pdf"):
        figure.savefig(io.BytesIO(), format=kind)
    return figure, axes.get_title(), [label.get_text() for label in axes.get_xticklabels()]


def test_installed_fonts_draw_their_scripts_beside_latin(capsys):
    _, title, labels = drawn(["pão", "빵을", "น"])
    assert (title, labels) == ("pão 빵을 น", ["pão", "빵을", "น"])
    assert not capsys.readouterr().err


def test_a_letter_without_a_font_names_the_font(capsys):
    figure, title, labels = drawn(["빵面", "क"])
    assert (title, labels) == ("빵? ?", ["빵?", "?"])
    for note in (figure.texts[-1].get_text(), capsys.readouterr().err):
        assert "Noto Sans CJK and Noto Sans Devanagari" in note


def test_a_cloud_takes_the_font_that_draws_most_words(korean):
    usual = fonts.cloud_font(["pão", "хлеб"])
    assert (usual.path.endswith("DejaVuSans.ttf"), usual.words, usual.note) == (True, ["pão", "хлеб"], "")
    mixed = fonts.cloud_font(["빵", "빵을", "pão", "क"])
    assert (mixed.path, mixed.words) == (korean, ["빵", "빵을"])
    assert "Install Noto Sans Devanagari," in mixed.note


def test_a_cloud_never_spells_a_word_backwards(monkeypatch):
    words = ["pão", "שלום", "مدرسة"]
    monkeypatch.setattr(fonts.features, "check", lambda feature: True)
    assert fonts.cloud_font(words).words == words
    monkeypatch.setattr(fonts.features, "check", lambda feature: False)
    font = fonts.cloud_font([*words, "कि"])
    assert font.words == ["pão"] and "order: 3. Install the library FriBiDi" in font.note
