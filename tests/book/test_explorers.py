"""Trees, remarks on typed text and the lab's folder, without a browser or a model."""

import re
from dataclasses import replace

import altair as alt
import ipywidgets as widgets
import nbformat
import papermill
import pytest
import vl_convert
from nbformat.sign import NotebookNotary
from support import defined_with

import helpers
from helpers.library.anomaly import rewriting
from helpers.library.anomaly.association import Counts
from helpers.library.corpus.datasets import showcase
from helpers.library.pictures import arcs, specs, style
from helpers.library.probing import trees
from helpers.library.store import paths
from helpers.machinery.display import controls, explorers, twin_trees, typed
from helpers.machinery.running import lab, outputs

CHEF = showcase()[0]  # The chef baked the tastiest pizza.
TWIN = rewriting.rewrite(CHEF, {1: ("moon", "moon"), 5: ("idea", "idea")}, english=True)


class Reader:
    """In place of a probe: right about originals, and with the given heads for twins."""

    layer = 0

    def __init__(self, heads):
        self.heads = heads

    def read(self, sentences):
        return [trees.distances(self.heads if s.replaced else s.heads) for s in sentences]


ASTRAY = Reader([2, 6, 0, 6, 3, 3, 3])  # loses the subject and the adjective


def texts(chart):
    return re.findall(r">([^<]+)</text>", vl_convert.vegalite_to_svg(chart.to_dict()))


def test_a_tree_shows_its_relations_and_score():
    chart = helpers.draw(CHEF, replace(CHEF, heads=ASTRAY.heads, relations=["dep"] * 7))
    assert {"nsubj", "obj", "dep", "4 of 6 edges found"} <= set(texts(chart))
    assert "baked → chef (subject)" in set(chart.data.edge)
    assert chart.to_dict()["usermeta"] == {"picture": "tree"}


def test_trees_can_be_stacked():
    one = arcs.draw(arcs.tree_rows(CHEF))
    assert texts(alt.vconcat(one, one)).count("nsubj") == 2


@pytest.mark.parametrize("relation, lost", [(None, {"nsubj", "amod"}), ("nsubj", {"nsubj"})])
def test_a_mistake_marks_the_lost_edge(relation, lost):
    rows = explorers.paired_rows(ASTRAY, (CHEF, TWIN), "upos", relation=relation)
    assert set(rows[(rows.kind == arcs.LOST) & (rows.row == 1)].text) == lost
    headings = rows[rows.kind == "heading"].text.tolist()
    assert headings == ["Original: 5 of 5 edges found", "Twin: 3 of 5 edges found"]


def test_a_shuffled_twin_with_the_same_tree_loses_nothing():
    shuffled = rewriting.reorder(CHEF, [3, 0, 5, 1, 6, 2, 4])
    for rows in (
        explorers.paired_rows(ASTRAY, (CHEF, shuffled), "upos"),
        twin_trees.compared(CHEF, shuffled),
    ):
        assert not {arcs.LOST, arcs.GAINED, arcs.WRONG} & set(rows.kind)


@pytest.mark.parametrize("layer, score", [(0, 3), (1, 5), (2, 5)])
def test_the_books_explorer_shows_one_layer_and_stores_a_row_once(monkeypatch, layer, score):
    shown = []
    monkeypatch.setattr(controls, "both", lambda live, static, *_: shown.append(static))
    by_layer = {0: ASTRAY, 1: Reader(CHEF.heads), 2: Reader(CHEF.heads)}
    defined_with(5, "twin_explorer").twin_explorer(
        by_layer, None, lambda *_, **__: [TWIN], [CHEF], ["llr"], "", "upos", ""
    )
    [chart] = shown
    chart.params[-1].value = layer
    drawn = texts(chart)
    assert [text for text in drawn if "Twin" in text] == [f"Twin: {score} of 5 edges found"]
    assert drawn.count("nsubj") == 2
    spec = style.bundle(chart.to_dict())[style.VEGA_LITE]
    assert specs.menus(spec)["twin"] == ["nonsense"]
    assert specs.data(spec).text.tolist().count("moon") == 1


@pytest.mark.parametrize(
    "text, remark",
    [
        ("Dr. Smith paid $3.50 to J. Doe in the U.S. last year.", ""),
        ('"Stop!" she said.', ""),
        ("Colorless green ideas sleep furiously.", ""),
        ("The blorfs gleeped a wug.", ""),
        ("Dogs die in war.", ""),
        ("We flew to Los Angeles.", ""),
        ("the cat sat. the dog ran.", "2 sentences"),
        ('Who came? "I did." We left!', "3 sentences"),
        ("So did I. Then we left.", "2 sentences"),
    ],
)
def test_remarks_on_a_text(text, remark):
    for examples in ((), showcase()):
        found = list(typed.remarks(text, examples))
        assert len(found) == bool(remark) and remark in "".join(found)


