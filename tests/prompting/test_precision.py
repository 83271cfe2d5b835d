"""The short number formats must give the answers of float32, up to their rounding."""

import copy

import numpy as np
import pytest
import torch

from helpers.library.encoding import int8, products
from helpers.library.prompting import optimiser, prompts, training
from helpers.library.prompting.training import TuningRecipe

QUESTION = '{sentence} "{word}" is {mask}.'
needs_int8 = pytest.mark.skipif(
    not int8.is_faster(torch.device("cpu")), reason="the processor lacks AVX2"
)


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.fixture
def logits(tiny, numbers, monkeypatch, tmp_path):
    def trained(recipe, *, bfloat16):
        monkeypatch.setattr(products, "has_bfloat16", lambda: bfloat16)
        monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path / str(bfloat16)))
        model, gold = tiny(), numbers.gold(numbers.train)
        train, test = (prompts.cloze(model, QUESTION, p) for p in (numbers.train, numbers.test))
        net = training.network(model, prompts.label_pieces(model, numbers.labels), recipe, train, 0)
        training.fit(net, model, train, gold, recipe, 0)
        assert {p.dtype for p in net.parameters()} == {torch.float32}
        return training.score(net, model, test, recipe)

    return trained


@pytest.mark.parametrize("frozen", [0, 0.5])
def test_training_in_bfloat16_follows_float32(logits, frozen):
    recipe = TuningRecipe(rate=3e-4, epochs=1, dropout=False, frozen=frozen)
    exact, untrained = (
        logits(r, bfloat16=False) for r in (recipe, TuningRecipe(epochs=0, frozen=frozen))
    )
    assert 0 < error(logits(recipe, bfloat16=True), exact) < 0.2 * error(untrained, exact)


@pytest.mark.parametrize("family", ["bert", "distilbert"], ids=["packed", "padded"])
def test_large_logits_keep_their_differences(tiny, numbers, family):
    model = tiny(family)
    asked = prompts.cloze(model, QUESTION, numbers.test)
    answers = prompts.label_pieces(model, numbers.labels)
    net = training.network(model, answers, TuningRecipe(), asked, 0)
    with torch.no_grad():
        exact = net(asked)
        bias = net.bias.weight if family == "bert" else net.network.get_output_embeddings().bias
        bias += 800  # where bfloat16 counts in fours
        with torch.autocast("cpu", torch.bfloat16):
            found = net(asked)
    assert found.dtype == torch.float32
    assert error((found - 800).numpy(), exact.numpy()) < 0.1


@pytest.mark.parametrize("size", [0.01, 10], ids=["unclipped", "clipped"])
def test_the_halved_optimiser_takes_the_same_steps(size):
    torch.manual_seed(0)
    first = torch.nn.ModuleDict({"layers": torch.nn.Linear(8, 8), "norm": torch.nn.LayerNorm(8)})
    second = copy.deepcopy(first)
    plain, halved = optimiser.Plain(first, 0.5, 1.0), optimiser.Halved(second, 0.5, 1.0)
    for step in (1, 2, 3):
        for a, b in zip(first.parameters(), second.parameters(), strict=True):
            gradient = (torch.randn(a.shape) * size * step).bfloat16()
            a.grad, b.grad = gradient.float(), gradient.to(b.dtype)
        plain.step(0.1 / step)
        halved.step(0.1 / step)
    assert torch.equal(second.layers.weight, halved.exact[second.layers.weight].weight.bfloat16())
    halved.restore()
    torch.testing.assert_close(second.state_dict(), first.state_dict())


@needs_int8
def test_int8_products_do_not_overflow():
    layer, x = torch.nn.Linear(64, 32), torch.ones(16, 64)
    torch.nn.init.ones_(layer.weight)
    torch.testing.assert_close(int8.Linear(layer)(x), layer(x).detach())


@needs_int8
def test_int8_products_are_close():
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(64, 32), torch.randn(20, 64)
    assert (int8.Linear(layer, torch.rand(64) + 1)(x) - layer(x)).norm() < 0.02 * layer(x).norm()


@needs_int8
def test_scoring_in_8_bits_follows_float32(logits):
    found, exact = (
        logits(TuningRecipe(epochs=0, frozen=0.34, int8=on), bfloat16=False) for on in (True, False)
    )
    # Weights of 7 bits have four times the variance of the inputs' rounding: sqrt(5 / 2) in all.
    assert 0 < error(found, exact) < 0.05 * (1 if int8.largest_weight() == 127 else 1.6)
