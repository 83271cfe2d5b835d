"""Blind surveys of sentence pairs, and what raters' answers say."""

import math
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import regex

from helpers.library.corpus import sheets
from helpers.library.corpus.sentence import Sentence
from helpers.library.corpus.treebank import files_in
from helpers.library.errors import InputError, check_format
from helpers.library.store import paths
from helpers.library.store.cache import digest

FORMAT = 1
PAIRS, CHECKS = 20, 5  # in one block
MAX_NAME = 60  # letters; a longer one might not fit in a file name
SCALE = [1, 2, 3, 4, 5]
INSTRUCTIONS = (
    "Ignore meaning. How alike is the grammatical structure of the two sentences? "
    "Answer from 1 (nothing in common) to 5 (exactly the same)."
)
_BLIND = ["format", "block", "pair", "first", "second"]


def pair_id(first: str, second: str) -> str:
    """A name that gives nothing away. The letter keeps spreadsheets from reading a number."""
    return "p" + digest(first, second)[:10]


def survey(
    originals: Sequence[Sentence],
    twins: Sequence[Sentence],
    blocks: int,
    seed: int = 0,
    among: Sequence[int] = (),
) -> pd.DataFrame:
    """Blocks of 20 pairs and 5 attention trials, which show the twin of another sentence.

    The pairs are drawn from the indices `among`, or from all if it is empty. The columns
    `attention` and `twin` (an index) are the key, and are never exported.
    """
    indices = list(among) or range(len(originals))
    distinct = list({originals[i].text: i for i in indices}.values())
    rng = np.random.default_rng(seed)
    order = rng.permutation(distinct).tolist()
    rows = []
    for block in range(min(blocks, math.ceil(len(order) / PAIRS))):
        own = order[block * PAIRS : (block + 1) * PAIRS]
        pairs = [(i, i) for i in own]
        for i in rng.permutation([i for i in order if i not in own] or own)[:CHECKS].tolist():
            # Of about the same length, so that length alone does not give the trial away.
            unlike = [j for j in order if originals[j].heads != originals[i].heads]
            if unlike:
                size = len(originals[i])
                pairs.append((i, min(unlike, key=lambda j: abs(len(originals[j]) - size))))
        for i, j in rng.permutation(pairs).tolist():
            first, second = originals[i].text, twins[j].text
            rows.append((FORMAT, block + 1, pair_id(first, second), first, second, i != j, i))
    return pd.DataFrame(rows, columns=[*_BLIND, "attention", "twin"]).drop_duplicates("pair")


def export(form: pd.DataFrame, path: Path) -> Path:
    """Write a blind survey as xlsx or CSV. A file that a rater has begun is left as it is."""
    if not path.exists() or read_ratings(path).empty:
        sheets.write_sheet(form[_BLIND].assign(rating=""), path, title=INSTRUCTIONS)
    return path


def _whole(cell: str) -> int | None:
    """A whole number, however a spreadsheet spells it: 4, 4.0, 4,0 or 4E+00."""
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return int(number) if number.is_integer() else None


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _one_spelling(name: str, spellings: dict[str, str]) -> str:
    """KIM and Kim are one rater, who keeps the spelling that was met first."""
    return spellings.setdefault(_folded(name), name)


def read_ratings(path: Path, *, encoding: str = "") -> pd.DataFrame:
    """A file's answered rows: rater, pair and rating. The rater defaults to the file's name."""
    table = sheets.read_sheet(
        path, ["pair", "rating"], optional=["rater", "format"], encoding=encoding
    )
    answers: dict[tuple[str, str], int] = {}
    spellings: dict[str, str] = {}
    for line, row in table[table.rating != ""].iterrows():
        where = f"{path}, line {line}"
        version = _whole(row.get("format") or str(FORMAT))
        if version is None:
            raise InputError(f"{where}: the format {row['format']!r} should be {FORMAT}.")
        check_format(version, FORMAT, path)
        rating = _whole(row.rating)
        if rating is None or rating not in SCALE:
            raise InputError(
                f"{where}: the rating {row.rating!r} is not a whole number from 1 to 5."
            )
        if not row.pair:
            raise InputError(f"{where}: a rating has no pair.")
        rater = _one_spelling(row.get("rater") or path.stem, spellings)
        if answers.setdefault((rater, row.pair.lower()), rating) != rating:
            raise InputError(
                f"{where}: the pair {row.pair} has two different ratings from {rater!r}. Keep "
                "one, or give each rater a name that differs in more than its capitals."
            )
    rows = [(*who, rating) for who, rating in answers.items()]
    return pd.DataFrame(rows, columns=["rater", "pair", "rating"])


