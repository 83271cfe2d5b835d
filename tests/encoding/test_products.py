import pytest
import torch
from transformers import GPT2Config, GPT2LMHeadModel

from helpers.library.encoding import products


@pytest.fixture(autouse=True, params=["mkl", "onednn"])
def library(request, monkeypatch):
    if request.param == "onednn" and not torch.backends.mkldnn.is_available():
        pytest.skip("this torch has no oneDNN")
    monkeypatch.setattr(products, "onednn_is_faster", lambda *_: request.param == "onednn")


@pytest.mark.parametrize("transposed", [False, True])
def test_matmul_equals_torchs(transposed):
    torch.manual_seed(0)
    a, b = torch.randn(3, 7, 40), torch.randn(40, 40)
    b = b.T if transposed else b
    torch.testing.assert_close(products.matmul(a, b), a @ b)
    torch.testing.assert_close(products.matmul(a[0].T, a[1]), a[0].T @ a[1])


@pytest.mark.parametrize("gradients", [False, True])
def test_linear_equals_torchs_and_keeps_gradients(gradients):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(40, 24), torch.randn(9, 40)
    with torch.set_grad_enabled(gradients):
        found = products.linear(layer, x, gelu=True)
    assert found.requires_grad == gradients
    torch.testing.assert_close(found, torch.nn.functional.gelu(layer(x)))


@pytest.mark.parametrize("gradients", [False, True])
def test_a_rerouted_model_gives_the_same_logits_and_keeps_gradients(gradients):
    torch.manual_seed(0)
    config = GPT2Config(vocab_size=50, n_embd=32, n_layer=1, n_head=2, n_positions=16)
    network, ids = GPT2LMHeadModel(config).eval(), torch.randint(50, (3, 7))
    with torch.set_grad_enabled(gradients), products.Rerouted():
        logits = network(ids).logits
    torch.testing.assert_close(logits, network(ids).logits)
    assert logits.requires_grad == gradients
