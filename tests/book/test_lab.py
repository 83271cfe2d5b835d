"""The first notebook and the live explorers, in the JupyterLab that `colorless lab` opens."""

import subprocess
import sys

import nbformat
import pytest
from lab_server import environment, serving
from playwright.sync_api import expect
from support import definitions

pytestmark = pytest.mark.slow
expect.set_options(timeout=180_000)

# These run in the first notebook's kernel, which has the model loaded.
EXPLORERS = [
    definitions(5, "twin_explorer")
    + """
from functools import partial
import helpers
from helpers.library.anomaly import twins
from helpers.library.anomaly.conditions import Substituter
from helpers.library.corpus.datasets import showcase
from helpers.library.store.paths import PROBES
bank, shown = twins.word_bank(helpers.load_treebank("sample")), showcase()[:6]
make, spacy = partial(helpers.twins, bank=bank), "en_core_web_sm"
load = lambda name: helpers.load_probe(PROBES / f"bert-base-cased-{name}.safetensors")
by_layer = {n: load(f"distance-0{n}") for n in (0, 7)}
kinds = ["llr", "jabberwocky"]
twin_explorer(by_layer, load("depth-07"), make, shown, kinds, spacy, "upos", "twins")
""",
    definitions(2, "llr_explorer") + 'llr_explorer(Substituter(bank), shown, spacy, 0, "llr")',
    definitions(6, "error_explorer")
    + """
lost = mistakes(by_layer[7], shown, make(shown, condition="jabberwocky"), "upos")
error_explorer(by_layer[7], lost, "upos", "errors")
""",
    'controls.notice("Moved some results.")',
    "import time\nprint('asleep')\ntime.sleep(600)",
]
TOUR, TWINS, CALCULATOR, ERRORS, NOTICE, SLOW = 1, 3, 4, 5, 6, 7  # among the code cells
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
PICTURE = "[...cell.querySelectorAll('.colorless-live canvas')].map(c => c.toDataURL()).join()"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    command = [sys.executable, "-m", "helpers", "lab", "mine"]
    subprocess.run([*command, "--no-launch"], cwd=home, env=environment(home), check=True)
    notebook = nbformat.read(path := home / "mine" / "00_start.ipynb", 4)
    notebook.cells += map(nbformat.v4.new_code_cell, EXPLORERS)
    nbformat.write(notebook, path)
    with serving(command, home) as served:
        yield served


def opened(browser, address):
    page = browser.new_page(viewport={"width": 1200, "height": 5200})
    page.goto(address)
    idle = f"{NOTEBOOK}?.sessionContext?.session?.kernel?.status == 'idle'"
    page.wait_for_function(idle, timeout=120_000)
    return page


def run_cell(page, number):
    page.locator(".jp-CodeCell").nth(number).locator(".jp-InputPrompt").click()
    page.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => {})")


@pytest.fixture(scope="module")
def lab(browser, address):
    """The page after the one cell of the first notebook was run, and then the added ones."""
    page = opened(browser, address)
    page.evaluate("""() => {
        window.said = new Set();
        const listen = () => document.querySelectorAll('.colorless-live [role=status]')
            .forEach(line => said.add(line.textContent.trim()));
        new MutationObserver(listen).observe(document.body, {childList: true, subtree: true});
    }""")
    for number in (TOUR, TWINS, CALCULATOR, ERRORS):
        run_cell(page, number)
    assert not page.get_by_text("Traceback").count(), page.inner_text(".jp-Notebook")
    yield page
    page.close()


def cell_of(page, number):
    return page.locator(".jp-CodeCell").nth(number)


def changes(cell, act):
    expect(cell.locator(".colorless-live canvas").first).to_be_visible()
    before = cell.evaluate(f"cell => {PICTURE}")
    act()
    cell.page.wait_for_function(
        f"([cell, old]) => ![old, ''].includes({PICTURE})",
        arg=[cell.element_handle(), before],
        timeout=60_000,
    )


def box(cell, name):
    return cell.get_by_role("textbox", name=name)


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def test_the_lab_opens_on_a_notebook_that_needs_one_cell(lab):
    assert lab.evaluate(f"{NOTEBOOK}.context.path") == "00_start.ipynb"
    tour = cell_of(lab, TOUR)
    changes(tour, tour.get_by_role("button", name="Another twin").click)
    changes(tour, lambda: enter(box(tour, "Sentence").first, "Old dogs chase the moon."))
    assert any(line.startswith("Loading spaCy") for line in lab.evaluate("[...said]"))


