"""The HTML book in a browser, from this run of the sample and from the committed outputs."""

import re

import pytest

from helpers.machinery.running import chapters

pytestmark = pytest.mark.slow
PLAIN = ["book/setup", "book/teaching", "book/glossary", "book/bibliography"]
PAGES = ["book/index", *(f"notebooks/{chapter}" for chapter in chapters.CHAPTERS), *PLAIN]
SMALLEST_TEXT = """() => Math.min(99, ...[...document.querySelectorAll(".chart svg text")].map(
    t => parseFloat(getComputedStyle(t).fontSize) * Math.hypot(t.getCTM().a, t.getCTM().b)
))"""
TOO_WIDE = """() => [...document.querySelectorAll(".chart, .result-table > div")]
    .filter(box => box.scrollWidth > box.clientWidth + 12)"""
TOOLTIPS = """() => [...document.querySelectorAll(".chart .role-mark > *")]
    .flatMap(mark => Object.entries(mark.__data__?.tooltip ?? {}).map(entry => entry.join(": ")))"""


@pytest.fixture(params=["sample", "published"])
def visit(request, browser):
    html = request.getfixturevalue(request.param) / "html"
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.route(
        lambda url: not url.startswith("file:"),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))

    def go(name):
        page.goto((html / f"{name}.html").as_uri())
        page.wait_for_function("!document.querySelector('.chart:not([data-drawn])')")
        return page

    yield go
    page.close()
    assert faults == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_draws_offline_and_fits_a_phone(visit, name):
    page = visit(name)
    charts = page.locator(".chart").all()
    assert charts or name in PLAIN
    assert all(
        chart.locator("svg .role-mark > *").count() and chart.get_attribute("aria-label")
        for chart in charts
    )
    page.wait_for_function(
        "[...document.querySelectorAll('.math')].every(m => m.querySelector('svg'))"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".stream, .traceback, .text_plain").count() == 0
    page.locator("article details").evaluate_all("folds => folds.forEach(f => f.open = true)")
    assert page.evaluate(SMALLEST_TEXT) >= 9.99
    page.wait_for_function(
        f"({TOO_WIDE})().every(b => b.nextElementSibling?.matches('.scroll-hint'))"
    )
    raw = r": (null|NaN|undefined|.*\.\d{5,})$|^(model|language|sentence): \d+$|^\w+_\w+:"
    assert not {tip for tip in page.evaluate(TOOLTIPS) if re.search(raw, tip)}
    assert "in a clone" not in page.inner_text("article").lower()


@pytest.mark.parametrize("chapter", [name for name, c in chapters.CHAPTERS.items() if c.study])
def test_every_control_changes_its_picture(visit, chapter, request):
    charts = visit(f"notebooks/{chapter}").locator(".chart-frame:has(.vega-bind)").all()
    one_model = request.node.callspec.params["visit"] == "sample" and chapter == "17_report"
    assert charts or one_model or int(chapter[:2]) in (7, 14)  # which have none
    for chart in charts:
        # Sliders first: another short sentence may have the same tree at both layers.
        sliders = chart.locator("input[type=range]").all()
        others = chart.locator("select:has(option + option), input:not([type=range])").all()
        for control in sliders + others:
            before = chart.locator("svg").inner_html()
            if control.get_attribute("type") == "range":
                control.fill(control.get_attribute("min"))
            elif control.get_attribute("type") == "checkbox":
                control.check()
            else:
                control.select_option(index=1)
            chart.page.wait_for_function(
                "([svg, old]) => svg.innerHTML != old",
                arg=[chart.locator("svg").element_handle(), before],
                timeout=5000,
            )
