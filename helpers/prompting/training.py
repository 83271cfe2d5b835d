"""Fine-tune a network on prompts and score others with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from helpers.encoding import int8, packed, pieces
from helpers.encoding.models import Model, batch_pieces, mixed_precision
from helpers.errors import InputError
from helpers.progress import progress
from helpers.prompting.networks import Packed, Padded, Rows, Verbalizer
from helpers.prompting.prompts import Prompt
from helpers.store import cache

Network = Packed | Padded


@dataclass(frozen=True)
class Recipe:
    """The defaults are PET's published ones."""

    repetitions: int = 3
    epochs: int = 3
    batch: int = 4
    rate: float = 1e-5
    weight_decay: float = 0.01
    warmup: int = 0
    clip: float = 1.0
    dropout: bool = True
    student_epochs: int = 3
    student_batch: int = 4
    temperature: float = 2.0
    keep_patterns: int = 3
    frozen: float = 0.0  # the share of the layers, from the bottom
    int8: bool = False  # 8-bit products wherever no gradient is needed

    def frozen_layers(self, model: Model) -> int:
        return min(model.layers - 1, round(self.frozen * model.layers))

    def uses_int8(self, model: Model) -> bool:
        return self.int8 and int8.is_faster(model.device) and packed.supports(model.config)

    def describe(self) -> str:
        """How this differs from the published recipe."""
        changes = [
            f"{name}={value:.3g}"
            for name, value in vars(self).items()
            if value != getattr(Recipe, name)
        ]
        return ", ".join(changes) or "published"


LEAN = Recipe(
    repetitions=1,
    epochs=4,
    rate=1e-4,
    dropout=False,
    student_epochs=2,
    student_batch=8,
    frozen=2 / 3,
    int8=True,
)


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy over the verbalizer's logits alone."""
    return F.cross_entropy(logits, labels)


