import pytest
import torch

from helpers import InputError
from helpers.library.encoding import devices


def test_a_card_that_torch_no_longer_supports_gives_way_to_the_cpu(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    monkeypatch.setattr(devices, "_fault", devices._fault.__wrapped__)
    with pytest.warns(UserWarning, match="no kernel image is available.*CPU is used"):
        assert devices.choose_device().type == "cpu"
    with pytest.raises(InputError, match="device=cpu"):
        devices.choose_device("cuda")
