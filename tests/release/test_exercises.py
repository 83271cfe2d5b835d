"""The commands that the published pages print, as a reader with a fresh install runs them."""

import re
import shlex

import nbformat
import pytest
from support import colorless

from helpers.library.store import paths
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import questions
from helpers.machinery.running.chapters import CHAPTERS
from helpers.machinery.running.cli import _parser
from helpers.machinery.running.settings import parse_assignments, resolve


def shown(notebook, kind="text/markdown"):
    cells = nbformat.read(notebook, 4).cells
    found = (out.get("data", {}).get(kind) for cell in cells for out in cell.get("outputs", []))
    return list(filter(None, found))


def printed(chapter, having=""):
    lines = re.findall(r"```sh\n *colorless (.*)", "".join(shown(CHAPTERS[chapter].source)))
    return [shlex.split(line) for line in lines if having in line]


def test_every_command_is_valid_and_has_a_folder_of_its_own():
    commands = [_parser().parse_args(words) for name in CHAPTERS for words in printed(name)]
    folders = [command.out for command in commands]
    assert len(set(folders)) == len(folders) > 2 * len(CHAPTERS)
    for command in commands:
        settings = resolve(parse_assignments(command.parameter) | {"profile": command.profile})
        assert command.out != settings.out
        own_items = any(task.endswith(".csv") for task in settings.tasks)
        if settings.profile != "sample" and not settings.plan and not own_items:
            assert len(questions.jobs(settings)) <= 30, command  # and not the profile's whole grid


@pytest.mark.slow
def test_a_change_of_scoring_computes_nothing_and_opens_with_what_moved(
    mirror, empty_cache, tmp_path
):
    [words] = printed("05_anomaly", "punctuation=keep")
    done = colorless(*words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [folder] = map(RunFolder, (tmp_path / "runs").iterdir())
    assert set(folder.chapters()["05_anomaly"]["cells"].values()) == {"reused"}
    assert not list(paths.entries().glob("probe-*/*"))

    published = RunFolder(paths.DATA)
    kept = published.read("conventions").set_index("convention").loc["punctuation scored"]
    ours = folder.read("conventions").set_index("convention").loc["as above"]
    assert ours["drop"] == kept["drop"] and ours.uuas == kept.uuas

    opening = shown(folder.notebooks / "05_anomaly.ipynb", "text/html")[0]
    cells = re.sub(r"<[^>]+>", " ", re.search(r"drop all</td>(.*?)</tr>", opening)[1])
    change, before, after = (
        list(map(float, found))
        for found in re.findall(r"(\S+) +\[(\S+), (\S+)\]", cells.replace("−", "-"))
    )
    for own, run in ((before, published), (after, folder)):
        wanted = run.read("findings-05").set_index("finding").loc["drop_all"]
        assert own == pytest.approx(list(wanted), abs=5e-4)
    assert change[0] == pytest.approx(after[0] - before[0], abs=1.1e-3)
    assert change[2] - change[1] < before[2] - before[1]  # unpaired, it would be wider
    assert "Before and after" in (folder.html / "notebooks" / "05_anomaly.html").read_text()


@pytest.mark.slow
def test_slow_work_is_announced_with_a_smaller_command_that_runs(mirror, tmp_path):
    text = shown(CHAPTERS["04_probes"].source)[-1]
    smaller, whole = printed("04_probes", "train_sentences=200")
    assert "quick" in smaller and "paper" in whole
    assert re.search(r"very few trees[^`]*This is slow", text)
    done = colorless(*smaller, "--no-book", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [folder] = map(RunFolder, (tmp_path / "runs").iterdir())
    assert set(folder.read("probes").train_sentences.dropna()) == {200}