def distillation_loss(logits: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """KL(teacher || student), both softened, times T^2 to keep the gradient's size."""
    student = F.log_softmax(logits / temperature, dim=1)
    soft_labels = F.softmax(teacher / temperature, dim=1)
    return F.kl_div(student, soft_labels, reduction="batchmean") * temperature**2


@torch.inference_mode()
def lower_states(model: Model, prompts: Sequence[Prompt], recipe: Recipe) -> list[Tensor]:
    """Each prompt's activations above the frozen layers, [pieces, dim] in float16."""
    base = model.masked_lm().base_model
    layers = [packed.Layer(layer) for layer in base.encoder.layer[: recipe.frozen_layers(model)]]
    if recipe.uses_int8(model):
        norms = [base.embeddings.LayerNorm, *(layer.norm2 for layer in layers)]
        layers = [int8.quantised(layer, norm) for layer, norm in zip(layers, norms, strict=False)]
    states: dict[int, Tensor] = {}
    groups = pieces.batches([len(p.ids) for p in prompts], batch_pieces(model.device))
    for group in progress(groups, "Frozen layers"):
        rows, seconds = [prompts[i].ids for i in group], [prompts[i].second for i in group]
        lengths = [len(row) for row in rows]
        with mixed_precision(model.device):
            x = packed.embed(base.embeddings, rows, seconds=seconds)
            for layer in layers:
                x = layer(x, lengths)
        states.update(zip(group, x.half().cpu().split(lengths), strict=True))
    return [states[i] for i in range(len(prompts))]


def _cached_states(model: Model, prompts: Sequence[Prompt], recipe: Recipe) -> list[Tensor]:
    """Kept in blocks of 50 prompts, so that seeds, verbalizers and nested sets all share them."""
    frozen = recipe.frozen_layers(model)
    if not frozen or not packed.supports(model.config):
        return []
    blocks = [prompts[part] for part in pieces.chunks(len(prompts), 50)]
    entries = [cache.entry("states-1", model, frozen, recipe.uses_int8(model), b) for b in blocks]
    found = [cache.read(entry) for entry in entries]
    missing = [p for block, kept in zip(blocks, found, strict=True) if not kept for p in block]
    fresh = iter(lower_states(model, missing, recipe) if missing else [])
    states: list[Tensor] = []
    for block, entry, content in zip(blocks, entries, found, strict=True):
        if not content:
            content = torch.cat([next(fresh) for _ in block]).numpy().tobytes()
            with cache.writing(entry) as file:
                file.write(content)
        x = torch.frombuffer(bytearray(content), dtype=torch.half)
        states += x.view(-1, model.config.hidden_size).split([len(p.ids) for p in block])
    return states


def network(
    model: Model, answers: Verbalizer | int, recipe: Recipe, train: Sequence[Prompt], seed: int
) -> Network:
    """A fresh copy of the model that answers at a mask, or classifies if `answers` is a number."""
    torch.manual_seed(seed)
    if packed.supports(model.config):
        return Packed(model, answers, recipe.frozen_layers(model), train).eval()
    return Padded(model, answers, recipe.frozen_layers(model)).eval()


def fit(
    net: Network,
    model: Model,
    prompts: Sequence[Prompt],
    targets: np.ndarray,
    recipe: Recipe,
    seed: int,
    *,
    loss: Callable[[Tensor, Tensor], Tensor] = label_loss,
) -> Network:
    """AdamW with linear decay and clipping; no weight decay on biases and layer norms."""
    states = _cached_states(model, prompts, recipe)
    wanted = torch.from_numpy(targets).to(model.device)
    weights = [p for p in net.parameters() if p.requires_grad]
    groups = [
        {
            "params": [p for p in weights if (p.ndim > 1 and p.shape[1] > 1) == matrices],
            "weight_decay": recipe.weight_decay * matrices,
        }
        for matrices in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, recipe.rate, fused=model.device.type != "mps")
    tables = [m for m in net.modules() if isinstance(m, Rows) and m.weight.shape[1] > 1]
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    orders = [rng.permutation(len(prompts)) for _ in range(recipe.epochs)]
    steps = [order[part] for order in orders for part in pieces.chunks(len(order), recipe.batch)]
    net.train(recipe.dropout)
    for done, batch in enumerate(progress(steps, "Fine-tuning")):
        remaining = (len(steps) - done) / max(1, len(steps) - recipe.warmup)
        rate = recipe.rate * (done / recipe.warmup if done < recipe.warmup else remaining)
        for group in optimiser.param_groups:
            group["lr"] = rate
        with mixed_precision(model.device):
            logits = net([prompts[i] for i in batch], [states[i] for i in batch if states])
        error = loss(logits.float(), wanted[batch])
        if not error.isfinite():
            raise InputError(f"Training diverged at a rate of {recipe.rate}. Lower the rate.")
        error.backward()
        torch.nn.utils.clip_grad_norm_(weights, recipe.clip, foreach=model.device.type != "mps")
        optimiser.step()
        optimiser.zero_grad()
        for table in tables:
            table.decay *= 1 - rate * recipe.weight_decay
    return net.eval()


def score(net: Network, model: Model, prompts: Sequence[Prompt], recipe: Recipe) -> np.ndarray:
    """Logits, [prompts, labels]."""
    states = _cached_states(model, prompts, recipe)
    budget = batch_pieces(model.device)
    logits: dict[int, Tensor] = {}
    with torch.inference_mode(), mixed_precision(model.device):
        layers = net.quantised() if isinstance(net, Packed) and recipe.uses_int8(model) else []
        for group in progress(pieces.batches([len(p.ids) for p in prompts], budget), "Scoring"):
            rows = net([prompts[i] for i in group], [states[i] for i in group if states], layers)
            logits.update(zip(group, rows.float().cpu(), strict=True))
    return torch.stack([logits[i] for i in range(len(prompts))]).numpy()
