import csv
import tracemalloc

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import INPUTS

import helpers
from helpers.library.corpus import sheets
from helpers.library.prompting import items, splits, tasks

CLEAN = (INPUTS / "items.csv").read_text()
ITEMS = helpers.read_items(INPUTS / "items.csv")


def test_excel_csv_equals_the_clean_one():
    assert helpers.read_items(INPUTS / "items-excel.csv").equals(ITEMS)
    assert list(ITEMS.word) == ["Brücke", "Häuser", "null"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_as_people_save_them(tmp_path, encoding, separator):
    content = ("My items\n\n" + CLEAN.replace("sentence", " SENTENCE") + ",,\n").replace(
        ",", separator
    )
    (path := tmp_path / "a.csv").write_bytes(content.replace("\n", "\r\n").encode(encoding))
    assert helpers.read_items(path).equals(ITEMS)


def test_a_table_copied_with_its_code_fence(tmp_path):
    (path := tmp_path / "a.csv").write_text(f"```csv\n{CLEAN}```\n")
    assert helpers.read_items(path).equals(ITEMS)


def test_xlsx(tmp_path):
    sheets.write_sheet(ITEMS, path := tmp_path / "a.xlsx", title="A title")
    assert helpers.read_items(path).equals(ITEMS)


@pytest.mark.parametrize(
    "line, cause",
    [
        ("Ja, gut.,gut,plural", "4 cells"),
        ("Ein Haus.,Hau,plural", "not a word"),
        ("Haus um Haus.,Haus,plural", "2 times"),
        ("Ein Haus.,Haus,", "label is empty"),
        ("Ein Haus.,Haus,Plural", "spelt 'plural'"),
        ('"Ein Haus.,Haus,plural', "quotation mark"),
    ],
)
def test_faults_name_file_line_and_cause(tmp_path, line, cause):
    (path := tmp_path / "a.csv").write_text(CLEAN + line + "\n")
    with pytest.raises(helpers.InputError, match=f"a.csv, line 5: .*{cause}"):
        helpers.read_items(path)


def test_text_never_becomes_a_formula(tmp_path):
    table = pd.DataFrame({"text": ["=1+1", "@x", "'=2"], "n": [-1, 2, 3]})
    assert sheets.as_csv(table).splitlines()[1] == "'=1+1,-1"
    sheets.write_sheet(table, tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].data_type == "s"


@given(
    st.lists(
        st.text("aü=-+@'\",; \n", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5
    )
)
def test_csv_round_trip(tmp_path_factory, texts):
    sheets.write_sheet(
        pd.DataFrame({"one": texts, "two": "x"}), path := tmp_path_factory.mktemp("s") / "a.csv"
    )
    assert list(sheets.read_sheet(path, ["one", "two"]).one) == texts


def test_a_quotation_mark_in_tsv_is_text():
    found = helpers.read_items(INPUTS / "tsv-quotation-over-three-rows.tsv")
    assert list(found.sentence) == [
        '" The otters left .',
        "The heron stayed .",
        'The frogs hid . "',
    ]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONE])
@pytest.mark.parametrize("sentence", ['"Otters swim."', '"Otters," she said.', 'Say "Otters".'])
def test_tsv_with_and_without_quoting(tmp_path, quoting, sentence):
    options = {"quotechar": None} if quoting == csv.QUOTE_NONE else {}
    with (path := tmp_path / "a.tsv").open("w", newline="") as file:
        writer = csv.writer(file, delimiter="\t", quoting=quoting, **options)
        writer.writerows([items.COLUMNS, [sentence, "Otters", "plural"]])
    assert list(helpers.read_items(path).sentence) == [sentence]


