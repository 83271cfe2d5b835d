"""Fine-tune a network on prompts and score others with it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from helpers.library.encoding import int8, packed, pieces
from helpers.library.encoding.devices import batch_pieces, mixed_precision, trains_in_bfloat16
from helpers.library.encoding.models import Model
from helpers.library.errors import InputError, require_known
from helpers.library.progress import progress
from helpers.library.prompting.checkpoint import Checkpoint
from helpers.library.prompting.networks import Packed, Padded, Rows, Verbalizer
from helpers.library.prompting.optimiser import adamw
from helpers.library.prompting.prompts import Prompt
from helpers.library.store import cache

Network = Packed | Padded


@dataclass(frozen=True)
class TuningRecipe:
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
    dev_choice: bool = True  # keep the patterns that do best on dev, and not simply the first
    frozen: float = 0.0  # the share of the layers, from the bottom
    int8: bool = False  # 8-bit products wherever no gradient is needed

    def frozen_layers(self, model: Model) -> int:
        return min(model.layers - 1, round(self.frozen * model.layers))

    def uses_int8(self, model: Model) -> bool:
        return self.int8 and int8.is_faster(model.device) and packed.supports(model.config)

    def precision(self, model: Model) -> str:
        """The arithmetic that this machine trains and scores in."""
        halved = trains_in_bfloat16(model.device) and packed.supports(model.config)
        floats = "bfloat16" if halved else "float32"
        return floats + f" int{int8.largest_weight().bit_length() + 1}" * self.uses_int8(model)

    @property
    def stored(self) -> dict[str, Any]:
        """As measurements name it. The first release had no `dev_choice`, and always chose."""
        return {k: v for k, v in asdict(self).items() if (k, v) != ("dev_choice", True)}

    def changed(self, changes: Mapping[str, float]) -> "TuningRecipe":
        values = asdict(self)
        for name, value in changes.items():
            usual = values[require_known(name, values, "entry of a recipe")]
            may_be_zero = isinstance(usual, bool) or name in ("weight_decay", "warmup", "frozen")
            limit = 1 if name == "frozen" else math.inf
            in_range = isinstance(value, Real) and 0 <= value < limit and (value or may_be_zero)
            if not in_range or type(usual)(value) != value:
                raise InputError(f"A recipe's {name} cannot be {value!r}; it was {usual:g}.")
            values[name] = type(usual)(value)
        return TuningRecipe(**values)

    def with_student_steps(self, steps: int, unlabelled: int) -> "TuningRecipe":
        """With as many more passes as a student needs to take that many steps."""
        in_a_pass = max(1, math.ceil(unlabelled / self.student_batch))
        return replace(self, student_epochs=max(self.student_epochs, math.ceil(steps / in_a_pass)))

    def describe(self) -> str:
        """How this differs from the published recipe."""
        changes = [
            f"{name}={value:.3g}"
            for name, value in vars(self).items()
            if value != getattr(TuningRecipe, name)
        ]
        return ", ".join(changes) or "published"


LEAN = TuningRecipe(
    repetitions=1,
    epochs=4,
    rate=1e-4,
    dropout=False,
    student_epochs=2,
    student_batch=8,
    frozen=2 / 3,
    int8=True,
)
STUDENT_STEPS = 100  # the fewest for a lean student; two passes over 60 items would be 16


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy over the verbalizer's logits alone."""
    return F.cross_entropy(logits, labels)


