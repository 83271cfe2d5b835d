import pandas as pd
import pytest
from support import INPUTS, defined_with

from helpers import InputError
from helpers.library.anomaly import ratings, rewriting
from helpers.library.corpus import datasets, sheets
from helpers.library.store import paths

ORIGINALS = datasets.showcase()
TWINS = [rewriting.rewrite(s, {1: ("zebra", "zebra")}, english=True) for s in ORIGINALS]
FORM = ratings.survey(ORIGINALS, TWINS, 2)


def test_blocks_have_twenty_pairs_and_five_trials():
    assert FORM.groupby(["block", "attention"]).size().tolist() == [20, 5, 20, 5]


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_a_survey_is_blind_and_a_begun_one_is_never_replaced(tmp_path, name):
    path = ratings.export(FORM, tmp_path / name)
    sheet = sheets.read_sheet(path, ["pair", "rating"], optional=["attention", "twin"])
    assert list(sheet.columns) == ["pair", "rating"] and len(sheet) == 50
    ratings.save_rating(path, FORM, FORM.pair[0], 4)
    assert ratings.read_ratings(ratings.export(FORM, path)).to_numpy().tolist() == [
        ["a", FORM.pair[0], 4]
    ]


def test_agreement_worked_out_by_hand():
    rows = [
        (rater, i, rating, i == 4, i)
        for rater, own in (("a", [5, 5, 1, 1, 1]), ("b", [5, 4, 1, 5, 5]))
        for i, rating in enumerate(own)
    ]
    rated = pd.DataFrame(rows, columns=["rater", "pair", "rating", "attention", "twin"])
    chapter = defined_with(3, "rater_agreement")
    [kappa] = chapter.rater_agreement(rated, 4).itertuples()
    assert (kappa.plain, kappa.weighted, kappa.at_threshold) == pytest.approx(
        (0.2, 1 - 4.25 / 7.25, 0.5)
    )
    assert chapter.attention_checks(rated, 4).caught.tolist() == [1, 0]
    assert ratings.accepted(rated, 4) == [0, 1]


def test_files_as_people_save_them(tmp_path):
    (tmp_path / "ana.csv").write_bytes(
        "Umfrage\r\nPAIR;Rating \r\np1;4,0\r\n;\r\np2;\r\n".encode("utf-16")
    )
    assert ratings.read_all([tmp_path]).to_numpy().tolist() == [["ana", "p1", 4]]


@pytest.mark.parametrize("line", ["p2,6", "p2,good", "p2,3.5", "p1,2", ",3"])
def test_bad_ratings_are_located(tmp_path, line):
    (path := tmp_path / "a.csv").write_text(f"pair,rating\np1,5\n{line}\n")
    with pytest.raises(InputError, match="a.csv, line 3"):
        ratings.read_ratings(path)


def test_the_shipped_ratings_say_that_they_are_model_labelled():
    assert set(ratings.read_all([paths.RATINGS]).rater) == {"model-labelled-a", "model-labelled-b"}


def test_a_rater_in_two_letter_cases_is_one_rater(tmp_path):
    (later := tmp_path / "noor.csv").write_text("pair,rating\np9,3\n")
    found = ratings.read_all([INPUTS / "rater-in-two-letter-cases.csv", later])
    assert found.rater.value_counts().to_dict() == {"Noor": 3, "KIM": 2}


def test_the_format_cell_is_a_number_like_any_other(tmp_path):
    (path := tmp_path / "a.csv").write_text("format,pair,rating\n1E+00,p1,5E+00\n")
    assert list(ratings.read_ratings(path).rating) == [5]
    for cell, cause in [("n/a", "line 2: the format 'n/a'"), ("2", "Upgrade")]:
        path.write_text(f"format,pair,rating\n{cell},p1,5\n")
        with pytest.raises(InputError, match=cause):
            ratings.read_ratings(path)


@pytest.mark.parametrize("size, pairs, checks", [(40, 20, 5), (21, 13, 4), (3, 1, 1), (1, 1, 0)])
def test_a_demonstration_repeats_no_sentence(size, pairs, checks):
    shown = defined_with(3, "demonstration").demonstration(ORIGINALS[:size] * 2, TWINS[:size] * 2)
    assert shown["first"].is_unique and shown.second.is_unique
    assert ((~shown.attention).sum(), shown.attention.sum()) == (pairs, checks)


def test_saving_keeps_other_surveys_raters_and_notes(tmp_path):
    pair = FORM.pair[0]
    (path := tmp_path / "ana.csv").write_text(
        f"pair;first;rating;rater;My note\np1;=Old text;2;;odd\n{pair};;5;Ben;\np2;Unrated;;;\n"
    )
    ratings.save_rating(path, FORM, pair, 4)
    ratings.save_rating(path, FORM, pair, 3)
    sheet = sheets.read_sheet(path, ["pair", "first", "rating", "rater", "my_note"])
    assert sheet.to_numpy().tolist() == [
        ["p1", "=Old text", "2", "", "odd"],
        [pair, "", "5", "Ben", ""],
        ["p2", "Unrated", "", "", ""],
        [pair, FORM["first"][0], "3", "", ""],
    ]
    assert ratings.own_ratings(path) == {"p1": 2, pair: 3}


@pytest.mark.parametrize(
    "name, file",
    [
        ("ANA  marie ", "Ana-Marie"),
        ("राम", "र-म"),  # as the first release spelt it
        ("सीता", "सीता"),
        ("../Ben", "---Ben"),
    ],
)
def test_a_rater_finds_their_file(tmp_path, name, file):
    for begun in ("Ana-Marie", "र-म"):
        (tmp_path / f"{begun}.csv").touch()
    assert ratings.rater_file(tmp_path, name) == tmp_path / f"{file}.csv"
