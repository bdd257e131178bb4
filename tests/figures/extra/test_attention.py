import numpy as np
import pytest

from experiments.lab.states import States
from figures.extra.attention import attention_figure, save_attention


def planted(tokens, layers):
    """In layer l, one head looks l tokens ahead and the other at the first token."""
    eye = np.eye(len(tokens))
    attention = np.array([[np.roll(eye, layer, axis=1), eye[[0] * len(tokens)]] for layer in range(layers)])
    return States(tokens, tokens, tokens, attention, {}, {}, None, None, None)


def test_tokens_stay_text_in_the_figure(tmp_path):
    sentences = {1: planted(["$x^$", "</script>", "=1+1", "a" * 50], 1)}
    save_attention(sentences, "$y_$", False, tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    panel = attention_figure(sentences, "", False).axes[0]
    assert [label.get_text() for label in panel.get_xticklabels()] == ["$x^$", "</script>", "=1+1", "a" * 15 + "…"]


def test_panels_hold_the_mean_of_the_heads_and_a_long_sentence_gets_one():
    *panels, _ = attention_figure({3: planted(list("abc"), 2), 9: planted(["a"] * 37, 4)}, "", False).axes
    titles = ["Line 3, decoder layer 1", "Line 3, decoder layer 2", "Line 9, decoder layer 4"]
    assert [panel.get_title("left") for panel in panels] == titles
    assert panels[1].images[0].get_array().tolist() == [[0.5, 0.5, 0], [0.5, 0, 0.5], [1, 0, 0]]


@pytest.mark.filterwarnings("error:Glyph")
def test_other_scripts_are_never_boxes(tmp_path):
    save_attention({1: planted(["빵을", "面", "किताब"], 1)}, "말뭉치", False, tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
