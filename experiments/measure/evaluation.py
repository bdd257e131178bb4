"""Score a run: loss and accuracy on the validation split, and BLEU and chrF on the test split."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
from sacrebleu.metrics import BLEU, CHRF

from experiments.translation import Translator
from transformer import storage
from transformer.data.prepared import Prepared
from transformer.data.sentences import END, Pairs, Sentences
from transformer.data.tokenizer import TUTORIAL, UNICODE
from transformer.data.words import is_unspaced, spelt
from transformer.errors import HelixError
from transformer.progress import say
from transformer.training.checkpoints import Checkpoints
from transformer.training.run import Run


def evaluate(run: Run, prepared: Prepared) -> dict[str, Any]:
    """One flat record of numbers and strings, from the run's float16 weights. docs/translate.md lists its keys."""
    run.check_corpus(prepared)
    translator = Translator(run)
    from transformer.fast.decoding import stepwise_loss
    from transformer.model import weights
    from transformer.training.steps import Steps

    sources, references = zip(*prepared.texts("test"), strict=True)
    translations = list(translator.translate(sources))
    steps = Steps(translator.model, None)
    loss, accuracy = steps.validate(prepared.validation)
    unseen = unseen_pairs(prepared.validation, prepared.train)
    scores = {
        "run": run.name,
        "weights_digest": run.weights_digest(),
        "validation_pairs": len(prepared.validation),
        "validation_loss": loss,
        "validation_accuracy": accuracy,
        "stepwise_validation_loss": stepwise_loss(translator.model, prepared.validation),
        "unseen_validation_pairs": len(unseen),
        **({"unseen_validation_loss": steps.validate(unseen)[0]} if len(unseen) else {}),
        "test_pairs": len(references),
        "test_sources_cut": sum(len(each.source) > translator.max_length for each in translations),
        "test_translations_cut": sum(int(each.target[-1] != END) for each in translations),
        **text_scores([each.text for each in translations], references, run.tokenizer),
    }
    if unrounded := _float32_weights(run):
        weights.assign(weights.named_weights(translator.model), unrounded, run.folder)
        exact, _ = steps.validate(prepared.validation)
        scores |= {"float32_validation_loss": exact, "float16_loss_change": loss - exact}
    return scores


def unseen_pairs(pairs: Pairs, training: Pairs) -> Pairs:
    """Those of `pairs` whose source and whose target, as token ids, are both missing from training."""
    sources, targets = ({sentence.tobytes() for sentence in side} for side in (training.source, training.target))
    kept = [
        n
        for n in range(len(pairs))
        if not (pairs.source[n].tobytes() in sources or pairs.target[n].tobytes() in targets)
    ]
    return Pairs(*(Sentences.of([side[n] for n in kept]) for side in (pairs.source, pairs.target)))


def text_scores(translations: Sequence[str], references: Sequence[str], tokenizer: str = TUTORIAL) -> dict[str, Any]:
    """The references never pass through our tokenizer: they keep their accents, their rare words and their length.

    The model writes a space around each punctuation mark. sacreBLEU's `intl` splits both sides in much that way, while
    its default, `13a`, leaves apostrophes and hyphens inside words, and so counts the spacing as errors.
    """
    if tokenizer == UNICODE:  # without invisible characters, such as the zero-width spaces between Khmer words
        references = [spelt(text) for text in references]
    unspaced = _unspaced_tokenizer(references)
    metrics = {
        "test_bleu": BLEU(lowercase=True, tokenize=unspaced or "intl", force=True),  # force: no warning of spaced text
        "test_bleu_13a": BLEU(lowercase=True, tokenize=unspaced or "13a", force=True),
        "test_chrf": CHRF(lowercase=True),
    }
    scores: dict[str, Any] = {}
    for name, metric in metrics.items():
        scores[name] = min(metric.corpus_score(translations, [references]).score, 100.0)  # rounding can pass 100
        scores[f"{name}_signature"] = str(metric.get_signature())
    return scores


def _unspaced_tokenizer(references: Sequence[str]) -> str | None:
    """sacreBLEU's tokenizer for a script without spaces, where any other would take a whole sentence for one word.

    The text decides, since a corpus's languages may have any names.
    """
    text = " ".join(references)
    letters = [letter for letter in text if letter.isalpha() and is_unspaced(letter)]
    if len(letters) <= len(text.split()):  # a few quoted words
        return None
    return "zh" if len(regex.findall(r"\p{Han}", text)) > 0.9 * len(letters) else "char"


def _float32_weights(run: Run) -> dict[str, np.ndarray] | None:
    """The run's weights before they were rounded, if a checkpoint holds those very weights."""
    rounded = run.weights()
    for path in Checkpoints(run.folder).paths():
        try:
            arrays = storage.read_arrays(path, "It is not compared with the float16 weights.")
        except HelixError as error:
            say(f"Warning: {error}")
            continue
        if all(name in arrays and np.array_equal(arrays[name].astype(np.float16), rounded[name]) for name in rounded):
            return arrays
    return None