def test_the_slider_loads_on_demand(lab):
    tour = cell_of(lab, TOUR)
    changes(tour, tour.get_by_role("button", name="Load the slider").click)
    changes(tour, lambda: tour.get_by_role("slider").press("End"))
    enter(box(tour, "Sentence").last, "The key fell. The door opened.")
    expect(tour.get_by_text("is the same in the singular and the plural")).to_be_visible()
    expect(tour.get_by_text("looks like 2 sentences")).to_be_visible()


def test_explorers_follow_their_controls(lab):
    twins, calculator, errors = (cell_of(lab, number) for number in (TWINS, CALCULATOR, ERRORS))
    changes(twins, lambda: enter(box(twins, "Sentence"), "Purple ideas chase the moon."))
    changes(twins, lambda: twins.get_by_role("combobox").select_option("invented words"))
    changes(twins, lambda: twins.get_by_role("slider").press("Home"))
    changes(calculator, lambda: enter(box(calculator, "First word"), "the"))
    changes(errors, lambda: errors.get_by_role("combobox").select_option(index=1))
    assert "Reading layer 0…" in lab.evaluate("[...said]")
    expect(twins.locator("canvas:visible")).to_have_count(1)
    expect(twins.get_by_text("the saved picture")).to_be_hidden()


@pytest.mark.parametrize("number", [TOUR, TWINS, CALCULATOR])
def test_an_explorer_says_what_is_wrong_with_a_text(lab, number):
    cell = cell_of(lab, number)
    for text, remark in {
        "Ich gebe dem Hund einen Knochen.": "looks like German, not English",
        "It is.": "Nothing in this sentence can be replaced",
        " ": "Type a sentence",
    }.items():
        enter(box(cell, "Sentence").first, text)
        expect(cell.locator("[role=alert], [role=note]", has_text=remark)).to_be_visible()


def test_an_unknown_word_gets_no_score_and_stays_text(lab):
    cell = cell_of(lab, CALCULATOR)
    enter(box(cell, "Sentence"), "The chef baked a cake.")
    enter(box(cell, "Second word"), "<b>wug</b>")
    expect(cell.get_by_role("alert").first).to_contain_text("“<b>wug</b>” is unknown")
    expect(cell.locator("canvas:visible")).to_have_count(1)


def test_a_notice_and_an_interrupt_are_no_errors(lab):
    run_cell(lab, NOTICE)
    expect(cell_of(lab, NOTICE).get_by_role("note")).to_have_text("Moved some results.")
    cell_of(lab, SLOW).locator(".jp-InputPrompt").click()
    lab.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
    expect(cell_of(lab, SLOW).locator(".jp-OutputArea")).to_contain_text("asleep")
    lab.evaluate("void jupyterapp.commands.execute('notebook:interrupt-kernel')")
    expect(cell_of(lab, SLOW).get_by_role("note")).to_contain_text("Stopped.")
    assert not lab.locator("[data-mime-type$=stderr]").count()


def test_a_link_leads_to_the_glossary(browser, address):
    page = opened(browser, address.replace("/?", "/lab/workspaces/other/tree/01_datasets.ipynb?"))
    page.locator(".jp-Notebook").get_by_role("link", name="glossary").first.click()
    expect(page.locator(".jp-MarkdownViewer").get_by_text("Kinds of twin")).to_be_visible()
    page.close()


def test_a_reopened_notebook_shows_its_charts_and_no_error(lab, browser, address):
    """This ends the kernel, so it comes last."""
    lab.evaluate(f"{NOTEBOOK}.context.save()")
    lab.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
    page = opened(browser, address)
    expect(page.get_by_text("model not found")).to_have_count(6)  # so the notebook is trusted
    expect(page.get_by_text("model not found").filter(visible=True)).to_have_count(0)
    expect(cell_of(page, NOTICE).locator(".jp-OutputArea")).not_to_contain_text("Moved")
    for number in (TOUR, TWINS, CALCULATOR, ERRORS):
        expect(cell_of(page, number).locator("canvas:visible")).to_have_count(1)
        expect(cell_of(page, number).get_by_text("the saved picture")).to_be_visible()
    page.close()