def read_all(names: Sequence[str | Path], *, encoding: str = "") -> pd.DataFrame:
    """The ratings in any number of files and folders. "published" is those of the book."""
    sources = [paths.RATINGS if name == "published" else Path(name) for name in names]
    files = [f for s in sources for f in (files_in(s, sheets.SUFFIXES) if s.is_dir() else [s])]
    tables = [read_ratings(f, encoding=encoding) for f in files if not f.name.startswith("~$")]
    if not tables:
        return pd.DataFrame(columns=["rater", "pair", "rating"])
    ratings = pd.concat(tables, ignore_index=True)
    spellings: dict[str, str] = {}
    ratings["rater"] = [_one_spelling(name, spellings) for name in ratings.rater]
    ratings = ratings.drop_duplicates()
    if len(clashes := ratings[ratings.duplicated(["rater", "pair"])]):
        raise InputError(
            f"Two files give the rater {clashes.rater.iloc[0]!r} different ratings for the pair "
            f"{clashes.pair.iloc[0]}. Name each file after its rater, or add a `rater` column."
        )
    return ratings


def rater_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.csv"), key=lambda path: _folded(path.stem))


def rater_file(folder: Path, name: str) -> Path:
    """Where a rater's answers go: the file they have begun, in whatever capitals, or a new one."""
    written = unicodedata.normalize("NFC", name)
    if not any(letter.isalnum() for letter in written):
        raise InputError("Type your name first. It needs a letter or a digit.")
    stem = regex.sub(r"[^\p{L}\p{M}\p{N}]", "-", " ".join(written.split()))
    released = "".join(letter if letter.isalnum() else "-" for letter in name)  # lost vowel signs
    begun = {_folded(path.stem): path for path in rater_files(folder)}
    begun |= {path.stem: path for path in rater_files(folder)}
    for known in (name, stem, _folded(stem), released, _folded(released)):
        if known in begun:
            return begun[known]
    if len(stem) > MAX_NAME:
        raise InputError(f"That name has {len(stem)} letters. Use at most {MAX_NAME}.")
    return folder / f"{stem}.csv"


def own_ratings(path: Path) -> dict[str, int]:
    """By pair, the ratings of the rater whom the file is named after."""
    if not path.exists():
        return {}
    rows = read_ratings(path).itertuples(index=False)
    return {pair: rating for rater, pair, rating in rows if _folded(rater) == _folded(path.stem)}


def _whole_sheet(path: Path) -> pd.DataFrame:
    """A rater's file with all its rows, and with any columns that they have added."""
    return sheets.read_table(path, [["pair", "rating"]]).rename(columns=sheets.column_name)


def save_rating(path: Path, form: pd.DataFrame, pair: str, rating: int) -> None:
    """Record or change one answer in a rater's file. Its other rows stay as they are."""
    own_ratings(path)  # a file that cannot be understood is not written over
    rows = _whole_sheet(path).to_dict("records") if path.exists() else []
    own = ("", _folded(path.stem))
    same = [r for r in rows if r["pair"].lower() == pair and _folded(r.get("rater", "")) in own]
    for row in same:
        row["rating"] = rating
    if not same:
        described = form.loc[form.pair == pair, _BLIND].to_dict("records") or [{"pair": pair}]
        rows.append(described[0] | {"format": FORMAT, "rating": rating})
    columns = dict.fromkeys([*_BLIND, "rating", *(name for row in rows for name in row)])
    sheets.write_sheet(pd.DataFrame(rows, columns=list(columns), dtype=object).fillna(""), path)


def judgements() -> pd.DataFrame:
    """Model-labelled faults in a random hundred of the published twins, by pair."""
    return pd.read_csv(paths.DATA / "grammaticality.csv")


def faults(originals: Sequence[Sentence], twins: Sequence[Sentence], condition: str) -> pd.Series:
    """Those of the `judgements` that are of these twins. A sound one has the fault "none"."""
    ids = [pair_id(s.text, t.text) for s, t in zip(originals, twins, strict=False)]
    labelled = judgements()
    return labelled.fault[(labelled.condition == condition) & labelled.pair.isin(ids)]


def accepted(rated: pd.DataFrame, threshold: int) -> list[int]:
    """The twins that every rater rated, and rated at the threshold or above."""
    good = rated[~rated.attention & (rated.rating >= threshold)].groupby("twin").rater.nunique()
    return good.index[good == rated.rater.nunique()].tolist()
