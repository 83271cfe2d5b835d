"""The rules by which a claim is judged. A wider interval never makes a verdict easier."""

import math
from collections.abc import Sequence

MARGIN = 0.05  # our data is not the papers', so their figure need not fall inside our interval


def verdict(
    ours: Sequence[float],
    paper: float | None = None,
    *,
    baseline: float = math.nan,
    ceiling: bool = False,
) -> str:
    """Judge a claim by `ours`: a value with its interval's ends, as `interval` gives them.

    The claim is that a score is about `paper`, or with `ceiling` that it cannot get much above
    that. Without `paper`, it is that a difference is positive.
    """
    value, low, high = ours
    if math.isnan(value):
        return "not run"
    if paper is None:
        return "upheld" if low > 0 else "refuted" if high < 0 else "inconclusive"
    least, most = paper - MARGIN, paper + MARGIN
    if ceiling:
        return "upheld" if high < most else "refuted" if low > most else "inconclusive"
    if low <= baseline:
        return "at baseline"
    if least <= low and high <= most:
        return "replicates"
    return "ours is higher" if low > most else "ours is lower" if high < least else "inconclusive"
