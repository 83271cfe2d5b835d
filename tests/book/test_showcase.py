"""The structural chapters on an invented language, with `examples=showcase` and two checkpoints."""

import json
import random
import re
import shutil

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from support import tree

import helpers
from helpers.library.progress import HEADLESS
from helpers.machinery.running import figures
from helpers.machinery.running.chapters import CHAPTERS

pytestmark = pytest.mark.slow
STEMS = "kalastu hyppelu juoksu kukkulu metsikko vuoristo laaksi pilvikko tuulikko sammakku".split()
ANY_WORD = re.compile("|".join(STEMS), re.IGNORECASE)  # of the corpus, and so of any twin of it
PATTERN = (
    "{}inen/ADJ/2/amod {}ja/NOUN/3/nsubj {}ttaa/VERB/0/root {}llinen/ADJ/5/amod {}ssa/NOUN/3/obl"
    " ./PUNCT/3/punct"
)


@pytest.fixture(scope="module")
def executed(tiny, tmp_path_factory):
    """The chapters as one notebook, which keeps its widgets' state, and the run's folder."""
    folder, rng = tmp_path_factory.mktemp("showcase"), random.Random(0)
    for split, size in {"train": 60, "dev": 10, "test": 12}.items():
        sentences = [tree(PATTERN.format(*rng.sample(STEMS, 5))) for _ in range(size)]
        helpers.write_treebank(sentences, folder / "corpus" / f"x-{split}.conllu")
    for name, family in {"a": "distilbert", "b": "albert"}.items():
        shutil.copytree(tiny(family).name, folder / name / "final")
    given = {
        **{"profile": "sample", "examples": "showcase", "treebank": "corpus", "out": "run"},
        **{"model": tiny().name, "chooser": "a/final", "surprisal_model": tiny("gpt2").name},
        **{"other_models": "a/final,b/final", "conditions": "plausible,matched,shuffled"},
        **{"layers": [1], "rank": 4, "ranks": [4], "probe_epochs": 1},
    }
    notebook = nbformat.v4.new_notebook()
    for chapter in (c for c in CHAPTERS.values() if c.study == "structural"):
        own = nbformat.read(chapter.source, 4).cells
        parameters, *cells = (cell.source for cell in own if cell.cell_type == "code")
        sources = ["%reset -f", parameters, f"globals().update({given!r})", *cells]
        notebook.cells += map(nbformat.v4.new_code_cell, sources)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(HEADLESS, raising=False)
        NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    return notebook, folder / "run"


def test_nothing_that_is_published_holds_a_word_of_the_corpus(executed, monkeypatch):
    notebook, run = executed
    still = figures.still  # a PDF and a PNG show what the SVG does
    monkeypatch.setattr(
        figures, "still", lambda s, kind, *_: still(s, kind) if kind == "svg" else b""
    )
    figures.save(notebook, "all", run / "figures")
    texts = {file.name: file.read_text() for file in run.glob("[fr]*/*.[cs][sv][vg]")}
    texts["pages"], texts["widgets"] = json.dumps(notebook.cells), json.dumps(notebook.metadata)
    assert [name for name, text in texts.items() if ANY_WORD.search(text)] == []

    assert ANY_WORD.search((run / "sentences" / "llr.conllu").read_text())
    first, twin = pd.read_csv(run / "results" / "example.csv").text
    assert first != twin and first in [sentence.text for sentence in helpers.showcase()]
    assert first in texts["pages"] and first in texts["widgets"]
    assert any(first in text for name, text in texts.items() if name.endswith(".svg"))


@pytest.mark.parametrize("table", ["conditions", "relations", "regression"])
def test_two_checkpoints_of_one_name_stay_apart(executed, table):
    rows = pd.read_csv(executed[1] / "results" / f"{table}.csv").set_index("model")
    one, other = (
        rows.filter(like=name, axis=0).select_dtypes("number") for name in ("a/final", "b/final")
    )
    assert rows.index.nunique() == 3 and one.shape == other.shape
    assert one.fillna(0).to_numpy().tolist() != other.fillna(0).to_numpy().tolist()
