import re

import nbformat
import pandas as pd
import pytest
from myst_parser.mdit_to_docutils.base import default_slugify

from helpers import InputError
from helpers.library import verdicts
from helpers.library.pictures.names import LISTED
from helpers.library.store.paths import PUBLISHED
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import findings, outputs
from helpers.machinery.running.chapters import CHAPTERS

KINDS, VERDICTS = LISTED["kinds_of_verdict"], LISTED["verdicts"]
SECTIONS = [(name, heading) for name, chapter in CHAPTERS.items() for heading in chapter.findings]


@pytest.mark.parametrize("chapter, heading", SECTIONS)
def test_every_link_to_evidence_has_its_heading(chapter, heading):
    assert findings.headings(CHAPTERS[chapter].source).count(heading) == 1
    assert findings.anchor(heading) == default_slugify(heading)


@pytest.mark.parametrize(
    "finding, chapter, heading",
    [
        ("drop_parser", "05_anomaly", "The paper's experiment"),
        ("pet_lean context", "09_comparison", "Does the prompt's meaning do any work?"),
        ("xlm-roberta-large pet_lean de case context", "08_prompting", "Setup by setup"),
        ("pet_lean de case 500", "08_prompting", "Do more labels help?"),
        ("probe over asking in gpt2", "14_beyond", "Does a decoder say what it knows?"),
    ],
)
def test_a_finding_leads_to_its_section(finding, chapter, heading):
    assert findings.section(finding) == (CHAPTERS[chapter], heading)


def test_a_finding_without_a_section_is_an_error():
    with pytest.raises(InputError, match="'replace' is not declared"):
        findings.section("replace")


def test_a_link_names_a_section_only_if_the_runs_page_has_it(tmp_path):
    source = CHAPTERS["09_comparison"].source
    notebook = nbformat.read(source, 4)
    (tmp_path / "notebooks").mkdir()

    def link():
        return findings.Findings(RunFolder(tmp_path)).link("case de", "here")

    assert link() == "[here](09_comparison.ipynb)"
    nbformat.write(outputs.not_run(notebook, source.stem), tmp_path / "notebooks" / source.name)
    assert link() == "[here](09_comparison.ipynb)"
    nbformat.write(notebook, tmp_path / "notebooks" / source.name)
    assert link() == "[here](09_comparison.ipynb#is-case-out-of-reach)"


def test_every_verdict_of_the_rules_has_a_look():
    with open(verdicts.__file__, encoding="utf-8") as file:
        returns = "".join(line for line in file if line.lstrip().startswith("return"))
    given = set(re.findall(r'"([^"]+)"', returns))
    assert {"replicates", "refuted"} <= given <= set(VERDICTS)


def test_kinds_of_verdict_differ_in_more_than_colour():
    signs = pd.DataFrame(VERDICTS.values(), columns=["kind", "sign"])
    assert signs.groupby("sign").kind.nunique().max() == 1
    assert len({shape for *_, shape in KINDS.values()}) == len(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_white_letters_can_be_read_on_a_badge(kind):
    channels = [value / 255 for value in bytes.fromhex(KINDS[kind][0][1:])]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    luminance = 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
    assert 1.05 / (luminance + 0.05) >= 4.5  # WCAG's level AA


def test_the_edition_has_every_cell_of_the_prompting_papers_tables():
    coverage = pd.read_csv(PUBLISHED / "coverage.csv").set_index(["table", "model"])
    assert coverage["not run"].sum() == 0
    assert coverage.loc[4:7].sum().sum() == 64 and list(coverage.loc[15].sum(axis=1)) == [14, 14]


def test_a_published_student_with_one_answer_has_its_teacher_scored():
    runs = pd.read_csv(PUBLISHED / "prompting.csv")
    runs = runs.set_index(["model", "language", "task", "labels", "verbalizer", "seed"])
    stuck = runs.query("method == 'pet_lean' and one_class").index
    assert len(stuck) and stuck.isin(runs.query("method == 'pet_lean_ensemble'").index).all()


def test_a_low_score_by_our_own_recipe_upholds_no_claim():
    verdict = pd.read_csv(PUBLISHED / "claims.csv").set_index("claim").verdict
    assert verdict["German case stays low with 500 labels for XLM-R"] == "consistent, not isolated"
