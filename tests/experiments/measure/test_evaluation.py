import json
import re
import shutil
from dataclasses import replace

import pytest
import sacrebleu
from click.testing import CliRunner

from experiments.cli import main
from experiments.measure import evaluation
from experiments.measure.evaluation import evaluate, text_scores, unseen_pairs
from experiments.publish import shipping
from experiments.translation import Translator
from tests import ROOT
from transformer.data.sentences import Pairs, Sentences
from transformer.data.tokenizer import Tokenizer, learn_vocabulary
from transformer.errors import HelixError
from transformer.training.run import Run


@pytest.fixture(scope="module")
def scored(toy_run):
    """What `helix evaluate --json` prints, and the translator that it used."""
    translator = Translator(toy_run)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shipping, "PUBLISHED", toy_run.folder)
        patch.setattr(evaluation, "Translator", lambda run: translator)
        result = CliRunner().invoke(main, ["evaluate", "--data", "toy", "--json"], catch_exceptions=False)
    return json.loads(result.stdout), translator


def test_the_json_is_flat_and_documented(scored):
    scores, _ = scored
    assert {type(value) for value in scores.values()} == {str, int, float}
    page = (ROOT / "docs/translate.md").read_text()
    keys = re.findall(r"^\| (`\w+`.*?) \|", page[page.index("| key |") : page.index("### What BLEU")], re.M)
    assert set(re.findall(r"\w+", " ".join(keys))) == set(scores)


def test_the_losses_are_those_of_training(scored, toy_run):
    scores, last = scored[0], toy_run.history()[-1]
    assert scores["float32_validation_loss"] == pytest.approx(last["validation_loss"], abs=1e-6)
    assert scores["float16_loss_change"] == scores["validation_loss"] - scores["float32_validation_loss"]
    assert 0 < abs(scores["float16_loss_change"]) < 0.002
    assert scores["validation_accuracy"] == pytest.approx(last["validation_accuracy"], abs=0.005)


def test_no_later_token_leaks_into_the_loss(scored):
    assert scored[0]["stepwise_validation_loss"] == pytest.approx(scored[0]["validation_loss"], abs=1e-5)


def test_a_pair_is_unseen_only_if_training_has_neither_side():
    def pairs(*each):
        return Pairs(*(Sentences.of(side) for side in zip(*each, strict=True)))

    training = pairs(([4, 5], [6]), ([7], [8, 9]))
    unseen = unseen_pairs(pairs(([4, 5], [1]), ([4], [8]), ([1], [8, 9]), ([6], [7]), ([7], [8, 9])), training)
    assert [[list(sentence) for sentence in side] for side in (unseen.source, unseen.target)] == [
        [[4], [6]],
        [[8], [7]],
    ]
    assert len(unseen_pairs(training, training)) == 0


def test_bleu_is_that_of_the_translations_against_the_corpus(scored, toy_run, toy_corpus):
    scores, translator = scored
    translator.model.set_weights([weight.astype("float16") for weight in translator.model.get_weights()])
    sources, references = zip(*toy_corpus.texts("test"), strict=True)
    texts = [each.text for each in translator.translate(sources)]
    assert scores["test_bleu"] == pytest.approx(sacrebleu.corpus_bleu(texts, [references], force=True).score)
    assert scores["test_chrf"] == pytest.approx(sacrebleu.corpus_chrf(texts, [references]).score)
    assert scores["test_bleu"] > 10
    assert scores["test_pairs"] == 128


def test_case_and_the_spacing_of_punctuation_are_forgiven():
    scores = text_scores(["it ' s a well - known fact , i think ."], ["It 's a well-known fact, I think."])
    assert (scores["test_bleu"], scores["test_chrf"]) == (100, 100)
    assert scores["test_bleu_13a"] < 60
    assert "case:lc" in scores["test_bleu_signature"] and "tok:intl" in scores["test_bleu_signature"]


@pytest.mark.parametrize(("written", "meant"), [("[UNK]", "寿司"), ("cafe", "café")])
def test_what_the_model_cannot_spell_counts_against_it(written, meant):
    scores = text_scores([f"we went out for some {written}"], [f"we went out for some {meant}"])
    assert max(scores["test_bleu"], scores["test_bleu_13a"], scores["test_chrf"]) < 95


@pytest.mark.parametrize(
    ("sentence", "tokenizer"),
    [
        ("老师今天在这里买了3个面包。", "zh"),
        ("先生は今日ここでパンを買います。", "char"),
        ("ครูซื้อขนมปังที่นี่ วันนี้", "char"),
        ("គ្រូ\u200bទិញ\u200bនំប៉័ង\u200bនៅ\u200bទីនេះ", "char"),
        ("선생님은 오늘 여기서 빵을 삽니다.", "intl"),
        ("शिक्षक आज यहाँ रोटी खरीदते हैं।", "intl"),
        ("O médico já não quer 寿司 nem pão.", "intl"),
    ],
)
def test_a_model_that_gets_every_token_right_scores_100_in_any_script(sentence, tokenizer):
    wordpiece = Tokenizer(learn_vocabulary([sentence], "unicode"), "unicode")
    ids = wordpiece.encode([sentence])[0]
    scores = text_scores([wordpiece.decode(ids)], [sentence], "unicode")
    assert (scores["test_bleu"], scores["test_chrf"]) == (100, 100)
    assert f"tok:{tokenizer}|" in scores["test_bleu_signature"]
    assert 50 < text_scores([wordpiece.decode(ids[:-2])], [sentence], "unicode")["test_bleu"] < 100


def test_only_a_checkpoint_of_the_same_weights_is_compared(toy_run, tmp_path, capsys):
    run = Run.open(shutil.copytree(toy_run.folder, tmp_path / "run"))
    assert evaluation._float32_weights(run)
    shutil.copy(run.weights_path(1), run.weights_path())
    assert evaluation._float32_weights(run) is None
    next(run.folder.glob("checkpoints/*.npz")).write_bytes(b"cut short")
    assert evaluation._float32_weights(run) is None
    assert "is damaged" in capsys.readouterr().err
    shutil.rmtree(run.folder / "checkpoints")
    assert evaluation._float32_weights(run) is None


def test_another_corpus_is_refused(toy_run, toy_corpus):
    with pytest.raises(HelixError, match="another corpus"):
        evaluate(toy_run, replace(toy_corpus, fingerprint="0" * 16))


def test_without_json_each_score_has_a_line(toy_run, monkeypatch):
    monkeypatch.setattr(evaluation, "evaluate", lambda run, prepared: {"run": run.name, "test_bleu": 25.123456})
    result = CliRunner().invoke(main, ["evaluate", "--runs", str(toy_run.folder.parent), "--preset", "toy"])
    assert [line.split() for line in result.stdout.splitlines()] == [["run", toy_run.name], ["test_bleu", "25.123"]]
