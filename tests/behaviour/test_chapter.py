"""Chapter 12 on a user's own pairs, a treebank with three attractors, and two checkpoints."""

import shutil
import warnings
from types import SimpleNamespace

import nbformat
import pandas as pd
import pytest

import helpers
from helpers.library.store import memo
from helpers.machinery.display import page
from helpers.machinery.running.chapters import CHAPTERS


@pytest.fixture(scope="module")
def chapter(tiny, tmp_path_factory):
    home = tmp_path_factory.mktemp("chapter")
    for name, family in (("a", "bert"), ("b", "gpt2")):
        shutil.copytree(tiny(family).name, home / name / "final")
    sentences = helpers.load_language("sample").sentences
    lured = list(helpers.agreement_pairs(sentences).query("attractors > 0").sentence.unique())
    kept = [s for number, s in enumerate(sentences) if number not in lured[6:]]
    helpers.write_treebank(kept, home / "few.conllu")
    rows = [(f"The {n} dogs are here.", f"The {n} dogs is here.", "many") for n in range(144)]
    rows += [(f"The {n} 犬 are here.", f"The {n} 猫 are here.", "unknown") for n in range(3)]
    pairs = pd.DataFrame(rows, columns=["good", "bad", "condition"]).assign(source="my thesis")
    pairs.to_csv(home / "mine.csv", index=False)

    cells = nbformat.read(CHAPTERS["12_agreement"].source, 4).cells
    parameters, *code = (cell.source for cell in cells if cell.cell_type == "code")
    shown, names = [], {}
    exec(parameters, names)
    names |= {"profile": "sample", "out": "run", "pair_items": 60, "minimal_pairs": "mine.csv"}
    names |= {"agreement_treebanks": "few.conllu", "english_models": "a/final,b/final"}
    with pytest.MonkeyPatch.context() as patch, memo.using(memo.Store()), warnings.catch_warnings():
        patch.chdir(home)
        patch.setattr(page, "display", lambda *parts: shown.extend(parts))
        for source in code:
            exec(source, names)
    return SimpleNamespace(
        names=names,
        table=pd.read_csv(home / "run/results/minimal_pairs.csv").query("dataset == 'mine.csv'"),
        text=" ".join(part.data for part in shown if isinstance(part.data, str)),
        charts=[part.data for part in shown if isinstance(part.data, pd.DataFrame)],
    )


def test_own_pairs_are_never_cut_and_checkpoints_stay_apart(chapter):
    many = chapter.table.query("condition == 'many'")
    assert dict(zip(many.model, many["items"], strict=True)) == {"a/final": 144, "b/final": 144}
    assert (many.low < many.high).all()
    assert {"English, a/final", "English, b/final"} <= set(chapter.charts[0].who)


def test_ties_are_counted_apart(chapter):
    unknown = chapter.table.query("condition == 'unknown'").set_index("model")
    assert unknown["items"].to_dict() == {"a/final": 0, "b/final": 3}
    assert pd.isna(unknown.accuracy["a/final"]) and "Ties: 3." in chapter.text


def test_a_few_attractors_give_no_conclusion(chapter):
    lured = chapter.names["verbs"].query("attractors > 0 and version == 'real'")
    assert lured.source.nunique() < 10 and len(lured) >= 10 and 0 < lured.right.mean() < 1
    assert "(too few sentences for an interval) with an attractor" in chapter.text
    assert "The difference is clear" not in chapter.text
    known = chapter.charts[0].groupby("group").low.count()
    assert known["adjacent"] == 3 and known["with an attractor"] == 0
    assert not [c for c in ("nan%", "nan points") if c in chapter.text]
