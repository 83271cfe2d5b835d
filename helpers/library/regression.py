"""Differences between two groups, with other things held equal."""

import numpy as np
import pandas as pd
from statsmodels.formula.api import ols

from helpers.library.errors import InputError, require_known
from helpers.library.intervals import MIN_SENTENCES, Estimate


def gap(
    rows: pd.DataFrame, outcome: str, cause: str, controls: str = "", *, clusters: str = "sentence"
) -> Estimate:
    """How much higher `outcome` is where the column `cause` is true, with a 95% interval.

    >>> gap(scored.assign(lured=scored.attractors > 0), "right", "lured", "np.log(distance)")

    It is a linear regression that holds `controls` equal, which are terms of a formula, as in
    "version + distance". Rows with the same value in the column `clusters` belong together. The
    estimate is NaN if either group has under ten of those, if the outcome never varies, or if the
    controls already tell the groups apart. Rows with a missing value, such as ties, are left out.
    """
    for name in (outcome, cause, clusters):
        require_known(name, rows.columns, "column")
    nothing = Estimate(np.nan, np.nan, np.nan)
    rows = rows.dropna(subset=[outcome, cause]).reset_index(drop=True)
    if not rows[cause].isin([0, 1]).all():
        raise InputError(f"The column {cause!r} must hold only true and false, or 1 and 0.")
    rows = rows.astype({outcome: float, cause: float})
    smaller = min(rows[clusters][rows[cause] == side].nunique() for side in (0, 1))
    if smaller < MIN_SENTENCES or rows[outcome].nunique() < 2:
        return nothing
    whole = ols(f"{outcome} ~ {cause} + {controls or 1}", rows)
    design = pd.DataFrame(whole.exog, columns=whole.exog_names)
    kept: list[str] = []
    for name in [*design.columns.drop(cause), cause]:  # a column that repeats others is left out
        if np.linalg.matrix_rank(design[[*kept, name]]) > len(kept):
            kept.append(name)
    if cause not in kept:
        return nothing
    groups = rows[clusters][whole.data.row_labels].factorize()[0]
    fit = type(whole)(whole.endog, design[kept]).fit("pinv", "cluster", {"groups": groups})
    with np.errstate(invalid="ignore"):  # a control's variance can round to just below zero
        return Estimate(fit.params[cause], *fit.conf_int().loc[cause])
