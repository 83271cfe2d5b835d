"""Differences between two groups, with other things held equal."""

import numpy as np
import pandas as pd
from statsmodels.formula.api import ols

from helpers.library.intervals import MIN_SENTENCES, Estimate


def gap(rows: pd.DataFrame, outcome: str, cause: str, controls: str = "") -> Estimate:
    """How much higher `outcome` is where the column `cause` is 1 and not 0.

    `controls` continue the formula, as in " + distance". Errors are clustered by the column
    `source`. The estimate is NaN if either group has under ten of those, if the outcome never
    varies, or if the controls already tell the groups apart.
    """
    nothing = Estimate(np.nan, np.nan, np.nan)
    rows = rows.dropna(subset=[outcome, cause])
    smaller = min(rows.source[rows[cause] == side].nunique() for side in (0, 1))
    if smaller < MIN_SENTENCES or rows[outcome].nunique() < 2:
        return nothing
    whole = ols(f"{outcome} ~ {cause}{controls}", rows)
    design = pd.DataFrame(whole.exog, columns=whole.exog_names)
    kept: list[str] = []
    for name in [*design.columns.drop(cause), cause]:  # a column that repeats others is left out
        if np.linalg.matrix_rank(design[[*kept, name]]) > len(kept):
            kept.append(name)
    if cause not in kept:
        return nothing
    clusters = rows.source.factorize()[0]
    fit = type(whole)(whole.endog, design[kept]).fit("pinv", "cluster", {"groups": clusters})
    with np.errstate(invalid="ignore"):  # a control's variance can round to just below zero
        return Estimate(fit.params[cause], *fit.conf_int().loc[cause])
