"""What a reader does with the published site: choose, go back, tap, save, and get the code."""

import math
import subprocess
import sys
import zipfile

import nbformat
import pandas as pd
import pytest

pytestmark = pytest.mark.slow
DRAWN = "!document.querySelector('.chart:not([data-drawn])')"
WITH_MODELS = ".chart-frame:has(option:text-is('gpt2'))"


@pytest.fixture
def visit(browser, published):
    pages = []

    def go(name, **device):
        pages.append(page := browser.new_page(**device))
        page.goto((published / "html" / f"{name}.html").as_uri())
        page.wait_for_function(DRAWN)
        return page

    yield go
    for page in pages:
        page.close()


def marks(frame):
    return frame.locator(".role-mark > [aria-label]").evaluate_all("m => m.map(e => e.ariaLabel)")


def saved(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def test_a_menu_and_its_chart_agree_after_back_and_after_a_change_of_theme(visit):
    page = visit("notebooks/06_errors")
    frame = page.locator(WITH_MODELS).first
    first = marks(frame)
    frame.locator("select").first.select_option(label="gpt2")
    page.wait_for_function("history.state?.charts")
    chosen = marks(frame)
    assert chosen != first and "In gpt2, " in frame.locator(".role-title").text_content()
    page.get_by_role("link", name="Run it yourself").last.click()
    page.go_back()
    page.wait_for_function(DRAWN)
    assert frame.locator("option:checked").first.inner_text() == "gpt2" and marks(frame) == chosen

    page.emulate_media(color_scheme="dark")
    frame.locator(".role-axis-label text[fill='#e3e6ea']").first.wait_for()
    assert frame.locator("option:checked").first.inner_text() == "gpt2" and marks(frame) == chosen


def test_dark_mode_follows_the_system_into_the_charts(visit):
    page = visit("notebooks/04_probes", color_scheme="dark")
    page.wait_for_function("!document.querySelector('.chart svg > rect[fill=white]')")
    inks = page.locator(".chart svg text").evaluate_all("t => t.map(e => getComputedStyle(e).fill)")
    assert inks and all(sum(map(int, ink[4:-1].split(","))) > 300 for ink in inks)


def test_a_tap_shows_values_and_the_chart_fits_the_phone(visit):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    frame = visit("notebooks/06_errors", **phone).locator(WITH_MODELS).first
    assert frame.locator("svg").bounding_box()["width"] <= 390
    mark = frame.locator(".role-mark.mark-rect > *").first
    mark.tap(force=True)
    assert (
        mark.evaluate("m => m.__data__.datum.relation")
        in frame.locator(".chart-values").inner_text()
    )


def test_a_chart_saves_what_was_chosen(visit):
    page = visit("notebooks/06_errors", color_scheme="dark")
    frame = page.locator(WITH_MODELS).first
    frame.locator("select").first.select_option(label="gpt2")
    svg = saved(page, frame.get_by_text("SVG")).read_text()
    assert "model: gpt2" in svg and 'fill="white"' in svg
    assert saved(page, frame.get_by_text("PNG")).read_bytes().startswith(b"\x89PNG")
    assert {"gpt2", "bert-base-cased"} <= set(
        pd.read_csv(saved(page, frame.get_by_text("CSV"))).model
    )


def test_the_two_blues_differ_in_the_dark(visit):
    frame = visit("notebooks/05_anomaly", color_scheme="dark").locator("#which-twins-hurt-most")
    bars = frame.locator(".chart").first.locator(".role-mark.mark-rect > *")
    plausible, matched, *_ = bars.evaluate_all("b => b.map(e => getComputedStyle(e).fill)")
    assert math.dist(*(map(int, fill[4:-1].split(",")) for fill in (plausible, matched))) > 100


def test_the_first_tree_of_chapter_5_fits_a_phone(visit):
    chart = visit("notebooks/05_anomaly", viewport={"width": 390, "height": 800}).locator(".chart")
    ends = chart.first.locator(".role-mark text").evaluate_all(
        "t => t.map(e => e.getBoundingClientRect().right)"
    )
    box = chart.first.bounding_box()
    assert len(ends) > 20 and max(ends) <= box["x"] + box["width"]


def test_a_terms_first_use_leads_to_its_entry(visit):
    page = visit("notebooks/12_agreement")
    linked = [word.lower().removesuffix("s") for word in page.locator("a.term").all_inner_texts()]
    assert len(linked) == len(set(linked))
    assert {"probe", "edge", "layer", "piece", "twin", "attractor", "lstm"} <= set(linked)
    page.locator("a.term", has_text="attractor").click()
    assert page.inner_text(":target") == "Attractor"


def test_a_german_article_is_not_taken_for_an_acronym(visit):
    page = visit("notebooks/07_tasks")
    assert "bis das Essen" in page.inner_text("article")
    assert "das" not in page.locator("a.term").all_inner_texts()
    assert "DAS" in visit("notebooks/13_interventions").locator("a.term").all_inner_texts()


def test_search_quotes_prose(visit, published, served):
    folder, address = served  # a local file may not fetch the pages that it quotes
    (folder / "html").symlink_to(published / "html")
    page = visit("search")
    page.goto(f"{address}/html/search.html?q=treebank")
    page.wait_for_function("document.querySelectorAll('.search .context').length > 5")
    quoted = page.locator(".search .context").all_inner_texts()
    assert not [text for text in quoted if "= None" in text or "the parameters" in text]


def test_a_chapter_leads_to_its_notebook_and_the_repository(visit, published):
    links = (
        visit("notebooks/05_anomaly")
        .locator(".page-links a")
        .evaluate_all("l => l.map(a => a.href)")
    )
    notebook = published / "html" / "_sources" / "notebooks" / "05_anomaly.ipynb"
    assert links[0] == notebook.as_uri() and nbformat.read(notebook, 4).cells
    assert links[2:4] == [
        "https://github.com/someone/book",
        "https://colab.research.google.com/github/someone/book/blob/main/notebooks/05_anomaly.ipynb",
    ]
    assert "git clone https://github.com/someone/book" in visit("book/setup").inner_text("article")


def test_a_site_without_a_repository_names_none(sample):
    for name in ("book/setup", "notebooks/05_anomaly"):
        text = (sample / "html" / f"{name}.html").read_text()
        assert "Colab" not in text and "REPOSITORY" not in text


def test_the_archive_of_an_installed_package_builds_a_package(sample, tmp_path):
    zipfile.ZipFile(sample / "html" / "colorless.zip").extractall(tmp_path)
    source = tmp_path / "colorless"
    needed = ["Makefile", "requirements.txt", "notebooks/00_start.ipynb", "docs/library.md"]
    assert all((source / name).is_file() for name in needed) and not list(source.rglob("runs"))
    build = [sys.executable, "-m", "build", "--wheel", source]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = source.glob("dist/*.whl")
    assert "helpers/_project/data/chapters.yaml" in zipfile.ZipFile(wheel).namelist()