@pytest.mark.parametrize("far, merged", [("H1048576", "A1:C1"), ("XFD9", "E1:XFD1048576")])
def test_formatted_and_merged_emptiness_takes_no_room(tmp_path, far, merged):
    book = openpyxl.Workbook()
    for row in (["Title"], items.COLUMNS, ["Otters swim.", "Otters", "plural"]):
        book.active.append(list(row))
    book.active[far].font = openpyxl.styles.Font(bold=True)
    book.active.merged_cells.add(merged)
    book.save(path := tmp_path / "a.xlsx")
    tracemalloc.start()
    try:
        found = sheets.read_sheet(path, items.COLUMNS)
        assert tracemalloc.get_traced_memory()[1] < 5 << 20
    finally:
        tracemalloc.stop()
    assert found.to_dict("split", index=True)["data"] == [["Otters swim.", "Otters", "plural"]]
    assert list(found.index) == [3]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
def test_a_missing_header_names_the_columns_found(tmp_path, name):
    table, path = pd.DataFrame({"Satz": ["Ja, gut.", "Nein."], "Wort": "x"}), tmp_path / name
    if name == "a.xlsx":
        sheets.write_sheet(table, path, title="Mine")
    else:
        path.write_text("Mine\n" + table.to_csv(index=False, sep=";" if name == "a.csv" else "\t"))
    with pytest.raises(helpers.InputError, match="line 2: .*sentence, word.*are: Satz, Wort"):
        helpers.read_items(path)


def test_a_merged_label_holds_for_every_row():
    found = helpers.read_items(INPUTS / "merged-label-cells.xlsx")
    assert list(found.label) == ["singular", "singular", "plural"]


@pytest.mark.parametrize(
    "name, start", [("hindi-word-and-its-plural", 3), ("japanese-with-latin-letters", 8)]
)
def test_targets_in_other_scripts(name, start):
    [(sentence, word, _)] = helpers.read_items(INPUTS / f"{name}.csv").to_numpy()
    assert items.locate(sentence, word) == start


@pytest.mark.parametrize(
    "sentence, word, start",
    [("姉はDVDを買った。", "DVD", 2), ("猫咪 爱 猫", "猫", 5), ("the otter's den", "otter", 4)],
)
def test_word_edges(sentence, word, start):
    assert items.locate(sentence, word) == start


@pytest.mark.parametrize(
    "sentence, word",
    [("姉はDVDを買った。", "DV"), ("Мосты", "Мост"), ("घरों", "घर"), ("กินข้าว", "ก")],
)
def test_part_of_a_word_is_no_target(sentence, word):
    with pytest.raises(helpers.InputError, match="not a word"):
        items.locate(sentence, word)


@pytest.mark.parametrize(
    "name, cause",
    [
        ("hindi-target-is-only-a-stem", "must be a whole word"),
        ("stimuli-target-in-lower-case", "spells it 'Otters'"),
    ],
)
def test_a_target_that_is_not_in_its_sentence(name, cause):
    with pytest.raises(helpers.InputError, match=f"line 2.*{cause}"):
        helpers.read_items(INPUTS / f"{name}.csv")


def test_an_index_picks_one_of_a_repeated_word():
    path = INPUTS / "repeated-word-with-index.tsv"
    assert list(helpers.read_items(path)["index"]) == [4, 1]
    pool, found = splits._from_sheet(tasks.load_tasks(str(path))[0], "")
    assert found[["position", "start", "end"]].to_numpy().tolist() == [[4, 25, 30], [1, 4, 10]]


@pytest.mark.parametrize(
    "index, cause", [("5", "at index 1 and 4, not 5"), ("", "2 times"), ("last", "whole number")]
)
def test_a_wrong_index_is_refused(tmp_path, index, cause):
    content = (INPUTS / "repeated-word-with-index.tsv").read_text()
    (path := tmp_path / "a.tsv").write_text(content.replace("4", index))
    with pytest.raises(helpers.InputError, match=f"line 2.*{cause}"):
        helpers.read_items(path)


def test_row_numbers_called_index_are_passed_over(tmp_path):
    ITEMS.reset_index().to_csv(path := tmp_path / "a.csv", index=False)
    assert helpers.read_items(path).equals(ITEMS)
