"""`load` and `Model`, as `experiments` exports them. See docs/python.md."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, overload

from experiments.study.selection import choose_run
from experiments.translation import States, Translation, Translator
from transformer.data.text_files import MAX_LINE
from transformer.errors import HelixError
from transformer.training.run import Run


class Model:
    """A trained model with its tokenizers. `load` and `train` make one."""

    def __init__(self, run: Run) -> None:
        self._run, self._translator = run, Translator(run)

    def __repr__(self) -> str:
        return f"<Model: {self._run.description}>"

    @property
    def folder(self) -> Path:
        """The run's folder, which `load` and the commands take."""
        return self._run.folder

    def history(self) -> list[dict[str, Any]]:
        """A row for each epoch of training, with the columns of the run's history.csv."""
        return self._run.history()

    @overload
    def translate(self, sentences: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, sentences: Iterable[str]) -> list[str]: ...
    def translate(self, sentences: str | Iterable[str]) -> str | list[str]:
        """A sentence's translation, or a list of them for several sentences, which is much faster than a loop."""
        several = isinstance(sentences, Iterable) and not isinstance(sentences, str | bytes)
        texts = []
        for number, each in enumerate(self._translator.translate(_checked(sentences if several else [sentences])), 1):
            self._warn(each, f"Sentence {number}" if several else "The sentence")
            texts.append(each.text)
        return texts if several else texts[0]

    def hidden_states(self, sentence: str, translation: str | None = None) -> States:
        """The state of each token after each layer. The decoder is fed `translation`, or else the model's own."""
        if translation is None:
            [pair] = self._translator.translate(_checked([sentence]))
        else:
            pair = self._translator.given(*_checked([sentence, translation]))
        self._warn(pair, "The sentence")
        return self._translator.states(pair)

    def _warn(self, translation: Translation, name: str) -> None:
        for note in self._translator.notes(translation):
            warnings.warn(f"{name} {note}", stacklevel=3)


def load(run: Path | str | None = None) -> Model:
    """The published model, or the run in a folder."""
    return Model(choose_run(None if run is None else Path(run).expanduser()))


def _checked(sentences: Iterable[Any]) -> list[str]:
    texts = list(sentences)
    for text in texts:
        if not isinstance(text, str):
            raise HelixError(f"A sentence must be a str, and one is a {type(text).__name__}: {text!r:.40}.")
        if len(text) > MAX_LINE:
            raise HelixError(f"A sentence has {len(text):,} characters, and the limit is {MAX_LINE:,}. Split it.")
    return texts
