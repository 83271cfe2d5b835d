from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from benchmarks.plain import StockPet
from scipy.special import softmax

from helpers import InputError
from helpers.library.corpus import datasets
from helpers.library.encoding import products, vectors
from helpers.library.prompting import classifiers, pet, prompts, scores, splits, tasks, training
from helpers.library.prompting.items import as_items
from helpers.library.prompting.methods import METHODS, Asking
from helpers.library.prompting.training import TuningRecipe

LOGITS, TEACHER = np.random.default_rng(0).normal(size=(2, 5, 3))
QUESTION = '{sentence} "{word}" is {mask}.'
WORDS = ["plural", "nominatives"]


@pytest.fixture
def float32(monkeypatch, empty_cache):
    monkeypatch.setattr(products, "has_bfloat16", lambda: False)


def test_label_loss_is_cross_entropy_over_the_labels():
    gold = [0, 2, 1, 1, 0]
    expected = -np.log(softmax(LOGITS, 1)[range(5), gold]).mean()
    assert training.label_loss(torch.tensor(LOGITS), torch.tensor(gold)) == pytest.approx(expected)


def test_distillation_loss_is_four_times_kl_at_temperature_two():
    p, q = softmax(TEACHER / 2, 1), softmax(LOGITS / 2, 1)
    expected = 4 * (p * np.log(p / q)).sum(1).mean()
    assert training.distillation_loss(
        torch.tensor(LOGITS), torch.tensor(TEACHER), 2
    ) == pytest.approx(expected)


def test_the_ensemble_is_a_weighted_mean():
    np.testing.assert_allclose(
        pet.ensemble([LOGITS, TEACHER], [0.6, 0.2]), 0.75 * LOGITS + 0.25 * TEACHER
    )
    np.testing.assert_allclose(pet.ensemble([LOGITS, TEACHER], [0, 0]), (LOGITS + TEACHER) / 2)


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
@pytest.mark.parametrize("frozen", [0, 0.5])
def test_logits_equal_the_padded_full_vocabulary_ones(tiny, numbers, family, frozen, float32):
    model, recipe = tiny(family), TuningRecipe(frozen=frozen)
    asked, pieces = prompts.cloze(model, QUESTION, numbers.test), prompts.label_pieces(model, WORDS)
    assert len(pieces[1]) > 1
    found = training.score(
        training.network(model, pieces, recipe, asked[:2], 0), model, asked, recipe
    )
    np.testing.assert_allclose(
        found, StockPet(model, pieces, recipe).logits(asked).detach(), atol=0.02 if frozen else 1e-4
    )


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
def test_training_equals_dense_adamw_and_leaves_the_model_alone(tiny, numbers, family, float32):
    model, recipe = tiny(family), TuningRecipe(rate=1e-3, batch=32, weight_decay=5, dropout=False)
    train, test = (prompts.cloze(model, QUESTION, part) for part in (numbers.train, numbers.test))
    pieces, gold = prompts.label_pieces(model, WORDS), numbers.gold(numbers.train)
    before = StockPet(model, pieces, recipe).logits(test).detach()
    net = training.fit(
        training.network(model, pieces, recipe, train, 0), model, train, gold, recipe, 0
    )
    stock = StockPet(model, pieces, recipe)
    assert torch.equal(stock.logits(test), before)
    for step in range(3):
        for group in stock.optimiser.param_groups:
            group["lr"] = recipe.rate * (1 - step / 3)
        stock.step(train, torch.from_numpy(gold))
    assert (stock.logits(test) - before).abs().max() > 0.1
    np.testing.assert_allclose(
        training.score(net, model, test, recipe), stock.logits(test).detach(), atol=2e-3
    )


def test_the_students_input_and_encoder_equal_hugging_faces(tiny, numbers):
    model, recipe, item = tiny(), TuningRecipe(rate=1e-3, epochs=1), numbers.test.iloc[0]
    train, [asked] = prompts.plain(model, numbers.train), prompts.plain(model, numbers.test.head(1))
    net = training.fit(
        training.network(model, 2, recipe, train, 0),
        model,
        train,
        numbers.gold(numbers.train),
        recipe,
        0,
    )
    batch = model.tokenizer(
        item.sentence, item.word, return_tensors="pt", return_token_type_ids=True
    )
    assert asked.ids == batch.input_ids[0].tolist()
    torch.testing.assert_close(
        net([asked]), net.head(net.encoder(model)(**batch)[0][:, 0]), atol=1e-4, rtol=0
    )