@pytest.mark.parametrize(
    "text, count",
    [
        ("Am 3. Mai kam Dr. Müller mit z. B. zwei Hunden.", 1),
        ("„Wo ist der Hund?“, fragte sie.", 1),
        ("El Sr. García compró 2.500 libros.", 1),
        ("Hann kom 17. júní.", 1),
        ("Wait... what is example.org?", 1),
        ("Der Hund bellt. Die Katze schläft! Warum?", 3),
        ("Sie trinkt Tee. Er nicht.", 2),
        ("¿Dónde está? No lo sé.", 2),
        ("猫が来た。犬も来た。", 2),
    ],
)
def test_sentences_are_counted_in_any_language(text, count):
    assert typed.count_sentences(text) == count


@pytest.mark.parametrize(
    "text, name", [("Der Hund bellt.", "German"), ("猫が好きです。", "Japanese")]
)
def test_an_explorer_for_english_refuses_another_language(text, name):
    for examples in ((), showcase()):
        with pytest.raises(helpers.InputError, match=f"{name}, not English.*its treebank"):
            list(typed.remarks(text, examples))


def test_the_language_expected_is_the_examples():
    assert not list(typed.remarks("Der Hund bellt.", showcase("de")))
    [remark] = typed.remarks("The dog barks at the moon.", showcase("de"))
    assert "the treebank's language" in remark


@pytest.mark.parametrize("text, cause", [(" ?", "Type a sentence"), ("so " * 3000, "3,000 words")])
def test_a_text_that_cannot_be_drawn(text, cause):
    with pytest.raises(helpers.InputError, match=cause):
        list(typed.remarks(text))


@pytest.mark.parametrize(
    "second, cause",
    [
        ("wug", "“wug” is unknown"),
        ("don’t", "as “do” and “n't”"),
        ("wug’s", "“wug’s” is unknown"),
        ("hot tea", "one word"),
        ("Strong", "same word"),
    ],
)
def test_the_calculator_scores_only_two_known_words(second, cause):
    counts = Counts([["strong", "tea"], ["hot", "tea"], ["do", "n't"]])
    with pytest.raises(helpers.InputError, match=cause):
        list(defined_with(2, "two_words").two_words(counts, "strong", second))


def test_a_panel_is_busy_while_it_works_and_drops_a_stale_picture():
    statuses = []

    def draw(text):
        yield controls.Busy("Thinking")
        typed.check_length(text)
        yield arcs.draw(arcs.tree_rows(CHEF))

    box = widgets.Text("Fine.")
    panel = controls.Panel(draw, text=box).redraw()
    assert len(panel.picture.outputs) == 1
    panel.status.observe(lambda change: statuses.append(change.new), "value")
    box.value = ""
    assert "Thinking…" in statuses[-2] and not statuses[-1]
    assert "Type a sentence" in panel.remarks.value and not panel.picture.outputs


def test_the_first_notebook_has_parameters_no_outputs_and_no_dead_link():
    path = paths.NOTEBOOKS / lab.START
    assert set(papermill.inspect_notebook(str(path))) == {"sentence", "seed"}
    cells = nbformat.read(path, 4).cells
    assert not any(cell.get("outputs") for cell in cells)
    links = re.findall(r"\((\w+\.ipynb)\)", cells[-1].source)
    assert links and all((paths.NOTEBOOKS / name).exists() for name in links)


@pytest.mark.parametrize("folder", ["checkout", "copies"])
def test_the_lab_trusts_only_unedited_notebooks(tmp_path, monkeypatch, folder):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path / "checkout")
    for name in {"checkout", folder}:
        (tmp_path / name).mkdir()
    for name in ("kept", "edited"):
        notebook = outputs.tidy(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(name)]))
        nbformat.write(notebook, paths.NOTEBOOKS / f"{name}.ipynb")
    notebook.cells[0].source = "mine"
    nbformat.write(notebook, tmp_path / folder / "edited.ipynb")
    lab.open_lab(tmp_path / folder, launch=False)
    kept, edited = (nbformat.read(tmp_path / folder / f"{n}.ipynb", 4) for n in ("kept", "edited"))
    assert NotebookNotary().check_signature(kept) and not NotebookNotary().check_signature(edited)
    assert edited.cells[0].source == "mine"


def test_an_interrupted_panel_says_so_and_works_again():
    def draw(text):
        if text == "slow":
            raise KeyboardInterrupt
        yield arcs.draw(arcs.tree_rows(CHEF))

    box = widgets.Text("slow")
    panel = controls.Panel(draw, text=box).redraw()
    assert "Stopped" in panel.remarks.value and not panel.status.value
    box.value = "quick"
    assert len(panel.picture.outputs) == 1 and not panel.remarks.value
