"""Trainable copies of a masked language model that give one logit a label.

`Packed` is the fast path for BERT-style models. It pads nothing, computes only the answer's row in
the last layer and only the labels' logits, and trains only the embedding rows that training
touches. `Padded` runs any other architecture through Hugging Face.
"""

import copy
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn

from helpers.library.encoding import int8, packed, products
from helpers.library.encoding.models import Model
from helpers.library.encoding.pieces import padded
from helpers.library.prompting.prompts import Prompt

Verbalizer = Sequence[Sequence[int]]  # the pieces of each label


def _trainable(module: Any) -> Any:
    return copy.deepcopy(module).requires_grad_(True)


def _averaging(verbalizer: Verbalizer) -> tuple[Tensor, Tensor]:
    """All the labels' pieces, and the [pieces, labels] matrix that averages their logits."""
    ids = torch.tensor([piece for pieces in verbalizer for piece in pieces])
    blocks = [torch.full((len(pieces), 1), 1 / len(pieces)) for pieces in verbalizer]
    return ids, torch.block_diag(*blocks)


def _classifier(model: Model, labels: int) -> nn.Sequential:
    """The usual sequence classification head. Only BERT has a pretrained pooler for it."""
    dim = model.config.hidden_size
    pooler, output = nn.Linear(dim, dim), nn.Linear(dim, labels)
    for layer in (pooler, output):
        nn.init.normal_(layer.weight, std=0.02)
        nn.init.zeros_(layer.bias)
    if model.config.model_type == "bert":
        pooler = _trainable(model.network("AutoModel").pooler.dense)
    return nn.Sequential(pooler, nn.Tanh(), nn.Dropout(0.1), output)


class Rows(nn.Module):
    """An embedding table in which only some rows are parameters.

    AdamW leaves a row without gradient alone, apart from weight decay, which `decay` applies.
    """

    slots: Tensor
    decay: Tensor

    def __init__(self, table: Tensor, ids: Iterable[int]) -> None:
        super().__init__()
        chosen = torch.tensor(sorted(set(ids)), device=table.device)
        self.table = table.detach()
        self.weight = nn.Parameter(table[chosen].clone())
        slots = torch.full((len(table),), -1, device=table.device)
        slots[chosen] = torch.arange(len(chosen), device=table.device)
        self.register_buffer("slots", slots)
        self.register_buffer("decay", torch.ones((), device=table.device))

    def forward(self, ids: Tensor) -> Tensor:
        slots = self.slots[ids]
        own = nn.functional.embedding(slots.clamp_min(0), self.weight)
        return torch.where(slots[:, None] >= 0, own, self.table[ids] * self.decay)


