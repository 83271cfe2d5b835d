"""Other training sets, students with few items, tree probes and decoders."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from support import tree

from helpers import InputError, evaluate
from helpers.library.corpus import datasets
from helpers.library.prompting import attachments, decoders, prompts, splits, tasks
from helpers.library.prompting.evaluation import prepared
from helpers.library.prompting.items import as_items
from helpers.library.prompting.methods import METHODS, Asking
from helpers.library.prompting.pet import Pet
from helpers.library.prompting.training import LEAN, TuningRecipe
from helpers.library.store import memo
from helpers.machinery.running import checks
from helpers.machinery.running.chapters import CHAPTERS
from helpers.machinery.running.settings import resolve

TURN = "[CLS]{{ m.role }}: {{ m.content }}[SEP]"


def template(turn=TURN, opening=""):
    return opening + "{% for m in messages %}" + turn + "{% endfor %}"


def chatting(model, chat_template):
    model = copy.copy(model)
    model.tokenizer = copy.deepcopy(model.tokenizer)
    model.tokenizer.chat_template, model.tokenizer.eos_token = chat_template, "[PAD]"
    return model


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


def test_a_lean_student_takes_a_hundred_steps_unless_its_passes_are_given(tiny, numbers):
    assert LEAN.with_student_steps(100, 60).student_epochs == 13
    assert LEAN.with_student_steps(100, 400) == LEAN
    for lean, lengthened in (({}, True), ({"student_epochs": 2}, False)):
        asking = prepared(numbers, "pet_lean", model=tiny(), recipe=lean)
        assert (asking.recipe.student_epochs > 2) == lengthened


def test_more_steps_bring_a_student_closer_to_its_teacher(tiny, numbers):
    recipe = TuningRecipe(repetitions=1, epochs=15, rate=3e-3, dropout=False, keep_patterns=1)
    pet = Asking(tiny(), numbers, "terms", recipe, 0).pet()
    copied = []
    for passes in (1, 25):
        own = replace(pet, recipe=replace(recipe, student_epochs=passes), splits=("unlabelled",))
        answers = own.student_logits(numbers.unlabelled).argmax(1)
        copied.append((answers == own.teacher("unlabelled").argmax(1)).mean())
    assert copied[0] < copied[1]


@pytest.mark.parametrize("name", ["committee", "mask_before", "question", "fine_tune", "pet_lean"])
def test_a_method_that_counts_no_dev_labels_reads_none(tiny, numbers, name):
    blind = replace(numbers, dev=numbers.dev.assign(label="?"))
    asking = Asking(tiny(), blind, "terms", replace(LEAN, epochs=1, dev_choice=False), 0)
    assert METHODS[name].dev_labels(asking) == 0 < METHODS["probe"].dev_labels(asking)
    assert len(METHODS[name].result(asking)["predictions"]) == len(numbers.test)


def test_a_marked_question_stars_the_word_and_still_asks_at_the_end():
    item = as_items([("Er gab dem Hund Futter.", "Hund")]).iloc[0]
    filled = prompts.fill(prompts.marked('{sentence} "{word}" is {mask}.'), item)
    assert filled == ('Er gab dem * Hund * Futter. "Hund" is ', ".")
    with pytest.raises(InputError, match="in which to mark"):
        prompts.marked("{word}? {mask}")


def test_patient_training_starts_as_the_question_and_keeps_its_best_round(
    tiny, numbers, monkeypatch
):
    on_dev, seen = [0.5, 0.7, 0.6, 0.7, 0.4, 0.3], []

    def scripted(logits, gold):
        seen.append(logits)
        return 1.0 if len(seen) % 2 else on_dev[len(seen) // 2 - 1]

    monkeypatch.setattr("helpers.library.prompting.pet.accuracy", scripted)
    recipe = TuningRecipe(epochs=2, rate=3e-3, dropout=False)
    asking = Asking(tiny(), replace(numbers, test=numbers.dev), "terms", recipe, 0)
    logits, chosen = METHODS["question_patient"].answer(asking)
    curve = pd.DataFrame(chosen["curve"])
    assert curve.dev.tolist() == on_dev and curve.passes.tolist() == [2, 4, 6, 8, 10, 12]
    assert [np.array_equal(logits, own) for own in seen[1::2]] == [False, True] + [False] * 4
    assert np.allclose(METHODS["question"].answer(asking)[0], seen[1], atol=1e-4)
    assert METHODS["question_patient"].dev_labels(asking) == len(numbers.dev)


@pytest.mark.parametrize("better", ["terms", "context"])
def test_table_15_probes_the_student_that_is_better_on_dev(tiny, task_for, monkeypatch, better):
    model, data = task_for("all_words_pet_lean")
    data = replace(data, task=replace(data.task, context={"singular": "it", "plural": "they"}))
    monkeypatch.setattr(Pet, "student_on_dev", lambda pet: pet.verbalizer == better)
    asking = Asking(model, data, "terms", replace(LEAN, epochs=1, dev_choice=False), 0)
    method = METHODS["all_words_pet_lean"]
    assert method.result(asking)["verbalizer"] == better
    assert method.dev_labels(asking) == len(data.dev) and method.also_reads(asking)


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


@pytest.mark.parametrize(
    "chat, before, end",
    [
        (None, "Q\nAnswer: ", "\n"),
        (template(TURN + "\n") + "[PAD]", "Q[SEP]\n[CLS]assistant: ", "[SEP]"),
        (template("{{ m.content }} [UNK] "), "Q [UNK] ", " [UNK]"),
        (template("{{ m.content }}\n\n"), "Q\n\n", "\n\n"),
        (template("{{ m.content }}[SEP]{{ strftime_now('%Y') }}"), "Q[SEP]2025", "[SEP]"),
        (
            template("<t>{{ '</t>' if enable_thinking is false }}{{ m.content }}[SEP]"),
            "Q[SEP]<t></t>",
            "[SEP]",
        ),
    ],
    ids=["none", "another end", "a spaced end", "no marker", "a date", "thinking"],
)
def test_an_answer_is_an_assistants_turn(tiny, chat, before, end):
    text, found = decoders.conversation(chatting(tiny("gpt2"), chat).tokenizer, ["a"], [], "Q")
    assert text.endswith(before) and found == end


def test_the_chat_template_is_part_of_a_measurements_key(tiny, numbers):
    task = replace(numbers, task=replace(numbers.task, patterns=["{word}? {mask}"]))
    with memo.using(memo.Store()) as store:
        for chat in (template(), template(opening="Hi. "), template()):
            evaluate(task, "decoder_zero_shot", model=chatting(tiny("gpt2"), chat))
    assert len(store.used) == 2


@pytest.mark.parametrize("chat, end", [(None, "\n"), (template(TURN + "\n"), "[SEP]")])
def test_a_decoder_scores_each_labels_whole_text(tiny, numbers, chat, end, empty_cache):
    model, words = chatting(tiny("gpt2"), chat), ["plural", "one thing"]
    tokenizer = model.tokenizer
    data = replace(numbers, task=replace(numbers.task, patterns=["{word}? {mask}"]))
    found, used = decoders.label_scores(model, data, words, data.test.head(3), 16)
    assert 0 < used < 16  # the window has no room for more
    shown = decoders.examples(data, used).itertuples()
    solved = [(f"{item.word}?", words[data.labels.index(item.label)]) for item in shown]
    for item, row in zip(data.test.head(3).itertuples(), found, strict=True):
        text = decoders.conversation(tokenizer, words, solved, f"{item.word}?")
        answers = decoders._answers(tokenizer, text, words)
        for (ids, count), word, score in zip(answers, words, row, strict=True):
            assert tokenizer.decode(ids[-count:]).lstrip() == word + end
            logits = model.causal_lm()(torch.tensor([ids])).logits[0, -count - 1 : -1]
            expected = logits.log_softmax(1)[range(count), ids[-count:]].sum()
            assert score == pytest.approx(float(expected), abs=2e-3)


@pytest.mark.parametrize(
    "family, method, cause",
    [("bert", "decoder_few_shot", "needs a decoder"), ("gpt2", "pet_lean", "cannot fill a mask")],
)
def test_the_wrong_kind_of_model_is_refused_before_any_work(tiny, family, method, cause):
    given = {"profile": "sample", "prompt_models": tiny(family).name, "methods": method}
    with pytest.raises(InputError, match=cause):
        checks.check(resolve(given), [CHAPTERS["08_prompting"]])
