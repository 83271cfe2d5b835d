"""The front page's live model in a browser, against `helpers.parse`."""

import functools
import http.server
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect
from support import ROOT

import helpers
from helpers.library.corpus import datasets, given
from helpers.library.encoding import pieces
from helpers.library.errors import InputError
from helpers.library.probing import parsing, trees
from helpers.machinery.browser import site
from helpers.machinery.running.chapters import FRONT

pytestmark = pytest.mark.slow
PATIENCE = 120_000  # milliseconds
MARKUP = "</textarea><b>$x$</b> <img src=x onerror=alert(1)> sleeps."
AWKWARD = [
    "I can't believe she'd pay $4.50 (10%) for 5km of U.S.-made e-mail... :) it's 3pm!",
    "“Don’t,” said Dr. O'Neil—twice; we cannot/won't, i.e., gonna stop:-).",
    "See https://example.org/a?b=c#d, or write to me@example.org.",
    "cafe\u0301 naïve 北京 😀 x\u200by \u200b a[MASK]b [CLS] constructor __proto__ ½ 30°C.",
    "tabs\tand\u00a0spaces\n  " + "a" * 120,
    "‘Chil\u00addren’ won\u200b\u200eearly\u2060 北\u200b京 می\u200cروم",
    "work!👍🏿(🇫🇷🇩🇪)1️⃣ a👨\u200d🔧's",
    MARKUP,
]


def examples():
    outputs = [o for cell in nbformat.read(FRONT.source, 4).cells for o in cell.get("outputs", [])]
    kind = "application/vnd.colorless.examples+json"
    [found] = [o.data[kind] for o in outputs if kind in o.get("data", {})]
    return found["pairs"]


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """A folder with the front page alone: `bare` as it is built, and `live` with the model."""
    if not shutil.which("npm") and not os.environ.get("CI"):
        pytest.skip("needs npm")
    root = tmp_path_factory.mktemp("front")
    shutil.copytree(ROOT / "book", root / "book")
    shutil.copy(ROOT / "_config.yml", root)
    contents = "format: jb-book\nroot: book/index\nchapters: [file: book/glossary]\n"
    (root / "_toc.yml").write_text(contents)
    command = [Path(sys.executable).with_name("jupyter-book"), "build", root]
    subprocess.run(command, check=True, capture_output=True)
    for name in ("bare", "live"):
        shutil.copytree(root / "_build" / "html", root / name)
    site.add_model(root / "live")
    return root


