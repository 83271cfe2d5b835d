"""Read a table from CSV, TSV or xlsx as people really save them, and write one safely."""

import csv
import io
import re
import unicodedata
import zipfile
from bisect import bisect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.worksheet._reader import WorkSheetParser

from helpers.library.corpus.text import decode, read_bytes
from helpers.library.corpus.words import visible
from helpers.library.errors import InputError
from helpers.library.store import atomic

SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")
MAX_SHEET_BYTES = 100 << 20

Rows = list[tuple[int, list[str]]]  # line number and cells
Headers = Sequence[Sequence[str]]  # each holds the columns that one kind of file must have
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _clean(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return unicodedata.normalize("NFC", "" if cell is None else str(cell)).strip()


def column_name(cell: object) -> str:
    """The spelling in which the names of columns are compared."""
    return re.sub(r"[\s_-]+", "_", visible(str(cell)).strip().casefold())


def _filled(book: Any, sheet: Any) -> Rows:
    """The rows and columns that hold a value.

    openpyxl's own rows make a cell for every place up to the last formatted or merged one.
    """
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats
        )
        rows = {
            number: filled
            for number, cells in parser.parse()
            if (filled := {c["column"]: text for c in cells if (text := _clean(c["value"]))})
        }
    numbers = sorted(rows)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        value = rows.get(merged.min_row, {}).get(merged.min_col, "")
        for number in numbers[bisect(numbers, merged.min_row) : bisect(numbers, merged.max_row)]:
            rows[number][merged.min_col] = value  # it holds for every row that it spans
    columns = sorted({column for row in rows.values() for column in row})
    return [(number, [rows[number].get(column, "") for column in columns]) for number in numbers]


def _workbook(content: bytes, path: Path) -> list[Rows]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= 5 * MAX_SHEET_BYTES:
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True)
            return [_filled(book, sheet) for sheet in book.worksheets]
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise InputError(f"{path} is not a readable xlsx workbook ({error}).") from None
    raise InputError(f"{path} unpacks to over the limit of {5 * MAX_SHEET_BYTES >> 20} MiB.")


def _delimited(text: str, delimiter: str, path: Path, *, strict: bool) -> Rows:
    lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows: Rows = []
    number = 1
    try:
        for row in lines:
            rows.append((number, [_clean(cell) for cell in row]))
            number = lines.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(
                f"{path}, line {number}: a quotation mark is not closed or not doubled ({error})."
            ) from None
    return rows


def _tabbed(text: str, headers: Headers, path: Path) -> Rows:
    """Plain TSV has no quoting, so a quotation mark is text unless a spreadsheet wrote it."""
    lines = enumerate(text.split("\n"), 1)
    plain = [(number, [_clean(cell) for cell in line.split("\t")]) for number, line in lines]
    try:
        quoted = _delimited(text, "\t", path, strict=True)
    except InputError:
        return plain
    if _header(plain, headers) is None:  # the header is quoted too
        return quoted
    swallowed = any("\t" in cell and "\n" in cell for _, row in quoted for cell in row)
    needless = any(re.fullmatch(r'"[^",;]+"', cell) for _, row in plain for cell in row)
    return plain if swallowed or needless else quoted


def _header(rows: Rows, headers: Headers) -> int | None:
    names = (set(map(column_name, row)) for _, row in rows)
    return next((i for i, own in enumerate(names) if any(map(own.issuperset, headers))), None)


def _candidates(path: Path, headers: Headers, encoding: str) -> list[Rows]:
    """A workbook's sheets, or a text cut at the delimiter that gives a header, or else at each."""
    content = read_bytes(path, limit=MAX_SHEET_BYTES)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is an old or encrypted Excel file. Save it as xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content, path)
    text = decode(content, path, encoding=encoding)
    starts = {mark: _delimited(text[:65536], mark, path, strict=False) for mark in ",;\t|"}
    for delimiter, start in starts.items():
        if _header(start, headers) is not None:
            if delimiter == "\t":
                return [_tabbed(text, headers, path)]
            return [_delimited(text, delimiter, path, strict=True)]
    return list(starts.values())