def distillation_loss(logits: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """KL(teacher || student), both softened, times T^2 to keep the gradient's size."""
    student = F.log_softmax(logits / temperature, dim=1)
    soft_labels = F.softmax(teacher / temperature, dim=1)
    return F.kl_div(student, soft_labels, reduction="batchmean") * temperature**2


def _budget(model: Model, recipe: TuningRecipe) -> int:
    return int8.PIECES if recipe.uses_int8(model) else batch_pieces(model.device)


@lru_cache(maxsize=1)
def _lower_layers(base: Any, count: int, eight_bits: bool) -> list[packed.Layer]:
    if eight_bits:
        return int8.lowest_layers(base, count)
    return [packed.Layer(layer) for layer in base.encoder.layer[:count]]


@torch.inference_mode()
def lower_states(model: Model, prompts: Sequence[Prompt], recipe: TuningRecipe) -> list[Tensor]:
    """Each prompt's activations above the frozen layers, [pieces, dim] in float16."""
    base = model.masked_lm().base_model
    layers = _lower_layers(base, recipe.frozen_layers(model), recipe.uses_int8(model))
    states: dict[int, Tensor] = {}
    groups = pieces.batches([len(p.ids) for p in prompts], _budget(model, recipe))
    for group in progress(groups, "Frozen layers"):
        rows, seconds = [prompts[i].ids for i in group], [prompts[i].second for i in group]
        lengths = [len(row) for row in rows]
        with mixed_precision(model.device, not recipe.uses_int8(model)):
            x = packed.embed(base.embeddings, rows, seconds=seconds)
            for layer in layers:
                x = layer(x, lengths)
        states.update(zip(group, x.half().cpu().split(lengths), strict=True))
    return [states[i] for i in range(len(prompts))]


def _cached_states(model: Model, prompts: Sequence[Prompt], recipe: TuningRecipe) -> list[Tensor]:
    """Kept in blocks of 50 prompts, so that seeds, verbalizers and nested sets all share them."""
    frozen = recipe.frozen_layers(model)
    if not frozen or not packed.supports(model.config):
        return []
    blocks = [prompts[part] for part in pieces.chunks(len(prompts), 50)]
    entries = [cache.entry("states-1", model, frozen, recipe.precision(model), b) for b in blocks]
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
    model: Model,
    answers: Verbalizer | int,
    recipe: TuningRecipe,
    train: Sequence[Prompt],
    seed: int,
) -> Network:
    """A fresh copy of the model that answers at a mask, or classifies if `answers` is a number."""
    if model.dtype != "float32":
        raise InputError(f"Fine-tuning needs {model.label} in float32, not {model.dtype}.")
    torch.manual_seed(seed)
    if packed.supports(model.config):
        return Packed(model, answers, recipe.frozen_layers(model), train).eval()
    return Padded(model, answers, recipe.frozen_layers(model)).eval()


def fit(
    net: Network,
    model: Model,
    prompts: Sequence[Prompt],
    targets: np.ndarray,
    recipe: TuningRecipe,
    seed: int,
    *,
    loss: Callable[[Tensor, Tensor], Tensor] = label_loss,
) -> Network:
    """AdamW with linear decay and clipping; no weight decay on biases and layer norms."""
    states = _cached_states(model, prompts, recipe)
    wanted = torch.from_numpy(targets).to(model.device)
    tables = [m for m in net.modules() if isinstance(m, Rows) and m.weight.shape[1] > 1]
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    orders = [rng.permutation(len(prompts)) for _ in range(recipe.epochs)]
    steps = [order[part] for order in orders for part in pieces.chunks(len(order), recipe.batch)]
    net.train(recipe.dropout)
    with adamw(net, recipe.weight_decay, recipe.clip) as optimiser:
        answers = [b.tolist() for n, b in net.named_buffers() if n in ("label_ids", "averaging")]
        setting = [model, recipe, seed, type(optimiser).__name__, answers, prompts, targets]
        checkpoint = Checkpoint(cache.entry("checkpoint-1", *setting), net, optimiser)
        first = checkpoint.resume()
        for done, batch in enumerate(progress(steps[first:], "Fine-tuning"), first):
            remaining = (len(steps) - done) / max(1, len(steps) - recipe.warmup)
            rate = recipe.rate * (done / recipe.warmup if done < recipe.warmup else remaining)
            with mixed_precision(model.device):
                logits = net([prompts[i] for i in batch], [states[i] for i in batch if states])
            error = loss(logits.float(), wanted[batch])
            if not error.isfinite():
                raise InputError(f"Training diverged at a rate of {recipe.rate}. Lower the rate.")
            error.backward()
            optimiser.step(rate)
            for table in tables:
                table.decay *= 1 - rate * recipe.weight_decay
            checkpoint.save_if_due(done + 1)
        checkpoint.discard()
    return net.eval()


def score(
    net: Network, model: Model, prompts: Sequence[Prompt], recipe: TuningRecipe
) -> np.ndarray:
    """Logits, [prompts, labels]."""
    states = _cached_states(model, prompts, recipe)
    budget, eight_bits = _budget(model, recipe), recipe.uses_int8(model)
    logits: dict[int, Tensor] = {}
    # Not inference_mode, under which autocast would round the weights again for every batch.
    with torch.no_grad(), mixed_precision(model.device, not eight_bits):
        layers = net.quantised() if isinstance(net, Packed) and eight_bits else []
        for group in progress(pieces.batches([len(p.ids) for p in prompts], budget), "Scoring"):
            rows = net([prompts[i] for i in group], [states[i] for i in group if states], layers)
            logits.update(zip(group, rows.float().cpu(), strict=True))
    return torch.stack([logits[i] for i in range(len(prompts))]).numpy()
