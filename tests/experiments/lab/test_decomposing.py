import numpy as np
import pytest

from experiments import HelixError, States, average_sentence, deltas

MEANINGS = {"a": 1, "b": -1, "c": 0}


def planted(text):
    """A state is ten times its position, plus its token's meaning."""
    states = np.array([[10.0 * position + MEANINGS[token]] for position, token in enumerate(text)])
    return States([], list(text), [], None, {}, {"decoder.1": states}, None, None, None)


SENTENCES = [planted("abc"), planted("ba")]


def test_the_average_is_the_position_and_the_single_delta_is_the_meaning():
    assert average_sentence(iter(SENTENCES), "decoder.1").ravel().tolist() == [0, 10, 20]
    assert average_sentence(SENTENCES, "decoder.1", fewest=2).ravel().tolist() == [0, 10]
    found = deltas(SENTENCES, "decoder.1")
    assert found.single.ravel().tolist() == [MEANINGS[token] for token in found.tokens] and not found.double.any()
    assert (found.positions.tolist(), found.sentences.tolist()) == ([0, 1, 2, 0, 1], [0, 0, 0, 1, 1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SENTENCES, "decoder.9"), "no stage"),
        (([], "decoder.1"), "no sentences"),
        ((["text"], "decoder.1"), "not a str"),
        ((SENTENCES, "decoder.1", 3), "asks for 3"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    with pytest.raises(HelixError, match=message):
        average_sentence(*arguments)
