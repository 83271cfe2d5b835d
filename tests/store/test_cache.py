import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers.library.store import atomic, cache, paths

pytestmark = pytest.mark.usefixtures("empty_cache")


def never():
    raise AssertionError("recomputed")


def test_hits_only_the_same_stage_version_and_inputs():
    assert cache.remember_json(cache.entry("a-1", [1]), lambda: "old") == "old"
    assert cache.remember_json(cache.entry("a-1", [1]), never) == "old"
    for other in (cache.entry("a-2", [1]), cache.entry("a-1", [2])):
        assert cache.remember_json(other, lambda: "new") == "new"


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-5], lambda b: b.replace(b"1", b"2", 1)]
)
def test_a_damaged_entry_is_recomputed(damage):
    cache.remember_json(entry := cache.entry("a-1"), lambda: 1)
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.remember_json(entry, lambda: 3) == 3


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    atomic.write(path := tmp_path / "out" / "a", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        atomic.write(path, "new")
    assert [p.read_text() for p in path.parent.iterdir()] == ["old"]


def test_writers_can_share_a_cache():
    def work(i):
        return cache.remember(cache.entry("a-1", i % 3), lambda: bytes([i % 3]) * 100_000)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(60))) == [bytes([i % 3]) * 100_000 for i in range(60)]


def test_the_cap_evicts_the_least_recently_used_and_clearing_spares_other_files(monkeypatch):
    monkeypatch.setenv("COLORLESS_CACHE_GB", "0.0000025")
    entries = [cache.entry("a-1", i) for i in range(3)]
    for age, entry in zip((20, 10, 30), entries, strict=True):
        cache.remember(entry, lambda: b"x" * 1000)
        os.utime(entry, (age, age))
    assert [entry.exists() for entry in entries] == [True, False, True]
    (own := paths.entries() / "a-1" / "notes.txt").write_text("mine")
    cache.clear()
    assert own.exists() and cache.sizes() == {}
