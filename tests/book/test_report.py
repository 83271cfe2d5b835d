"""`colorless report`, on checkpoints that are trained here from the sample."""

import json
import re

import pandas as pd
import pytest
import torch
import transformers
from support import ROOT, colorless

import helpers
from helpers.machinery.running.settings import resolve

pytestmark = pytest.mark.slow
STEPS = [0, 40, 300]
SAMPLE = ("-p", "profile=sample")
HOSTILE = "<b>$x$**{eval}`1`**"


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory, tiny):
    folder, tokenizer = tmp_path_factory.mktemp("training"), tiny("gpt2").tokenizer
    sizes = {"n_embd": 48, "n_layer": 3, "n_head": 4, "n_positions": 128}
    torch.manual_seed(0)
    sizes |= {"vocab_size": len(tokenizer), "bos_token_id": 2, "eos_token_id": 3}
    network = transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes))
    texts = [s.text for s in helpers.load_language("sample").sentences]
    texts += list(helpers.read_pairs("sample").good) * 10
    optimiser = torch.optim.AdamW(network.parameters(), 3e-3)
    for step in range(STEPS[-1] + 1):
        if step in STEPS:
            for part in (network, tokenizer):
                part.save_pretrained(folder / f"checkpoint-{step}")
        batch = [texts[i] for i in torch.randint(len(texts), [16])]
        batch = tokenizer(batch, padding=True, return_tensors="pt")
        labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
        network(batch.input_ids, labels=labels).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    return [folder / f"checkpoint-{step}" for step in STEPS]


@pytest.fixture(scope="module")
def made(checkpoints, tiny, tmp_path_factory):
    home = tmp_path_factory.mktemp("report")
    pairs = helpers.read_pairs("sample")[["good", "bad"]]
    pairs.assign(condition=[HOSTILE, "other"] * (len(pairs) // 2)).to_csv(home / "own.csv")
    done = colorless(
        *("report", *checkpoints, "--against", tiny("t5").name, "--out", home / "out", *SAMPLE),
        *("-p", f"report_pairs=sample,{home / 'own.csv'}"),
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return home / "out", done.stdout


def test_the_numbers_are_the_librarys_and_rise_with_training(made, checkpoints):
    report = pd.read_csv(made[0] / "results" / "report.csv").set_index(["model", "measure"])
    assert set(report.section) == {"pairs", "tree", "nonsense", "use"}
    assert report[["value", "floor"]].notna().all(axis=None)
    assert report.low[report["items"] >= 20].notna().all()
    first, _, last = (helpers.Model(path).label for path in checkpoints)
    assert report.value[last, "overall"] > report.value[first, "overall"] + 0.2
    for label, path in ((first, checkpoints[0]), (last, checkpoints[-1])):
        right = helpers.prefer(path, "sample").right.mean()
        assert report.value[label, "overall"] == pytest.approx(right, abs=1e-6)
    lost = report.value[last, "edges, real"] - report.value[last, "edges, nonsense"]
    assert report.value[last, "edges lost"] == pytest.approx(lost, abs=1e-5) and lost

    gaps = pd.read_csv(made[0] / "results" / "report_differences.csv")
    gaps = gaps.set_index(["model", "minus", "measure"])
    for measure in ("overall", "probe", "edges lost"):
        gap, back = gaps.loc[last, first, measure], gaps.loc[first, last, measure]
        plain = report.value[last, measure] - report.value[first, measure]
        assert gap.value == pytest.approx(plain, abs=1e-5) and gap.low == -back.high < gap.high


def test_checkpoints_are_drawn_over_training_and_the_last_is_summed_up(made):
    sheets = map(pd.read_csv, (made[0] / "figures").glob("*.csv"))
    [curves] = [sheet for sheet in sheets if "step" in sheet]
    assert sorted(set(curves.step)) == STEPS and "pairs right" in set(curves.measure)
    assert re.search(r"checkpoint-300\S* is a decoder", made[1]) and "- Pairs:" in made[1]
    assert {path.suffix for path in (made[0] / "figures").iterdir()} >= {".pdf", ".svg"}


def test_a_section_that_a_model_cannot_do_is_left_out_with_the_reason(made):
    report = pd.read_csv(made[0] / "results" / "report.csv")
    assert set(report[report.kind == "other"].section) == {"tree", "nonsense"}
    assert re.search(r"Left out for .*is not a decoder", (made[0] / "report.html").read_text())


def test_the_page_stands_alone_keeps_text_as_text_and_sorts(made, browser, tmp_path):
    (alone := tmp_path / "report.html").write_bytes((made[0] / "report.html").read_bytes())
    assert str(made[0].parents[1]) not in alone.read_text()
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(alone.as_uri())
    assert [url for url in asked if not url.startswith("data:")] == [alone.as_uri()]
    assert page.locator("a:not([href^='data:'])").count() == page.locator("b").count() == 0
    assert HOSTILE in page.text_content("body")
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth).length") >= 6

    cards = page.locator(".result-table").first
    for direction in (True, False):
        cards.get_by_role("button", name="edges found").click()
        *found, guessing = cards.locator("td:nth-child(4)").all_inner_texts()
        found = [float(text.split()[0]) for text in found]
        assert found == sorted(found, reverse=direction) and len(set(found)) > 2
        assert guessing == "–"


@pytest.mark.parametrize("fault", ["folder", "weights", "pairs"])
def test_bad_input_is_refused_before_anything_is_written(fault, checkpoints, tmp_path):
    for file in checkpoints[0].glob("*.json"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    arguments, cause = {
        "folder": ([tmp_path / "none"], "does not exist"),
        "weights": ([checkpoints[0], "--against", tmp_path], "safetensors"),
        "pairs": ([checkpoints[0], "--pairs", tmp_path / "none.csv"], "none.csv"),
    }[fault]
    done = colorless("report", *arguments, "--out", tmp_path / "out", *SAMPLE)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_published_cards_stand_beside_a_new_model_and_are_not_loaded(
    checkpoints, mirror, tmp_path
):
    arguments = ["--against", "gpt2,mBERT", "-p", "report_items=2", "--out", tmp_path]
    done = colorless("report", checkpoints[-1], *arguments)
    assert done.returncode == 0, done.stderr[-3000:]
    ours, theirs = (pd.read_csv(f / "results" / "report.csv") for f in (tmp_path, ROOT / "data"))
    overall = ours[ours.measure == "overall"].set_index("model")
    theirs = theirs.query("measure == 'overall' and kind != 'reference'").set_index("model")
    assert len(theirs) == len(resolve({"profile": "paper"}).report_models)
    assert overall.value[theirs.index].equals(theirs.value)
    gaps = pd.read_csv(tmp_path / "results" / "report_differences.csv").query(
        "measure == 'overall'"
    )
    assert set(gaps.minus) == set(theirs.index) and set(gaps["items"]) == {2 * 67}
    assert (gaps.high < 0).all() and "Against gpt2" in done.stdout
    assert "Against mBERT" in done.stdout  # by its name in the table
    bars = pd.read_csv(tmp_path / "figures" / "17_report-01.csv").query("model == 'guessing'")
    by_frequency = ours.query("model == 'word frequency'").value
    assert by_frequency.min() < 0.5 < by_frequency.max()
    assert list(bars.value) == pytest.approx(list(by_frequency.clip(lower=0.5)), abs=1e-5)
    record = json.loads((tmp_path / "run.json").read_text())["chapters"]
    assert list(record) == ["17_report"] and "gpt2" not in record["17_report"]["models"]
