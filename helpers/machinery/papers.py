"""The papers' own figures, to print beside ours."""

import pandas as pd

from helpers.library.store import paths


def reported(name: str) -> pd.DataFrame:
    return pd.read_csv(paths.DATA / "papers" / f"{name}.csv")
