from tests.transformer.tiny import SOURCE, logits, scrambled, tiny
from transformer.data.sentences import PAD, START, Sentences
from transformer.model.decoding import plain_decode


def test_each_token_is_the_likeliest_after_those_before_it():
    model, source = scrambled(tiny(layers=1, max_length=6)), SOURCE[0]
    (target,) = plain_decode(model, Sentences.of([source]))
    likeliest = logits(model, source[None], target[None, :-1])[0, :, PAD + 1 :].argmax(axis=1) + PAD + 1
    assert len(target) > 2
    assert target.tolist() == [START, *likeliest]
