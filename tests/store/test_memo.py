import pytest

from helpers import InputError
from helpers.library.store import cache, memo

pytestmark = pytest.mark.usefixtures("empty_cache")


def measured(store, value, precision="", stage="a-1", n=1):
    with memo.using(store):
        return memo.measure(stage, {"n": n}, [], lambda: value, precision)["result"]


def test_a_result_from_a_source_says_so_and_is_not_passed_off_as_ones_own(tmp_path):
    measured(memo.Store(tmp_path / "published"), 7)
    cache.clear()
    later = memo.Store(tmp_path / "mine", (tmp_path / "published",), compute_missing=False)
    assert measured(later, 9) == 7 and list(later.used.values()) == ["reused"]
    with pytest.raises(memo.NotRunError):
        measured(later, 9, n=2)
    assert measured(memo.Store(tmp_path / "mine"), 8) == 8


def test_precisions_are_kept_apart(tmp_path):
    store = memo.Store(tmp_path / "run")
    asked = [(1, "bfloat16"), (2, "float32"), (3, "bfloat16"), (4, "float32")]
    assert [measured(store, *each) for each in asked] == [1, 2, 1, 2]


@pytest.mark.parametrize("torch, expected", [("2.13.0+cpu", 1), ("2.13.0+cu130", 2)])
def test_scores_that_an_earlier_release_may_have_made_in_16_bits_are_made_again(
    tmp_path, torch, expected
):
    measured(memo.Store(tmp_path / "run"), 1, stage="preferences-1")
    [file] = (tmp_path / "run").glob("*/*")
    old = memo.read(file) | {"versions": {"torch": torch}}
    del old["precision"]
    memo.write(file, old)
    cache.clear()
    assert measured(memo.Store(tmp_path / "run"), 2, stage="preferences-1") == expected


def test_a_newer_format_is_refused(tmp_path):
    memo.write(tmp_path / "a", {"format": 99})
    with pytest.raises(InputError, match="format 99"):
        memo.read(tmp_path / "a")


def test_a_folders_own_measurement_is_not_replaced_by_the_caches(empty_cache, tmp_path):
    measured(memo.Store(tmp_path / "mine"), 7)
    [path] = (tmp_path / "mine").rglob("*.gz")
    memo.write(path, memo.read(path) | {"result": 8})  # as if made on another machine
    assert measured(memo.Store(tmp_path / "mine"), 9) == 8 == memo.read(path)["result"]
    assert measured(memo.Store(), 9) == 7