class Packed(nn.Module):
    """With `frozen` > 0, it starts from that layer's activations and holds only those above."""

    label_ids: Tensor
    averaging: Tensor

    def __init__(
        self, model: Model, answers: Verbalizer | int, frozen: int, train: Sequence[Prompt]
    ) -> None:
        super().__init__()
        model.check_unedited()
        source = model.masked_lm()
        base = source.base_model
        self.frozen, self.cloze = frozen, not isinstance(answers, int)
        self.layers: Any = nn.ModuleList(
            _trainable(packed.Layer(layer)) for layer in base.encoder.layer[frozen:]
        )
        table, decoder = base.embeddings.word_embeddings.weight, source.get_output_embeddings()
        label_ids = [] if isinstance(answers, int) else [i for pieces in answers for i in pieces]
        if not frozen:
            self.words = Rows(table, [i for prompt in train for i in prompt.ids] + label_ids)
            without_words = {id(base.embeddings.word_embeddings): nn.Identity()}
            self.embeddings = copy.deepcopy(base.embeddings, without_words).requires_grad_(True)
        if isinstance(answers, int):
            self.head = _classifier(model, answers)
        else:
            head = source.cls.predictions.transform if hasattr(source, "cls") else source.lm_head
            norm = head.LayerNorm if hasattr(head, "LayerNorm") else head.layer_norm
            self.head = _trainable(nn.Sequential(head.dense, nn.GELU(), norm))
            tied = not frozen and decoder.weight is table
            self.output = self.words if tied else Rows(decoder.weight, label_ids)
            self.bias = Rows(decoder.bias[:, None], label_ids)
            ids, averaging = _averaging(answers)
            self.register_buffer("label_ids", ids)
            self.register_buffer("averaging", averaging)
        self.to(model.device)

    def forward(
        self,
        prompts: Sequence[Prompt],
        states: Sequence[Tensor] = (),
        layers: Sequence[Callable[..., Tensor]] = (),
    ) -> Tensor:
        lengths = [len(prompt.ids) for prompt in prompts]
        device = self.layers[0].norm1.weight.device
        if self.frozen:
            x = torch.cat([state.float() for state in states]).to(device)
        else:
            rows, seconds = [p.ids for p in prompts], [p.second for p in prompts]
            x = packed.embed(self.embeddings, rows, seconds=seconds, lookup=self.words)
        starts = accumulate(lengths, initial=0)
        answers = [[start + prompt.answer] for start, prompt in zip(starts, prompts, strict=False)]
        # oneDNN compiles a kernel for each number of rows, so a blank sequence rounds it up.
        uses_onednn = products.has_bfloat16() or not torch.is_grad_enabled()
        if x.is_cpu and uses_onednn and (spare := -len(x) % 16):
            answers, lengths = [*answers, [len(x)]], [*lengths, spare]
            x = nn.functional.pad(x, (0, 0, 0, spare))
        *lower, last = layers or self.layers
        for layer in lower:
            x = layer(x, lengths)
        x = last(x, lengths, torch.tensor(answers, device=device))[: len(prompts)]
        # bfloat16 would round logits of about 10 to sixteenths, and make ties between labels.
        with torch.autocast(device.type, enabled=False):
            x = self.head(x.float())
            if self.cloze:
                x = x @ self.output(self.label_ids).T + self.bias(self.label_ids).T
            return x @ self.averaging if self.cloze else x

    def quantised(self) -> list[packed.Layer]:
        """Its layers with 8-bit products, for scoring."""
        norms = [layer.norm2 for layer in [self.layers[0], *self.layers]]
        return list(map(int8.quantised, self.layers, norms))

    def encoder(self, model: Model) -> Any:
        """A Hugging Face encoder with this network's weights."""
        base = copy.deepcopy(model.masked_lm().base_model)
        for source, trained in zip(base.encoder.layer[self.frozen :], self.layers, strict=True):
            packed.Layer(source).load_state_dict(trained.state_dict())
        if not self.frozen:
            table = base.embeddings.word_embeddings.weight
            table.copy_(self.words(torch.arange(len(table), device=table.device)).detach())
            base.embeddings.load_state_dict(self.embeddings.state_dict(), strict=False)
        return base


class Padded(nn.Module):
    """Frozen layers are recomputed at each step here, but they are not trained.

    It computes in float32 throughout, since its head cannot be told from its body.
    """

    label_ids: Tensor
    averaging: Tensor

    def __init__(self, model: Model, answers: Verbalizer | int, frozen: int) -> None:
        super().__init__()
        model.check_unedited()
        self.tokenizer, self.cloze = model.tokenizer, not isinstance(answers, int)
        self.network = _trainable(model.masked_lm() if self.cloze else model.encoder())
        if isinstance(answers, int):
            self.head = _classifier(model, answers)
        else:
            ids, averaging = _averaging(answers)
            self.register_buffer("label_ids", ids)
            self.register_buffer("averaging", averaging)
        if frozen:
            getattr(self.network.base_model, "embeddings", nn.Identity()).requires_grad_(False)
            for stack in self.network.modules():
                if isinstance(stack, nn.ModuleList) and len(stack) == model.layers:
                    stack[:frozen].requires_grad_(False)
        self.to(model.device)

    def forward(self, prompts: Sequence[Prompt], *_: Any) -> Tensor:
        batch = padded([prompt.ids for prompt in prompts], self.tokenizer, self.network.device)
        with torch.autocast(self.network.device.type, enabled=False):
            x = self.network(**batch)[0][range(len(prompts)), [p.answer for p in prompts]]
            return x[:, self.label_ids] @ self.averaging if self.cloze else self.head(x)

    def encoder(self, model: Model) -> Any:
        return self.network.base_model
