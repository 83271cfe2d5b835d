"""The playground and the rating form in JupyterLab."""

import sys

import nbformat
import pytest
from forms import CHAPTER, SURVEY, TASKS, TWICE, plain_asking, stored
from lab_server import serving
from playwright.sync_api import expect
from support import definitions

expect.set_options(timeout=180_000)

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
def lab(browser, tiny, tmp_path_factory):
    """The two forms' cells in JupyterLab, and its folder."""
    home = tmp_path_factory.mktemp("forms")
    SURVEY.to_csv(home / "survey.csv")
    guesses = CHAPTER.guesses(TASKS, plain_asking(tiny))
    guesses.head(3).to_csv(home / "guesses.csv", index=False)
    (home / "model").write_text(tiny().name)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, home / "forms.ipynb")
    with serving([sys.executable, "-m", "jupyterlab"], home, "lab/tree/forms.ipynb") as address:
        page = browser.new_page(viewport={"width": 1200, "height": 1900})
        page.goto(address)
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
