"""Pattern-Exploiting Training (Schick & Schütze): pattern models, their ensemble, and a student.

Each trained model's logits go into the cache as soon as they exist, so an interrupted run trains
only the models that it had not finished.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.torch

from helpers.library.encoding.models import Model
from helpers.library.prompting import prompts, training
from helpers.library.prompting.splits import Data
from helpers.library.prompting.training import Network, TuningRecipe
from helpers.library.store import cache

STAGE = "pet-1"
PATIENCE = 4  # rounds of training that may pass without a new best on dev


def accuracy(logits: np.ndarray, gold: np.ndarray) -> float:
    return float((logits.argmax(1) == gold).mean())


def ensemble(logits: Sequence[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    """The weighted mean of logits. If every weight is zero, all count alike."""
    return np.average(logits, axis=0, weights=weights if any(weights) else None)


def _remembered(net: Network, entry: Path, fit: Callable[[], Network]) -> Network:
    """`net` with the weights that `fit` gives it, from the cache if it has them."""

    def weights() -> bytes:
        return safetensors.torch.save({k: v.cpu().clone() for k, v in fit().state_dict().items()})

    net.load_state_dict(safetensors.torch.load(cache.remember(entry, weights)))
    return net


@dataclass(frozen=True, eq=False)
class PatternModel:
    """The model asked through one pattern, and fine-tuned unless `seed` is None."""

    model: Model
    data: Data
    pattern: str
    words: Sequence[str]
    recipe: TuningRecipe
    seed: int | None
    keep: bool = False  # store the fine-tuned weights in the cache, and not only their answers

    @property
    def _learning(self) -> object:
        """All that fine-tuning depends on, besides the model, the label words and the precision."""
        r, train = self.recipe, self.data.train
        if self.seed is None:
            return False
        steps = [r.epochs, r.batch, r.rate, r.weight_decay, r.warmup, r.clip, r.dropout]
        asked = prompts.cloze(self.model, self.pattern, train)
        return [self.seed, *steps, asked, self.data.gold(train)]

    def _entry(self, stage: str, *more: object) -> Path:
        how = self.recipe.frozen, self.recipe.precision(self.model)
        return cache.entry(stage, self.model, self.words, *how, self._learning, *more)

    @cached_property
    def network(self) -> Network:
        pieces = prompts.label_pieces(self.model, self.words)
        train = prompts.cloze(self.model, self.pattern, self.data.train)
        net = training.network(self.model, pieces, self.recipe, train, self.seed or 0)
        if self.seed is None:
            return net
        gold = self.data.gold(self.data.train)
        fit = partial(training.fit, net, self.model, train, gold, self.recipe, self.seed)
        return _remembered(net, self._entry("tuned-1"), fit) if self.keep else fit()

    def ask(self, items: pd.DataFrame) -> np.ndarray:
        """Logits, [items, labels]."""
        asked = prompts.cloze(self.model, self.pattern, items)
        return training.score(self.network, self.model, asked, self.recipe)

    def logits(self, items: pd.DataFrame) -> np.ndarray:
        """The same, from the cache if it has them."""
        entry = self._entry(STAGE, prompts.cloze(self.model, self.pattern, items))
        return cache.remember_array(entry, lambda: self.ask(items))

    def train_on(self) -> list[dict[str, float]]:
        """Repeat the fine-tuning until dev stops rising, and leave `network` at its best.

        It gives the accuracy after each round. Only `ask` then answers with these weights.
        """
        data, net, epochs = self.data, self.network, self.recipe.epochs
        asked, gold = prompts.cloze(self.model, self.pattern, data.train), data.gold(data.train)
        curve: list[dict[str, float]] = []
        while True:
            train, dev = (accuracy(self.ask(own), data.gold(own)) for own in (data.train, data.dev))
            if all(dev > earlier["dev"] for earlier in curve):
                best, weights = len(curve), copy.deepcopy(net.state_dict())
            curve.append({"passes": epochs * (len(curve) + 1), "train": train, "dev": dev})
            if len(curve) > best + PATIENCE:
                net.load_state_dict(weights)
                return curve
            training.fit(net, self.model, asked, gold, self.recipe, (self.seed or 0) + len(curve))

    def dev_accuracy(self) -> float:
        return accuracy(self.logits(self.data.dev), self.data.gold(self.data.dev))

    def weight(self) -> float:
        """A pattern's weight: its accuracy on the training items before any fine-tuning."""
        train = self.data.train
        return accuracy(replace(self, seed=None).logits(train), self.data.gold(train))


@dataclass(frozen=True, eq=False)
class Pet:
    model: Model
    data: Data
    verbalizer: str
    recipe: TuningRecipe
    seed: int
    splits: tuple[str, ...] = ("unlabelled",)  # what the ensemble labels; a student needs no more

    def member(self, pattern: str, repetition: int = 0) -> PatternModel:
        words = self.data.task.words(self.verbalizer, self.data.labels)
        seed = 1000 * self.seed + repetition
        return PatternModel(self.model, self.data, pattern, words, self.recipe, seed)

    @cached_property
    def _stage_one(self) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        first = [self.member(p) for p in self.data.task.patterns_for(self.verbalizer)]
        if self.recipe.dev_choice:
            table = pd.DataFrame([{"pattern": m.pattern, "dev": m.dev_accuracy()} for m in first])
            best = table.dev.rank(method="first", ascending=False) <= self.recipe.keep_patterns
        else:
            first = first[: self.recipe.keep_patterns]
            table = pd.DataFrame({"pattern": [member.pattern for member in first]})
            best = pd.Series(True, table.index)
        table = table.assign(weight=[member.weight() for member in first], kept=best)
        logits: dict[str, list[np.ndarray]] = {split: [] for split in self.splits}
        for i in table.index[best]:
            for repetition in range(self.recipe.repetitions):
                member = self.member(first[i].pattern, repetition) if repetition else first[i]
                for split, found in logits.items():
                    found.append(member.logits(getattr(self.data, split)))
        weights = np.repeat(table.weight[best], self.recipe.repetitions).tolist()
        return table, {split: ensemble(found, weights) for split, found in logits.items()}

    @property
    def patterns(self) -> pd.DataFrame:
        """Each pattern's dev accuracy after fine-tuning, its weight, and whether it was kept."""
        return self._stage_one[0]

    def teacher(self, split: str) -> np.ndarray:
        """The ensemble's logits on the items of one of `splits`."""
        return self._stage_one[1][split]

    @cached_property
    def student(self) -> Network:
        """A fresh classifier that sees no pattern and learns from the soft labels alone."""
        r = self.recipe
        recipe = replace(r, epochs=r.student_epochs, batch=r.student_batch)
        texts, soft = prompts.plain(self.model, self.data.unlabelled), self.teacher("unlabelled")
        net = training.network(self.model, len(self.data.labels), recipe, texts, self.seed)
        loss = partial(training.distillation_loss, temperature=r.temperature)
        targets = soft.astype(np.float32)
        distil = partial(
            training.fit, net, self.model, texts, targets, recipe, self.seed, loss=loss
        )
        how = recipe, recipe.precision(self.model)
        entry = cache.entry("student-1", self.model, *how, self.seed, texts, soft)
        return _remembered(net, entry, distil)

    def student_logits(self, items: pd.DataFrame) -> np.ndarray:
        return training.score(
            self.student, self.model, prompts.plain(self.model, items), self.recipe
        )

    def student_on_dev(self) -> float:
        return accuracy(self.student_logits(self.data.dev), self.data.gold(self.data.dev))