def test_truncation_spares_pattern_and_target(tiny):
    model = tiny()
    [asked] = prompts.cloze(
        model, QUESTION, as_items([("the " * 200 + "Hund [MASK] " + "the " * 200, "Hund")])
    )
    text = model.tokenizer.decode(asked.ids).replace(" ", "")
    assert len(asked.ids) <= 64 and "theHund" in text and text.endswith('"Hund"is[MASK].[SEP]')
    assert (
        asked.ids.count(model.tokenizer.mask_token_id) == 1
        and asked.ids[asked.answer] == model.tokenizer.mask_token_id
    )


def test_labels_with_the_same_pieces_are_refused(tiny):
    with pytest.raises(InputError, match="same pieces"):
        prompts.label_pieces(tiny(), ["the dog", "dog the"])


def test_pet_keeps_the_best_three_and_its_student_follows_the_teacher(tiny, numbers):
    recipe = TuningRecipe(repetitions=2, rate=3e-3, student_epochs=25, dropout=False)
    run = pet.Pet(tiny(), numbers, "terms", recipe, 0)
    kept = run.patterns[run.patterns.kept]
    assert len(kept) == 3 and kept.dev.min() >= run.patterns[~run.patterns.kept].dev.max()
    untrained = pet.PatternModel(tiny(), numbers, QUESTION, numbers.labels, recipe, None)
    assert run.patterns.weight[0] == pet.accuracy(
        untrained.ask(numbers.train), numbers.gold(numbers.train)
    )
    assert (
        pet.accuracy(run.student_logits(numbers.unlabelled), run.teacher("unlabelled").argmax(1))
        >= 0.9
    )


def test_frozen_activations_are_shared_between_seeds_and_verbalizers(
    tiny, numbers, empty_cache, monkeypatch
):
    first = pet.PatternModel(tiny(), numbers, QUESTION, WORDS, TuningRecipe(frozen=0.5), 0)
    logits = first.logits(numbers.test)
    monkeypatch.setattr(training, "lower_states", None)
    assert not np.allclose(
        replace(first, seed=1, words=["table", "river"]).logits(numbers.test), logits
    )


@pytest.mark.parametrize("name", METHODS)
def test_no_method_reads_test_or_unlabelled_labels(task_for, name, monkeypatch, tmp_path):
    model, data = task_for(name)
    recipe = TuningRecipe(
        repetitions=1, epochs=1, student_epochs=1, frozen=0.5 * (METHODS[name].recipe == "lean")
    )
    blind = replace(
        data, test=data.test.assign(label="?"), unlabelled=data.unlabelled.assign(label="?")
    )
    results = []
    for i, own in enumerate((data, blind)):
        monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path / str(i)))
        results.append(METHODS[name].result(Asking(model, own, "terms", recipe, 0)))
    assert results[0] == results[1] and len(results[0]["predictions"]) == len(data.test)


def test_only_the_probes_read_and_hash_the_written_text(tiny, monkeypatch):
    monkeypatch.setattr(splits, "pooled", lambda *_, **__: datasets.showcase())
    numbers = splits.build(tasks.load_tasks("noun_number", ["own"])[0], train=12)
    spaced = replace(
        numbers, pool=[replace(s, misc=["_"] * len(s), extras=()) for s in numbers.pool]
    )
    assert spaced.key == numbers.key

    def reading_more(data):
        asking = Asking(tiny(), data, "terms", TuningRecipe(), 0)
        return {name for name, m in METHODS.items() if not m.decoder and m.also_reads(asking)}

    assert not reading_more(spaced)
    changed = reading_more(numbers)
    probes = {"probe", "probe_determiner", "tree_english", "tree_own"}
    assert changed == probes | {"combined", "committee"}

    read, encode = [], classifiers.encode
    for module in (classifiers, vectors):
        monkeypatch.setattr(module, "encode", lambda *args: read.append(args[1]) or encode(*args))
    for name in ("probe", "all_words"):
        METHODS[name].result(Asking(tiny(), numbers, "terms", TuningRecipe(), 0))
    assert [s.text for s in read[0]] == list(numbers.train.sentence.unique())
    assert read[-1][0] == numbers.pool[0].words


def test_scores_and_flags():
    rows = pd.DataFrame(
        {
            "seed": [0] * 4 + [1] * 4,
            "item": [*range(4)] * 2,
            "gold": list("aaab" * 2),
            "predicted": list("aaaa" + "abbb"),
        }
    )
    rows = rows.assign(
        **dict.fromkeys(scores.SETUP, "x"),
        sentence=rows["item"],
        commonest="a",
        seconds=1,
        recipe="",
        right=rows.gold == rows.predicted,
    )
    runs = scores.by_seed(rows)
    assert runs.accuracy.tolist() == [0.75, 0.5] and runs.one_class.tolist() == [True, False]
    assert runs.macro_f1.tolist() == pytest.approx([3 / 7, 0.5])
    assert runs.majority.tolist() == [0.75, 0.75]
