import shutil

import pandas as pd
import pytest

import helpers
from helpers import InputError, accuracy, evaluate, load_task
from helpers.library.prompting import splits
from helpers.library.store import memo, paths
from helpers.machinery.folder import RunFolder
from helpers.machinery.running.chapters import CHAPTERS
from helpers.machinery.running.notebook import Run
from helpers.machinery.running.settings import resolve


@pytest.fixture
def task():
    return load_task("sample_noun_number", language="de", train_size=32)


def test_a_task_prints_short_and_is_built_once(task, monkeypatch):
    assert repr(task).startswith("<Task noun_number (de): 32 train, 12 dev, ")
    assert len(repr(task)) < 120 and task.labels == ["plural", "singular"]
    monkeypatch.setattr(splits, "build", lambda *_, **__: pytest.fail("built again"))
    again = load_task("sample_noun_number", language="de", train_size=32, test_items=5)
    assert again.test.equals(task.test.head(5))


def test_an_edited_sheet_is_read_again(tmp_path):
    sheet = shutil.copy(paths.SAMPLE / "german-noun_number.csv", tmp_path / "own.csv")
    assert load_task(sheet, language="de", train_size=16).labels == ["plural", "singular"]
    sheet.write_text(sheet.read_text().replace("plural", "many"))
    assert load_task(sheet, language="de", train_size=16).labels == ["many", "singular"]


def test_sizes_nest_and_share_their_test_items(task):
    small = load_task("sample_noun_number", language="de", train_size=16, up_to=32)
    assert small.train.equals(task.train.head(16)) and small.test.equals(task.test)


def test_rows_are_the_test_items_and_pair_in_any_order(task, tiny):
    guessed, letters = (evaluate(task, name, model=tiny()) for name in ("majority", "suffix"))
    assert letters.gold.tolist() == task.test.label.tolist()
    assert letters.right.tolist() == (letters.predicted == letters.gold).tolist()
    assert accuracy(guessed).value[0] == (task.test.label == task.train.label.mode()[0]).mean()
    expected = helpers.interval(letters.right, minus=guessed.right, clusters=task.test.source)
    assert expected.value > 0
    assert tuple(accuracy(letters, minus=guessed[::-1]).iloc[0, :3]) == pytest.approx(expected)


def test_changed_items_get_their_own_answers_and_spoil_no_other_task(task, tiny):
    before = evaluate(task, "majority", model=tiny()).predicted[0]
    [other] = set(task.labels) - {before}
    task.train.loc[:, "label"] = other
    assert set(evaluate(task, "majority", model=tiny()).predicted) == {other}
    assert load_task("sample_noun_number", language="de", train_size=32).train.label.nunique() == 2


def test_an_untrained_model_has_its_own_measurement(task, tiny):
    with memo.using(memo.Store()) as store:
        for untrained in (False, True):
            evaluate(task, "probe", model=helpers.Model(tiny().name, untrained=untrained))
    assert len(store.used) == 2


@pytest.mark.parametrize(
    "method, more, cause",
    [
        ("mask_befor", {}, "Did you mean 'mask_before'"),
        ("tree_own", {}, "only tasks that are built from a treebank"),
        ("question", {"verbalizer": "term"}, "Did you mean 'terms'"),
        ("question", {"recipe": {"epoch": 1}}, "Did you mean 'epochs'"),
        ("question", {"recipe": {"epochs": 1.5}}, "epochs cannot be 1.5"),
        ("question", {"recipe": {"frozen": 1}}, "frozen cannot be 1"),
        ("decoder_zero_shot", {}, "needs a decoder"),
    ],
)
def test_bad_requests(task, tiny, method, more, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(task, method, model=tiny(), **more)


def test_published_measurements_are_found_under_their_present_names(mirror):
    store = memo.Store(sources=(paths.PUBLISHED / "cells",), compute_missing=False)
    with memo.using(store):
        case = load_task("case", language="de")
        assert accuracy(evaluate(case, "mask_before")).value[0] == 669 / 826
        assert set(evaluate(case, "combined").method) == {"combined"}


def test_stored_tables_open_under_the_present_name(tmp_path):
    folder = RunFolder(tmp_path)
    old = {"method": ["in_place_plus"], "finding": ["in_place_plus over probe"]}
    folder.write("old", pd.DataFrame(old))
    assert folder.read("old").to_numpy().tolist() == [["combined", "combined over probe"]]


def test_a_run_that_may_not_compute_leaves_jobs_out(task, tiny, tmp_path, empty_cache):
    given = {"profile": "sample", "out": tmp_path / "run", "compute_missing": False}
    run = Run(CHAPTERS["08_prompting"], resolve(given | {"methods": "majority,suffix"}))

    def answer(job):
        return evaluate(task, job.method, model=tiny())

    with memo.using(run.store):
        assert run.each(answer, run.jobs()).method.empty
        evaluate(task, "suffix", model=tiny())
        assert set(run.each(answer, run.jobs()).method) == {"suffix"}
