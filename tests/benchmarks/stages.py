"""One function a stage. Each times the plain recipe and ours in the same process, on the CPU."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import torch

from benchmarks import plain
from benchmarks.timing import Timing, empty_cache, timed
from helpers.library.anomaly.association import Counts
from helpers.library.anomaly.conditions import Substituter, generator
from helpers.library.anomaly.twins import word_bank
from helpers.library.corpus import datasets
from helpers.library.corpus.sentence import Sentence, words_of
from helpers.library.encoding import pieces, products, vectors
from helpers.library.encoding.models import Model
from helpers.library.probing import metrics, training, trees
from helpers.library.probing.probe import Probe
from helpers.library.prompting import evaluation, prompts, scores
from helpers.library.prompting import training as tuning
from helpers.library.prompting.methods import Asking, pet_student
from helpers.library.store import memo
from helpers.machinery.running import questions
from helpers.machinery.running.settings import resolve

CPU = torch.device("cpu")
SETTINGS = resolve({"profile": "paper", "device": "cpu"})
BERT = Model(SETTINGS.model, "cpu")
QUALITY_TASKS = ("noun_number", "gender", "case")  # in German
TIMED_TASK = "gender"


@cache
def ewt() -> datasets.Treebank:
    return datasets.load_treebank(SETTINGS.treebank)


def layer_7(sentences: Sequence[Sentence]) -> list[np.ndarray]:
    return list(vectors.encode(BERT, words_of(sentences), [7])[7])


def _uuas(matrix: np.ndarray, gold: Sequence[Sentence]) -> float:
    predicted = map(Probe("distance", "", "", 0, lambda: {"matrix": matrix}).predict, layer_7(gold))
    found, total = metrics.attachments(gold, predicted)
    return float(found.sum() / total.sum())


def _stock_probe() -> tuple[float, np.ndarray]:
    parts = ewt().train, ewt().dev
    encoded = list(map(layer_7, parts))

    def examples(rows: list[np.ndarray], sentences: Sequence[Sentence]) -> list[plain.Example]:
        pairs = zip(rows, sentences, strict=True)
        return [
            (torch.tensor(v).float(), torch.from_numpy(trees.distances(s.heads))) for v, s in pairs
        ]

    def work() -> np.ndarray:
        train, dev = map(examples, encoded, parts)
        return plain.distance_probe(train, dev, 128)

    return timed(work)


def probe() -> Timing:
    """Ours with the fewest epochs that reach the baseline's UUAS on dev."""
    (slow, theirs), data = _stock_probe(), ewt()
    rows, heads = layer_7(data.train), [s.heads for s in data.train]
    for epochs in range(1, training.ProbeRecipe.epochs + 1):
        recipe = training.ProbeRecipe(epochs=epochs, min_steps=0)
        fast, ours = timed(partial(training.fit, "distance", rows, heads, recipe, CPU))
        if _uuas(ours, data.dev) >= _uuas(theirs, data.dev):
            break
    dev = f"dev UUAS {_uuas(theirs, data.dev):.3f} and {_uuas(ours, data.dev):.3f}"
    note = f"ours with {epochs} epochs; {dev}; quality is test UUAS"
    return Timing(slow, fast, _uuas(theirs, data.test), _uuas(ours, data.test), note)


def _product_rate(operations: int) -> float:
    """Float32 operations a second, over about that many operations in large products."""
    a, each = torch.randn(2048, 2048), 2 * 2048**3
    count = round(operations / each)
    products.matmul(a, a.T)
    seconds, _ = timed(lambda: [float(products.matmul(a, a.T)[0, 0]) for _ in range(count)])
    return each * count / seconds


def encode() -> Timing:
    model, sentences = BERT, words_of(datasets.subset(ewt().train, 600))
    layers = range(model.layers + 1)
    plain.vectors(model, sentences[0])  # loads the weights
    vectors.compute(model, sentences[:50], layers)
    count = sum(len(aligned.ids) + 2 for aligned in pieces.align(model.tokenizer, sentences))
    operations = 24 * model.config.hidden_size**2 * model.layers * count
    slow, fast, peak = np.inf, np.inf, 0.0
    for _ in range(3):  # in turns, since a shared machine's speed drifts by a quarter
        seconds, theirs = timed(lambda: [plain.vectors(model, words) for words in sentences])
        slow = min(slow, seconds)
        seconds, ours = timed(lambda: vectors.compute(model, sentences, layers))
        fast = min(fast, seconds)
        peak = max(peak, _product_rate(operations))
    last = torch.from_numpy(np.concatenate([v[-1] for v in theirs]))
    cosine = torch.cosine_similarity(last, torch.from_numpy(ours[model.layers]).float()).min()
    note = "600 sentences, best of three each; quality is the lowest cosine; "
    note += f"{operations / fast / peak:.0%} of {peak / 1e9:.0f} GFLOP/s"
    return Timing(slow, fast, 1.0, float(cosine), note)


