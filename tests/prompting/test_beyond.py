"""Other training sets, students with few items, tree probes and decoders."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from support import tree

from helpers import InputError
from helpers.library.corpus import datasets
from helpers.library.prompting import attachments, decoders, scores, splits, students, tasks
from helpers.library.prompting.methods import METHODS, Asking
from helpers.library.prompting.training import LEAN, TuningRecipe
from helpers.machinery.running.questions import Questions
from helpers.machinery.running.settings import resolve

TEMPLATE = (
    "{% for m in messages %}[CLS]{{ m.role }}: {{ m.content }}[SEP]{% endfor %}"
    "{% if add_generation_prompt %}[CLS]assistant: {% endif %}"
)


def questions(**given):
    return Questions(resolve({"profile": "sample", **given}))


def test_training_sets_share_no_item_and_keep_clear_of_the_test(mirror):
    first = splits.build(tasks.load_tasks("case", ["is"])[0])
    sets = [splits.other_training_set(first, n) for n in range(5)]
    train, held_out = pd.concat(own.train for own in sets), pd.concat([first.dev, first.test])
    assert len(train) == 500 and not train.duplicated(["lemma", "feats"]).any()
    assert train.merge(held_out, on="sentence").empty
    assert train.merge(held_out, on=["lemma", "feats"]).empty
    assert all(own.test.equals(first.test) for own in sets)


def test_too_many_training_sets_are_refused(numbers):
    with pytest.raises(InputError, match="Lower training_sets"):
        splits.other_training_set(numbers, 9)


def answers(accuracies, seed=0):
    tables = [
        pd.DataFrame({"item": range(400), "predicted": np.arange(400) < 400 * accuracy}).assign(
            training_set=number, seed=seed
        )
        for number, accuracy in enumerate(accuracies)
    ]
    rows = pd.concat(tables, ignore_index=True)
    return rows.assign(**dict.fromkeys(scores.SETUP, "x"), sentence=rows["item"], gold=True)


def test_an_interval_widens_with_the_spread_between_training_sets():
    steady, varied = (scores.over_training_sets(answers(a)) for a in ([0.7] * 3, [0.5, 0.7, 0.9]))
    assert steady == pytest.approx(scores.average(answers([0.7])), abs=0.01)
    assert varied.value == pytest.approx(0.7, abs=0.01)
    assert varied.value - varied.low == pytest.approx(4.303 * 0.2 / 3**0.5, abs=0.01)
    assert np.isnan(scores.over_training_sets(answers([0.7])).low)


def test_a_difference_takes_as_many_seeds_from_each_side():
    two = pd.concat([answers([0.5]), answers([0.9], seed=1)], ignore_index=True)
    assert scores.average(two, minus=answers([0.5])).value == 0


def test_a_lean_student_takes_a_hundred_steps_unless_its_passes_are_given():
    assert LEAN.with_student_steps(100, 60).student_epochs == 13
    assert LEAN.with_student_steps(100, 400) == LEAN
    for lean, lengthened in (({}, True), ({"student_epochs": 2}, False)):
        own = questions(methods="pet_lean")
        own.settings = own.settings.model_copy(update={"lean": lean})
        assert (own.asking(own.jobs[0]).recipe.student_epochs > 2) == lengthened


def test_more_steps_bring_a_student_closer_to_its_teacher(tiny, numbers):
    recipe = TuningRecipe(repetitions=1, epochs=15, rate=3e-3, dropout=False, keep_patterns=1)
    found = students.by_passes(Asking(tiny(), numbers, "terms", recipe, 0).pet(), [1, 25])
    assert found.copied[0] < found.copied[1] and found.teacher.nunique() == 1


@pytest.mark.parametrize("name", ["committee", "mask_before", "question", "fine_tune", "pet_lean"])
def test_a_method_that_counts_no_dev_labels_reads_none(tiny, numbers, name):
    blind = replace(numbers, dev=numbers.dev.assign(label="?"))
    asking = Asking(tiny(), blind, "terms", replace(LEAN, epochs=1, dev_choice=False), 0)
    assert METHODS[name].dev_labels(asking) == 0 < METHODS["probe"].dev_labels(asking)
    assert len(METHODS[name].result(asking)["predictions"]) == len(numbers.test)


def test_word_order_attaches_a_phrase_to_the_nearest_verb(numbers):
    sentence = tree(
        "Sie/PRON/2/nsubj sagt/VERB/0/root er/PRON/7/nsubj habe/AUX/7/aux im/ADP/6/case"
        " Wald/NOUN/7/obl geschlafen/VERB/2/ccomp"
    )
    task = replace(numbers.task, builder="pp_attachment")
    data = replace(numbers, task=task, labels=["no", "yes"], pool=[sentence])
    items = pd.DataFrame({"source": 0, "position": 5, "other": ["sagt", "geschlafen"]})
    assert attachments.by_position(data, items).argmax(1).tolist() == [0, 1]


def test_a_tree_probe_learns_from_no_test_sentence_and_reads_no_test_tree(tiny, monkeypatch):
    monkeypatch.setattr(splits, "pooled", lambda *_, **__: datasets.showcase())
    data = splits.build(tasks.load_tasks("subject_object", ["own"])[0], train=12)
    own = attachments.own_trees(data)
    assert own and not {s.text for s in own} & {*data.dev.sentence, *data.test.sentence}
    probe = attachments.tree_probe(tiny(), datasets.showcase())
    bare = [replace(s, heads=list(range(len(s))), relations=["dep"] * len(s)) for s in data.pool]
    found = attachments.by_tree(probe, replace(data, pool=bare), data.test)
    assert np.array_equal(found, attachments.by_tree(probe, data, data.test))
    assert (found.argmax(1) == data.gold(data.test)).mean() > 0.7  # it has seen these trees


@pytest.mark.parametrize("chat", [False, True])
def test_a_decoder_scores_each_labels_whole_text(tiny, numbers, chat, empty_cache, monkeypatch):
    monkeypatch.setattr("helpers.library.encoding.products.has_bfloat16", lambda: False)
    model, words = replace(tiny("gpt2")), ["plural", "one thing"]
    vars(model)["tokenizer"] = tokenizer = copy.deepcopy(model.tokenizer)
    if chat:
        tokenizer.chat_template, tokenizer.eos_token = TEMPLATE, "[SEP]"
    data = replace(numbers, task=replace(numbers.task, patterns=["{word}? {mask}"]))
    found, used = decoders.label_scores(model, data, words, data.test.head(3), 16)
    assert 0 < used < 16  # the window has no room for more
    shown = decoders.examples(data, used).itertuples()
    solved = [(f"{item.word}?", words[data.labels.index(item.label)]) for item in shown]
    for item, row in zip(data.test.head(3).itertuples(), found, strict=True):
        text = decoders.conversation(tokenizer, words, solved, f"{item.word}?")
        assert text.endswith("assistant: " if chat else "Answer:")
        answers = decoders._answers(tokenizer, text, words)
        for (ids, count), word, score in zip(answers, words, row, strict=True):
            assert word in tokenizer.decode(ids[-count:])
            logits = model.causal_lm()(torch.tensor([ids])).logits[0, -count - 1 : -1]
            expected = logits.log_softmax(1)[range(count), ids[-count:]].sum()
            assert score == pytest.approx(float(expected), abs=2e-3)


@pytest.mark.parametrize(
    "family, method, cause",
    [("bert", "decoder_few_shot", "needs a decoder"), ("gpt2", "pet_lean", "cannot fill a mask")],
)
def test_the_wrong_kind_of_model_is_refused_before_any_work(tiny, family, method, cause):
    own = questions(prompt_models=tiny(family).name, methods=method)
    with pytest.raises(InputError, match=cause):
        own.check(own.jobs[0])
