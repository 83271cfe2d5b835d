"""The playground and the rating form: in the kernel, and in JupyterLab."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from dataclasses import replace

import nbformat
import pandas as pd
import pytest
import vl_convert
from playwright.sync_api import expect
from scipy.special import softmax
from support import ROOT, defined_with, definitions

from helpers.library.anomaly import ratings, rewriting
from helpers.library.corpus import datasets
from helpers.library.encoding import loading
from helpers.library.prompting import asking, splits, tasks, training
from helpers.library.prompting.methods import Asking
from helpers.machinery.display import playground, question_form, rating_form

CHAPTER = defined_with(8, "guesses")
ORIGINALS = datasets.showcase()
TWINS = [rewriting.rewrite(s, {1: ("zebra", "zebra")}, english=True) for s in ORIGINALS]
SURVEY = ratings.survey(ORIGINALS, TWINS, 1)
TASKS = [*tasks.load_tasks("sample_noun_number"), *tasks.load_tasks("sample_gender")]
TWICE = "Die Messer liegen neben dem Messer."
expect.set_options(timeout=180_000)


@pytest.fixture(scope="module")
def plain(tiny):
    """How to ask each sample task of a tiny model."""
    recipe = replace(training.LEAN, epochs=1)
    built = {t.name: Asking(tiny(), splits.build(t, train=32), "terms", recipe, 0) for t in TASKS}
    return lambda task: built[task.name]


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


def drawn(chart, **menus):
    """The text of a static chart, with its menus set."""
    spec = chart.to_dict()
    for parameter in spec["params"]:
        choice = menus.get(parameter["bind"]["name"].strip())
        if choice:
            parameter["value"] = parameter["bind"]["labels"].index(choice)
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    return " ".join(re.sub("<[^>]*>", " ", svg).split())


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


@pytest.fixture
def rater(tmp_path, monkeypatch):
    monkeypatch.setattr(rating_form, "PAUSE", 0)
    return rating_form.RatingForm(SURVEY.head(3), tmp_path)


def scale(form):
    return dict(zip(ratings.SCALE, form.card.children[1].children, strict=True))


def stored(folder):
    found = ratings.read_all([folder])
    places = found.pair.map({pair: i + 1 for i, pair in enumerate(SURVEY.pair)})
    return sorted(zip(found.rater, places, found.rating, strict=True))


def test_a_late_click_rates_no_other_pair(rater, tmp_path):
    first = scale(rater)
    first[4].click()
    first[4].click()
    first[1].click()
    assert stored(tmp_path) == [("rater-1", 1, 4)]


def test_only_a_single_digit_of_the_scale_rates(rater, tmp_path):
    for typed in ("x", "44", "9", "4"):
        rater.keypad.value = typed
    assert stored(tmp_path) == [("rater-1", 1, 4)] and not rater.keypad.value


def test_the_only_rater_is_remembered(rater, tmp_path):
    rater.rater.value = "Ana"
    scale(rater)[4].click()
    again = rating_form.RatingForm(SURVEY.head(3), tmp_path)
    assert again.rater.value == "Ana" and "Pair 2 of" in again.card.children[0].value


def test_back_changes_a_rating_even_after_the_last_pair(rater, tmp_path):
    for rating in (5, 4, 3):
        scale(rater)[rating].click()
    assert "All 3 pairs" in rater.card.children[0].value
    rater.back.click()
    rater.back.click()
    assert [n for n, button in scale(rater).items() if button.button_style] == [4]
    scale(rater)[1].click()
    assert stored(tmp_path) == [("rater-1", 1, 5), ("rater-1", 2, 1), ("rater-1", 3, 3)]


def test_a_returning_raters_click_replaces_nothing(rater, tmp_path):
    ratings.save_rating(tmp_path / "Ana.csv", SURVEY, SURVEY.pair[0], 5)
    seen = scale(rater)
    rater.rater.value = "ana "
    seen[1].click()
    assert stored(tmp_path) == [("Ana", 1, 5)] and "already rated" in rater.status.value
    assert ("Ana (1 of 3)", "Ana") in rater.saved.options
    assert str(tmp_path / "Ana.csv") in rater.file.value


@pytest.mark.parametrize(
    "name, cause", [("", "your name"), ("x" * 300, "at most"), ("bad", "line 2")]
)
def test_what_cannot_be_saved_says_so(rater, tmp_path, name, cause):
    (tmp_path / "bad.csv").write_text("pair,rating\np1,good\n")
    rater.rater.value = name
    scale(rater)[3].click()
    assert cause in rater.status.value and "Pair 1 of" in rater.card.children[0].value
    assert [file.read_text() for file in tmp_path.iterdir()] == ["pair,rating\np1,good\n"]


def test_the_page_shows_a_long_pair_whole_and_hides_its_key():
    pair = SURVEY.head(1).assign(first="many words " * 30 + "end.", second="<b>$x$</b>")
    text = drawn(defined_with(3, "trials_chart").trials_chart(pair))
    assert pair["first"][0] in text and "&lt;b&gt;$x$" in text
    assert "real pair" not in text and "attention" not in text


CELLS = [
    definitions(3, "trials_chart")
    + """
from pathlib import Path
survey = pd.read_csv("survey.csv")
live = partial(rating_form.RatingForm, survey, Path("ratings"))
controls.both(live, trials_chart(survey), "Ratings.")
""",
    definitions(8, "guesses")
    + """
import time
import helpers
from helpers.library.prompting import asking, tasks
offered = [*tasks.load_tasks("sample_gender"), *tasks.load_tasks("sample_noun_number")]