def substitute() -> Timing:
    how, data = Substituter(word_bank(ewt(), counting_text=SETTINGS.counting_text)), ewt()
    text = datasets.counting_text(data, SETTINGS.counting_text)
    sentences = how.bank.eligible([s for part in data.splits.values() for s in part])
    gaps = list(map(how.bank.gaps, sentences))
    options = [[[g.pool.words[i] for i in g.allowed] for g in own] for own in gaps]
    lots = (  # drawn while the clock runs, as ours are
        generator(s, 0).random((10, len(own))).tolist()
        for s, own in zip(sentences, gaps, strict=True)
    )
    slow, theirs = timed(lambda: plain.largest_llrs(text, options, lots))
    fast, (_, ours) = timed(
        lambda: replace(how, bank=replace(how.bank, counts=Counts(text))).draw(sentences, gaps, 0)
    )
    note = f"{len(sentences)} sentences; quality is the mean score; largest difference "
    note += f"{np.abs(np.subtract(theirs, ours)).max():.0e}"
    return Timing(slow, fast, float(np.mean(theirs)), float(np.mean(ours)), note)


def _job(task: str, method: str) -> tuple[Any, dict[str, Any]]:
    """A German task of the published run, and the keywords that it is asked with."""
    grid = {"tasks": [task], "languages": ["de"], "methods": [method], "train_sizes": [100]}
    job = questions.jobs(SETTINGS, [grid | {"verbalizers": ["terms"]}])[0]
    keywords = job.options | {"model": Model(job.model, "cpu"), "method": method}
    return evaluation.load_task(job.source, **job.items), keywords


def german(task: str, method: str) -> Asking:
    data, keywords = _job(task, method)
    return evaluation.prepared(data, **keywords)


def _published_accuracy(method: str) -> float:
    jobs = [_job(task, method) for task in QUALITY_TASKS]
    with memo.using(SETTINGS.store()):
        rows = pd.concat(evaluation.evaluate(data, **keywords) for data, keywords in jobs)
    return scores.mean_accuracy(rows).value


def _whole_run(a: Asking, rates: list[float]) -> float:
    """Seconds for a whole run, from seconds an item: training and scoring, in both stages."""
    r, d, patterns = a.recipe, a.data, len(a.patterns)
    kept = r.keep_patterns * r.repetitions
    counts = [
        (patterns + kept - r.keep_patterns) * r.epochs * len(d.train),
        patterns * (len(d.train) + len(d.dev)) + kept * len(d.unlabelled),
        r.student_epochs * len(d.unlabelled),
        len(d.test),
    ]
    return float(np.dot(counts, rates))


def _stages(a: Asking) -> list[tuple[Any, list[prompts.Prompt]]]:
    return [
        (
            prompts.label_pieces(a.model, a.words),
            prompts.cloze(a.model, a.patterns[1], a.data.train),
        ),
        (len(a.data.labels), prompts.plain(a.model, a.data.train)),
    ]


@cache
def _stock_run() -> tuple[float, float]:
    """Stock PET's time, from 3 steps and 16 scored items of each stage, and its loss."""
    a = german(TIMED_TASK, "pet")
    gold, rates, losses = torch.from_numpy(a.data.gold(a.data.train)), [], []
    for answers, asked in _stages(a):
        stock = plain.StockPet(a.model, answers, a.recipe)
        with torch.no_grad():
            losses.append(float(tuning.label_loss(stock.logits(asked[:4]), gold[:4])))
            start = time.perf_counter()
            stock.logits(asked[:8]), stock.logits(asked[8:16])
            scoring = (time.perf_counter() - start) / 16
        stock.network.train()
        stock.step(asked[:4], gold[:4])  # the first step also allocates the optimiser
        start = time.perf_counter()
        for i in (4, 8, 12):
            stock.step(asked[i : i + 4], gold[i : i + 4])
        rates += [(time.perf_counter() - start) / 12, scoring]
    return _whole_run(a, rates), losses[0]


def pet() -> Timing:
    slow, their_loss = _stock_run()
    a = german(TIMED_TASK, "pet")
    gold, rates, losses = a.data.gold(a.data.train), [], []
    for answers, asked in _stages(a):
        net = tuning.network(a.model, answers, a.recipe, asked, 0)
        start = time.perf_counter()
        logits = tuning.score(net, a.model, asked, a.recipe)
        middle = time.perf_counter()
        tuning.fit(net, a.model, asked, gold, replace(a.recipe, epochs=1), 0)
        rates += [(time.perf_counter() - middle) / len(asked), (middle - start) / len(asked)]
        losses.append(float(tuning.label_loss(torch.tensor(logits[:4]), torch.tensor(gold[:4]))))
    note = f"German {TIMED_TASK}, scaled up from 3 steps (ours 25) a stage; quality is a batch loss"
    return Timing(slow, _whole_run(a, rates), their_loss, losses[0], note)


def pet_lean() -> Timing:
    slow, _ = _stock_run()
    asking = german(TIMED_TASK, "pet_lean")
    with empty_cache():
        fast, _ = timed(lambda: pet_student(asking))
    theirs, ours = map(_published_accuracy, ("pet", "pet_lean"))
    note = "one whole cell from an empty cache, with one repetition against the baseline's three; "
    return Timing(
        slow, fast, theirs, ours, note + "quality is the mean accuracy of three German cells"
    )
