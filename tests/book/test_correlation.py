"""Chapter 17's interval for a rank correlation."""

import ast
from itertools import permutations

import nbformat
import numpy as np
import pytest

from helpers.machinery.running.chapters import CHAPTERS


@pytest.fixture(scope="module")
def bounded():
    cells = nbformat.read(CHAPTERS["17_report"].source, 4).cells
    [source] = (cell.source for cell in cells if "def bounded" in cell.source)
    [function] = (own for own in ast.parse(source).body if getattr(own, "name", "") == "bounded")
    exec(ast.unparse(function), names := {"np": np})
    return names["bounded"]


def test_it_is_bonett_and_wrights(bounded):
    # The example of ci.spear in Bonett's R package, statpsych.
    assert bounded(0.8699639, 15)[1:] == pytest.approx((0.5840951, 0.9638297), abs=1e-4)


@pytest.mark.parametrize("size", [5, 6, 7, 8])
def test_at_most_one_order_in_twenty_of_few_models_looks_like_a_finding(bounded, size):
    gaps = np.array(list(permutations(range(size)))) - np.arange(size)
    values, counts = np.unique(1 - 6 * (gaps**2).sum(1) / (size**3 - size), return_counts=True)
    clear = [low > 0 or high < 0 for _, low, high in (bounded(value, size) for value in values)]
    assert 0.01 < np.average(clear, weights=counts) <= 0.05