def when_let(task):
    print("A progress bar")
    while task is offered[1] and not Path("go").exists():
        time.sleep(0.05)
    return asking.usual_asking(helpers.Model(Path("model").read_text()), task, 32)

answers = pd.read_csv("guesses.csv")
live = partial(question_box, answers, offered, when_let, False)
controls.both(live, guesses_chart(answers), "Questions.")
""",
]


@pytest.fixture(scope="module")
def lab(browser, tiny, guesses, tmp_path_factory):
    """The two forms' cells in JupyterLab, and its folder."""
    home = tmp_path_factory.mktemp("forms")
    SURVEY.to_csv(home / "survey.csv")
    guesses.head(3).to_csv(home / "guesses.csv", index=False)
    (home / "model").write_text(tiny().name)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, home / "forms.ipynb")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port, token = free.getsockname()[1], secrets.token_hex()
    options = [f"--port={port}", "--ip=127.0.0.1", f"--IdentityProvider.token={token}"]
    options += ["--ServerApp.port_retries=0", "--no-browser", "--allow-root"]
    options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    options += [
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    own = {f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA")}
    environment = os.environ | own | {"PYTHONPATH": str(ROOT)}
    environment.pop("COLORLESS_HEADLESS", None)
    command = [sys.executable, "-m", "jupyterlab", *options]
    server = subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL)
    try:
        for _ in range(1200):
            with socket.socket() as probe:
                if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        assert server.poll() is None, "JupyterLab did not start"
        page = browser.new_page(viewport={"width": 1200, "height": 1900})
        page.goto(f"http://127.0.0.1:{port}/lab/tree/forms.ipynb?token={token}")
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"{kernel}?.status == 'idle'", timeout=120_000)
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        failed = page.get_by_text("Traceback")
        expect(page.get_by_role("button", name="Ask", exact=True).or_(failed)).to_be_visible()
        expect(page.get_by_text("Questions.", exact=True).or_(failed).last).to_be_attached()
        expect(page.get_by_text("Questions.", exact=True)).to_be_hidden()  # the saved picture's
        assert not failed.count()
        yield *page.locator(".jp-CodeCell .jp-OutputArea:has(.widget-vbox)").all(), home
        page.close()
    finally:
        server.terminate()
        server.wait()


def press(cell, name):
    return cell.get_by_role("button", name=str(name), exact=True)


def at_pair(cell, number):
    expect(cell.get_by_text(f"Pair {number} of")).to_be_visible()
    expect(cell.get_by_text(SURVEY["first"][number - 1], exact=True)).to_be_visible()


@pytest.mark.slow
def test_in_a_browser_a_rating_belongs_to_the_pair_on_screen(lab):
    cell, _, home = lab
    name = cell.get_by_label("Your name")
    press(cell, 4).dblclick()
    at_pair(cell, 2)
    press(cell, 2).dblclick(delay=100)  # at a person's pace
    at_pair(cell, 3)
    first = [("rater-1", 1, 4), ("rater-1", 2, 2)]

    name.fill("Ana")  # and no Enter
    press(cell, 5).click(delay=100)
    at_pair(cell, 4)
    assert stored(home / "ratings") == [("Ana", 3, 5), *first]
    expect(cell.get_by_text(str(home / "ratings" / "Ana.csv"))).to_be_visible()

    name.fill("Ben")
    name.press("Enter")
    at_pair(cell, 1)
    name.fill("rater-1")  # who has rated the pair on screen
    press(cell, 1).click()
    at_pair(cell, 3)
    assert stored(home / "ratings") == [("Ana", 3, 5), *first]

    press(cell, "Back").click()
    at_pair(cell, 2)
    press(cell, 3).click()
    at_pair(cell, 3)
    cell.get_by_label("Saved raters").select_option(label="Ana (1 of 25)")
    at_pair(cell, 1)
    expect(name).to_have_value("Ana")
    assert stored(home / "ratings") == [("Ana", 3, 5), ("rater-1", 1, 4), ("rater-1", 2, 3)]

    cell.get_by_placeholder("rate with the keys").click()
    cell.page.keyboard.type("22")  # a key that bounces
    at_pair(cell, 2)
    expect(cell.get_by_placeholder("rate with the keys")).to_be_focused()
    cell.page.keyboard.type("1")
    at_pair(cell, 4)
    assert stored(home / "ratings")[:3] == [("Ana", 1, 2), ("Ana", 2, 1), ("Ana", 3, 5)]


@pytest.mark.slow
def test_in_a_browser_the_playground_is_busy_and_then_answers(lab):
    _, cell, home = lab
    expect(cell.get_by_text("German gender of “Hund”")).to_be_visible()
    cell.get_by_label("Feature").first.select_option(label="German noun number")
    press(cell, "Ask").click()
    expect(press(cell, "Ask")).to_be_disabled()
    expect(cell.get_by_text("Reading the items for German noun number")).to_be_visible()
    expect(cell.get_by_text("A progress bar")).to_be_visible()
    (home / "go").touch()
    expect(cell.get_by_text("German noun number of “Hund”")).to_be_visible()
    expect(cell.locator(".widget-vbox .vega-embed canvas")).to_be_visible()
    expect(cell.get_by_text("A progress bar")).to_have_count(0)

    cell.get_by_label("Sentence").fill(TWICE)
    press(cell, "Messer (2)").click()
    expect(cell.get_by_text("Die Messer liegen neben dem [MASK] Messer.")).to_be_visible()
    pattern = cell.get_by_label("Pattern")
    pattern.fill("{sentence} <i>$a$</i> {word}: {mask}")
    pattern.press("Enter")
    expect(cell.get_by_text(f"{TWICE} <i>$a$</i> Messer: [MASK]")).to_be_visible()
