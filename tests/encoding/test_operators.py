"""Without torch's private operators, plain torch must give the same answers."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

import helpers
from helpers.library.encoding import int8, operators, products
from helpers.library.encoding.adam import Adam


@pytest.fixture(params=["dropped", "changed"])
def without_operators(request, monkeypatch):
    def replaced(*names):
        return dict.fromkeys(names if request.param == "changed" else [], lambda: None)

    monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**replaced("_linear_pointwise")))
    monkeypatch.setattr(torch.ops, "onednn", SimpleNamespace(**replaced("qlinear_prepack")))
    slighted = {"avx2": True, "avx512_f": True, "cpu_name": "AMD"}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: slighted)
    operators.work.cache_clear()
    products.onednn_is_faster.cache_clear()
    yield
    operators.work.cache_clear()
    products.onednn_is_faster.cache_clear()


@pytest.mark.parametrize(("decay", "divisor"), [(0, None), (0.1, torch.tensor(3.0))])
def test_adams_steps_equal_torchs(decay, divisor):
    torch.manual_seed(0)
    ours = torch.randn(5, 7)
    theirs = ours.clone()
    own, stock = Adam(ours, decay), torch.optim.AdamW([theirs], 0.1, weight_decay=decay)
    for gradient in torch.randn(4, 5, 7):
        theirs.grad = gradient / (divisor or 1)
        stock.step()
        own.step(gradient, 0.1, divisor)
    torch.testing.assert_close(ours, theirs)


@torch.no_grad()
def test_products_fall_back(without_operators):
    layer, x = torch.nn.Linear(8, 4), torch.randn(3, 8)
    expected = layer(x)
    with products.Rerouted():
        torch.testing.assert_close(layer(x), expected)
    torch.testing.assert_close(products.matmul(x, x.T), x @ x.T)
    torch.testing.assert_close(products.linear(layer, x, gelu=True), torch.nn.GELU()(expected))
    assert not int8.is_faster(torch.device("cpu"))


def test_this_torch_has_the_operators():
    """Otherwise a mistake in the trial would turn a fast path off unnoticed."""
    if torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2"):
        assert operators.work()


def test_there_is_one_door():
    files = Path(helpers.__file__).parent.rglob("*.py")
    users = [f.name for f in files if re.search(r"torch\.(ops\.|_[a-zA-Z])", f.read_text("utf-8"))]
    assert users == ["operators.py"]