def _likely_header(tables: list[Rows]) -> tuple[int, list[str]]:
    """The first of the first rows to have as many cells as most of them, in the widest table."""
    found = [(1, ["none"])]
    for rows in tables:
        if start := [(number, list(filter(None, row))) for number, row in rows[:20] if any(row)]:
            usual = sorted(len(row) for _, row in start)[len(start) // 2]
            found.insert(-1, next(row for row in start if len(row[1]) >= usual))
    return max(found, key=lambda row: len(row[1]))


def read_table(path: Path, headers: Headers, *, encoding: str = "") -> pd.DataFrame:
    """Every named column under one of the headers, as text, indexed by line number.

    Titles and empty rows are passed over. Names are as the file spells them, and may repeat.
    """
    tables = _candidates(path, headers, encoding)
    found = [rows[at:] for rows in tables if (at := _header(rows, headers)) is not None]
    if not found:
        number, cells = _likely_header(tables)
        raise InputError(
            f"{path}, line {number}: no header row with the columns {', '.join(headers[0])}. "
            f"The columns found are: {', '.join(cell[:40] for cell in cells[:30])}."
        )
    if len(found) > 1:
        raise InputError(f"{path}: {len(found)} sheets have these columns. Keep one to a file.")
    (_, header), *body = found[0]
    names = list(map(column_name, header))
    records = {}
    for number, row in body:
        if "".join(row) in ("", "```") or list(map(column_name, row)) == names:  # or a code fence
            continue
        if any(row[len(names) :]):
            raise InputError(
                f"{path}, line {number}: {len(row)} cells under a header of {len(names)}. "
                "Put quotation marks around a cell that holds the separator."
            )
        cells = (row + [""] * len(names))[: len(names)]
        records[number] = [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
    table = pd.DataFrame(list(records.values()), list(records), header, dtype=str)
    return table.loc[:, list(map(bool, names))]


def read_sheet(
    path: Path, columns: Sequence[str], *, optional: Sequence[str] = (), encoding: str = ""
) -> pd.DataFrame:
    """The named columns as text, indexed by line number."""
    table = read_table(path, [columns], encoding=encoding).rename(columns=column_name)
    table = table[[name for name in (*columns, *optional) if name in table]]
    if twice := list(table.columns[table.columns.duplicated()]):
        raise InputError(f"{path}: the column {twice[0]!r} appears twice.")
    return table


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can be taken for a formula. `read_sheet` removes the guard again."""

    def guard(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    def guarded(column: pd.Series) -> pd.Series:
        safe = column.dtype == "str" and not any(map(_FORMULA.match, column.dropna().unique()))
        return column if safe or column.dtype.kind in "biuf" else column.map(guard)

    return table.apply(guarded).rename(columns=guard).to_csv(index=False, lineterminator="\n")


def write_sheet(table: pd.DataFrame, path: Path, *, title: str = "") -> None:
    """Write xlsx or CSV, by the file's ending. Text cells stay text."""
    if path.suffix != ".xlsx":
        atomic.write(path, as_csv(table))
        return
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row in [*([[title]] if title else []), list(table.columns), *table.to_numpy().tolist()]:
        sheet.append(
            [re.sub(r"[\x00-\x08\x0b-\x1f]", "", c) if isinstance(c, str) else c for c in row]
        )
    for cell in (cell for cells in sheet.iter_rows() for cell in cells):
        if isinstance(cell.value, str):
            cell.data_type = "s"
            cell.alignment = openpyxl.styles.Alignment(wrap_text=cell.value != title)
    for letter, name in zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", table.columns, strict=False):
        longest = max([len(name), *(len(str(value)) for value in table[name])])
        sheet.column_dimensions[letter].width = min(70, longest + 2)
    with atomic.replacing(path) as file:
        book.save(file)
