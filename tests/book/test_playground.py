"""The playground, in the kernel and as the page shows it."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from forms import CHAPTER, TASKS, TWICE, drawn, plain_asking
from scipy.special import softmax

from helpers.library.encoding import loading
from helpers.library.prompting import asking, splits
from helpers.machinery.display import playground, question_form


@pytest.fixture(scope="module")
def plain(tiny):
    return plain_asking(tiny)


@pytest.fixture(scope="module")
def guesses(plain):
    return CHAPTER.guesses(TASKS, plain)


@pytest.fixture
def form(guesses, plain):
    return CHAPTER.question_box(guesses, TASKS, plain, quote=False)


def shown_shares(form):
    [picture] = form.picture.outputs
    [rows] = picture["data"]["application/vnd.vegalite.v5+json"]["datasets"].values()
    return {row["label"]: row["probability"] for row in rows}


def test_the_first_form_loads_nothing_and_offers_case_and_gender(monkeypatch):
    for module, name in [(splits, "build"), (loading, "config"), (loading, "commit")]:
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("worked unasked"))
    form = playground.questions()
    assert (form.feature.value, form.word.label, form.trained.value) == (
        "German case",
        "Hund",
        True,
    )
    assert "German gender" in form.feature.options
    for feature in form.feature.options:
        form.feature.value = feature
        assert form.word.label and feature in form.status.value and not form.picture.outputs


@pytest.mark.parametrize("beats_guessing", [True, False])
def test_the_first_form_answers_or_refuses_as_ask_does(tiny, numbers, monkeypatch, beats_guessing):
    def held_out(asker):
        return asking.held_out(asker)._replace(beats_guessing=beats_guessing)

    monkeypatch.setattr(question_form, "held_out", held_out)
    monkeypatch.setattr(playground, "DEFAULT_MODEL", tiny().name)
    monkeypatch.setattr(splits, "build", lambda *_, **__: replace(numbers, train=many))
    many = pd.concat([numbers.train] * 4, ignore_index=True)
    form, told = playground.questions(), []
    form.status.observe(lambda change: told.append((change.new, form.button.disabled)), "value")
    form.button.click()
    assert any("Fine-tuning on 100" in text and locked for text, locked in told)
    assert not form.button.disabled
    if beats_guessing:
        asker = asking.usual_asking(tiny(), form.task).through(form.task.before)
        [logits] = asker.ask(asking._item(form.sentence.value, "Hund", 1, ""))
        assert list(shown_shares(form).values()) == pytest.approx(softmax(logits), abs=0.02)
    else:
        assert "gives no answer" in form.remarks.value and not form.picture.outputs


def test_page_and_form_open_on_the_same_fine_tuned_answer(form, guesses, plain):
    first = guesses.iloc[0]
    assert (first.feature, first.word) == ("German gender", "Hund")
    assert first.pattern.startswith("fine-tuned") and form.trained.value
    opening = guesses.head(3).set_index("label").probability
    assert shown_shares(form) == pytest.approx(opening.to_dict(), abs=0.02)
    assert f"the model says {opening.idxmax()}" in drawn(CHAPTER.guesses_chart(guesses))
    assert form.feature.options == ("German gender", "German noun number", "German case")


def test_the_pages_words_follow_its_menus_and_own_up_to_a_mistake(guesses):
    wrong = guesses.assign(probability=(guesses.label == "plural").astype(float))
    menus = {"feature": "German noun number", "pattern": "not fine-tuned, a question"}
    text = drawn(CHAPTER.guesses_chart(wrong), **menus)
    assert "German noun number of “Hund”: the model says plural, but it is singular." in text
    assert "The number of" in text and "gender" not in text and "commonest label" in text


def test_other_tasks_are_quoted_only_if_that_is_allowed(plain):
    other = [replace(TASKS[0], language="own")]
    assert CHAPTER.guesses(other, plain).empty
    assert set(CHAPTER.guesses(other, plain, quote=True).word) <= set(plain(TASKS[0]).data.dev.word)


@pytest.mark.parametrize("quote", [False, True])
def test_no_item_of_a_sheet_is_on_the_page_or_in_the_form_unless_allowed(plain, quote):
    offered = [*TASKS, replace(TASKS[0], language="own")]
    answers = CHAPTER.guesses(offered, plain, quote=quote)
    form = CHAPTER.question_box(answers, offered, plain, quote)
    form.feature.value = "own noun number"
    items = set(plain(TASKS[0]).data.dev.sentence)
    assert (form.sentence.value in items) == quote
    page = json.dumps(CHAPTER.guesses_chart(answers).to_dict(), ensure_ascii=False)
    assert "Ich gebe dem Hund" in page and not any(item in page for item in items)


def test_pattern_and_caption_change_with_the_feature(form):
    form.trained.value = False
    form.way.value = TASKS[1].patterns[1]
    form.redraw()
    assert "The gender of" in form.caption.value
    form.feature.value = "German noun number"
    assert form.pattern.value == TASKS[0].patterns[1]
    assert not form.picture.outputs and not form.caption.value
    form.redraw()
    assert "The number of" in form.caption.value and "German noun number" in form.verdict.value


def test_each_place_of_a_repeated_word_is_asked_about(form, plain):
    asker = plain(TASKS[1]).through(TASKS[1].before)
    form.sentence.value = TWICE
    assert form.word.value is None and not form.picture.outputs
    for place in (1, 2):
        form.word.label = f"Messer ({place})"
        [logits] = asker.ask(asking._item(TWICE, "Messer", place, ""))
        assert list(shown_shares(form).values()) == pytest.approx(softmax(logits), abs=1e-4)


def test_a_word_is_typed_where_there_are_no_spaces(guesses, plain):
    form = CHAPTER.question_box(guesses, [*TASKS, replace(TASKS[0], language="own")], plain, False)
    form.feature.value = "own noun number"
    form.sentence.value, form.phrase.value = "猫が魚を食べた。", "魚"
    form.redraw()
    assert "猫が[MASK] 魚を" in form.caption.value and "does not look like" in form.remarks.value


@pytest.mark.parametrize(
    "control, text, message, answers",
    [
        ("sentence", " ", "Type a sentence", False),
        ("sentence", "Die Katze schläft.", "Choose the word", False),
        ("sentence", "Hund " * 101, "101 words", False),
        ("pattern", "no blank", "needs exactly one", False),
        ("pattern", "{word} {other} {mask}", "names a verb", False),
        ("sentence", "Der Hund bellt. Die Katze schläft.", "2 sentences", True),
        ("sentence", "I give the Hund a bone to chew on.", "English, not German", False),
    ],
)
def test_doubtful_input_is_explained(form, control, text, message, answers):
    getattr(form, control).value = text
    form.redraw()
    assert message in form.remarks.value and bool(form.picture.outputs) == answers
    assert not form.button.disabled