@pytest.fixture(scope="module")
def address(sites):
    """Like GitHub Pages, it sends no special headers, and has each site below a path."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Handler, directory=sites)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def visit(browser, folder, **options):
    """The page once it knows if it has a model. It lists its `faults` and what it `asked` for."""
    page = browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | options)
    page.set_default_timeout(PATIENCE)
    page.asked, page.faults = [], []
    page.on("request", lambda request: page.asked.append(request.url))
    page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
    page.on("pageerror", lambda error: page.faults.append(error.message))
    page.goto(f"{folder}/book/index.html")
    page.wait_for_selector(".live[data-state]")
    return page


def load(page):
    page.click(".live-load")
    page.wait_for_selector(".live:is([data-state=ready], [data-state=failed])")
    page.wait_for_selector(".live-picture[aria-busy=true]", state="detached")


@pytest.fixture(scope="module")
def running(browser, address):
    page = visit(browser, f"{address}/live")
    page.evaluate(
        """() => {
          const bar = document.querySelector("progress");
          window.shares = [];
          const note = () => bar.hidden || shares.push(bar.position);
          new MutationObserver(note).observe(bar, { attributeFilter: ["value"] });
        }"""
    )
    page.before_click = list(page.asked)
    load(page)
    assert page.get_attribute(".live", "data-state") == "ready", page.inner_text(".live-status")
    yield page
    page.close()
    assert page.faults == []


def drawn(page, side):
    picture = page.locator(".live-picture").nth(side)
    heads = picture.locator(".live-arc").evaluate_all("arcs => arcs.map(a => +a.dataset.head)")
    return {
        "words": picture.locator(".live-word").all_text_contents(),
        "heads": heads,
        "relations": picture.locator(".live-label").all_text_contents(),
    }


def shows(page, pair):
    return all({"text": t["text"], **drawn(page, i)} == t for i, t in enumerate(pair))


def write(page, side, text):
    box = page.locator(".live textarea").nth(side)
    box.fill(text)
    box.press("Enter")
    page.wait_for_selector(".live-picture[aria-busy=true]", state="detached")
    return page.locator(".live-note").nth(side).inner_text()


def test_the_examples_are_what_parse_gives():
    shown = [tree for pair in examples() for tree in pair]
    assert len(shown) == 10
    for tree, read in zip(shown, helpers.parse(tree["text"] for tree in shown), strict=True):
        assert [read.words, read.heads, read.relations] == list(
            map(tree.get, ["words", "heads", "relations"])
        )


def test_the_model_loads_on_a_click_from_the_site_with_progress(running, sites, address):
    assert not [url for url in running.before_click if "/model/" in url and "manifest" not in url]
    assert any("probe.onnx" in url for url in running.asked)
    assert all(url.startswith((f"{address}/live/", "data:")) for url in running.asked)
    assert sum(f.stat().st_size for f in (sites / "live/_static/live").rglob("*")) < 100e6
    shares = running.evaluate("shares")
    assert shares == sorted(shares) and len(set(shares)) > 3 and shares[-1] == 1


def test_the_browser_agrees_with_parse(running):
    texts = [sentence.text for sentence in datasets.showcase()[:40]]
    same = {"heads": [], "relations": []}
    for number, (text, expected) in enumerate(zip(texts, helpers.parse(texts), strict=True)):
        write(running, number % 2, text)
        tree = drawn(running, number % 2)
        assert tree["words"] == expected.words
        for name in same:
            same[name] += np.equal(tree[name], getattr(expected, name)).tolist()
    assert len(same["heads"]) > 250
    assert np.mean(same["heads"]) >= 0.95 and np.mean(same["relations"]) >= 0.95


def split_in_browser(page, texts):
    return page.evaluate(
        """async (texts) => {
          const near = (name) => new URL(name, LiveModel.folder);
          const rules = await (await fetch(near("model/rules.json"))).json();
          const words = (await import(near("words.js"))).wordSplitter(rules.words);
          const pieces = (await import(near("pieces.js"))).pieceSplitter(rules.pieces);
          return texts.map(words).map((own) => [own, [...pieces(own).ids].slice(1, -1)]);
        }""",
        texts,
    )


@pytest.mark.filterwarnings("ignore:.*gave no piece")
@pytest.mark.parametrize("source", ["awkward", "ewt"])
def test_words_and_pieces_are_those_of_python(running, source, request):
    texts = AWKWARD
    if source == "ewt":
        texts = [sentence.text for sentence in request.getfixturevalue("ewt").test]
    words = [sentence.words for sentence in given.as_sentences(texts)]
    aligned = pieces.align(parsing.shipped("labelled").encoder.tokenizer, words)
    expected = [[own, split.ids] for own, split in zip(words, aligned, strict=True)]
    assert split_in_browser(running, texts) == expected


def test_the_decoder_finds_the_best_tree_among_cycles(running):
    rng = np.random.default_rng(0)
    scores = [rng.normal(size=(n, n)) for n in range(1, 25) for _ in range(4)]
    found = running.evaluate(
        """async (all) =>
          all.map((await import(new URL("decode.js", LiveModel.folder))).bestHeads)""",
        [matrix.tolist() for matrix in scores],
    )
    assert found == list(map(trees.best_heads, scores))


@pytest.mark.parametrize(
    "text, note, has_tree",
    [
        ("  ", "empty", False),
        ("very " * 100, "too long: it has 100 words", False),
        ("xqzjxqzjxq " * 60, "word pieces", False),
        ("a" * 5000, "5000 characters", False),
        ('She said "stop." He left.', "several sentences", True),
        ("Ich gebe dem Hund einen Knochen.", "not look like English", True),
        ("Собака спит на полу.", "not look like English", True),
        ("?!", "no words", True),
        ("Dr. Smith left the U.S. in May.", "", True),
        ("Slithy toves gimble mimsily.", "", True),
        ("Go", "", True),
    ],
    ids=lambda value: str(value)[:12],
)
def test_doubtful_text_gets_its_reason(running, text, note, has_tree):
    said = write(running, 1, text)
    assert note in said and bool(said) == bool(note)
    assert bool(drawn(running, 1)["words"]) == has_tree


def test_typed_text_stays_text(running):
    write(running, 0, MARKUP)
    assert drawn(running, 0)["words"] == given.as_sentences([MARKUP])[0].words
    assert running.locator(".live b, .live img, .live mjx-container").count() == 0


def test_the_last_text_wins(running):
    write(running, 0, "")
    box = running.locator(".live textarea").first
    box.fill("The first sentence is a long one " + "that goes on and on " * 10)
    box.press("Enter")
    write(running, 0, "Dogs bark.")
    assert drawn(running, 0)["words"] == ["Dogs", "bark", "."]


@pytest.mark.parametrize("where, reason", [("bare", "built without it"), ("file", "local file")])
def test_without_the_model_the_examples_show_with_a_reason(browser, sites, address, where, reason):
    page = visit(browser, (sites / "live").as_uri() if where == "file" else f"{address}/bare")
    assert reason in page.inner_text(".live-status") and page.is_hidden(".live-load")
    for pair in examples():
        assert shows(page, pair)
        page.click(".live-next")
    page.close()
    assert page.faults == []


def test_a_failed_load_says_why_and_keeps_what_was_typed(browser, sites, address):
    page = visit(browser, f"{address}/live")
    page.locator(".live textarea").first.fill("Dogs bark.")
    assert "Load the model" in page.locator(".live-note").first.inner_text()
    graph = (sites / "live" / site.MANIFEST).with_name("probe.onnx")
    aside = graph.rename(graph.with_name("aside"))
    try:
        load(page)
        assert "404 for probe.onnx" in page.inner_text(".live-status")
        graph.write_bytes(b"cut short")
        load(page)
        assert "probe.onnx has 9 bytes" in page.inner_text(".live-status")
        assert shows(page, examples()[0])
    finally:
        aside.replace(graph)
    load(page)
    assert drawn(page, 0)["words"] == ["Dogs", "bark", "."]
    page.close()


def test_typed_sentences_outlast_an_example_a_reload_and_back(browser, address):
    page = visit(browser, f"{address}/live")
    assert "English" in page.inner_text(".live-status")
    box = page.locator(".live textarea").first
    box.fill("Dogs bark.")
    page.click(".live-next")
    assert shows(page, examples()[1])
    page.click(".live-own")
    expect(box).to_have_value("Dogs bark.")
    page.reload()
    expect(box).to_have_value("Dogs bark.")
    page.get_by_role("link", name="glossary", exact=True).click()
    page.go_back()
    expect(box).to_have_value("Dogs bark.")
    page.close()


def test_a_stalled_download_can_be_cancelled_and_begun_again(browser, address):
    page = visit(browser, f"{address}/live")
    page.route("**/probe.onnx*", lambda _: None)  # which never answers
    page.click(".live-load")
    page.click(".live-cancel")
    assert page.get_attribute(".live", "data-state") == "idle"
    page.unroute_all(behavior="ignoreErrors")
    load(page)
    assert page.get_attribute(".live", "data-state") == "ready"
    page.close()


def test_the_first_screen_has_trees_papers_and_findings(browser, address):
    page = visit(browser, f"{address}/live")
    findings = page.locator(".tag_findings li").all()
    assert len(findings) == 4
    named = [page.get_by_text(name).first for name in ("Chervenak", "Di Marco")]
    for element in [*named, *page.locator(".live svg").all(), *findings]:
        expect(element).to_be_in_viewport(ratio=1)
    page.close()


def test_a_long_tree_fits_a_phone_at_full_size(running):
    running.set_viewport_size({"width": 390, "height": 800})
    write(running, 0, "The keys to the cabinet that my grandmother left me are on the table.")
    running.wait_for_function(  # a new width redraws the trees, so they are measured in one go
        """() => [...document.querySelectorAll(".live svg")].filter((svg) => {
          const box = svg.getBoundingClientRect();
          return box.right <= 390 && box.width == svg.getAttribute("width");
        }).length == 2"""
    )
    expect(running.locator(".live svg")).to_have_count(2)
    assert running.evaluate("document.documentElement.scrollWidth") <= 390
    running.set_viewport_size({"width": 1280, "height": 800})


def test_trees_are_light_on_a_dark_system(browser, address):
    page = visit(browser, f"{address}/bare", color_scheme="dark")
    fills = page.locator(".live svg text").evaluate_all(
        r"texts => texts.map(t => getComputedStyle(t).fill.match(/\d+/g).map(Number))"
    )
    page.close()
    assert np.mean(fills, axis=1).min() > 140


def test_the_build_step_asks_for_a_built_book(tmp_path):
    with pytest.raises(InputError, match="make book"):
        site.add_model(tmp_path)
