import tracemalloc
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from bqr_core.jobs.cache import Cache
from bqr_core.jobs.footprint import parts_of

KB = 1024


@dataclass(frozen=True)
class Result:
    table: object
    extra: object = None


def block(kilobytes):
    return np.zeros(kilobytes * KB, dtype=np.uint8)


def kept(cache, keys):
    return [key for key in keys if cache.get(key) is not None]


def test_the_footprint_is_what_was_allocated():
    pd.DataFrame({"a": [0.0], "b": [0]})  # the first frame loads parts of pandas
    tracemalloc.start()
    frame = pd.DataFrame({"a": np.arange(50_000.0), "b": np.arange(50_000)})
    value = Result(frame, {"view": block(300)[:10], "bytes": b"x" * 200_000, "small": [str(n) for n in range(3000)]})
    allocated, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sum(parts_of(value).values()) == pytest.approx(allocated, rel=0.1)


def test_what_was_used_longest_ago_goes_first():
    cache = Cache(350 * KB, 100)
    for key in "abc":
        cache.put(key, block(100))
    cache.get("a")
    cache.put("d", block(100))
    assert kept(cache, "abcd") == ["a", "c", "d"]
    assert cache.bytes == 300 * KB


def test_a_table_that_results_share_is_counted_once_and_freed_with_the_last():
    cache, table = Cache(350 * KB, 100), block(100)
    for key in range(20):
        cache.put(key, Result(table))
    assert len(cache) == 20
    assert cache.bytes < 120 * KB
    cache.expire(0)
    assert (len(cache), cache.bytes) == (0, 0)


def test_one_huge_table_neither_empties_the_cache_nor_piles_up():
    cache, table = Cache(350 * KB, 100), block(1000)
    cache.put("small", block(10))
    cache.put("run", Result(table))
    cache.put("study", Result(table, block(10)))
    assert kept(cache, ["small", "run", "study"]) == ["small", "run", "study"]
    cache.put("another", block(2000))
    assert kept(cache, ["small", "run", "study", "another"]) == ["small", "another"]


def test_entries_are_bounded_in_number_and_only_idle_ones_expire():
    cache = Cache(350 * KB, 3)
    for key in range(5):
        cache.put(key, "same value")
    cache.expire(3600)
    assert kept(cache, range(5)) == [2, 3, 4]
