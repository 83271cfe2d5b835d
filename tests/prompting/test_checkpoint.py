import numpy as np
import pytest

from helpers.library.encoding import products
from helpers.library.prompting import checkpoint, prompts, training
from helpers.library.store import cache


@pytest.mark.parametrize(
    ("family", "bfloat16"), [("bert", False), ("bert", True), ("distilbert", False)]
)
def test_an_interrupted_training_takes_only_the_other_steps_to_the_same_end(
    tiny, numbers, empty_cache, monkeypatch, family, bfloat16
):
    monkeypatch.setattr(products, "has_bfloat16", lambda: bfloat16)
    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    model, recipe = tiny(family), training.TuningRecipe(rate=1e-3, epochs=2)
    asked, gold = (
        prompts.cloze(model, "{sentence} {mask}", numbers.train),
        numbers.gold(numbers.train),
    )

    def train(stop=None, words=numbers.labels):
        steps = []

        def loss(logits, labels):
            if len(steps) == stop:
                raise KeyboardInterrupt
            steps.append(1)
            return training.label_loss(logits, labels)

        net = training.network(model, prompts.label_pieces(model, words), recipe, asked, 0)
        training.fit(net, model, asked, gold, recipe, 0, loss=loss)
        return len(steps), training.score(net, model, asked, recipe)

    total, expected = train()
    with pytest.raises(KeyboardInterrupt):
        train(stop=3)
    assert train(words=["table", "river"])[0] == total
    rest, found = train()
    assert rest == total - 3
    np.testing.assert_allclose(found, expected, atol=1e-6)
    assert "checkpoint-1" not in cache.sizes()
