import json
import random
from datetime import date, datetime, timezone
from decimal import Decimal

import polars
import pytest
from polars import col
from polars.testing import assert_frame_equal

import paimon_scan
from paimon_scan import _settings

INSTANT = datetime(1970, 1, 1, 0, 0, 1, 500_000, timezone.utc)
PUSHED = [
    col("id") > 30,
    polars.lit(30) >= col("id"),
    col("id") != 7,
    col("id").is_between(10, 20, closed="left"),
    col("id").is_in([1, 5, None, 61]),
    col("paid"),
    col("name") == "n1",
    col("name") < "n2",
    col("name").is_in(["n1", "n10"]),
    col("name").is_null(),
    col("name").str.starts_with("n1"),
    col("name").str.ends_with("0"),
    col("name").str.contains("1", literal=True),
    col("day") <= date(1969, 12, 31),
    col("day").is_not_null(),
    col("at") >= INSTANT,
    col("price") == Decimal("2.25"),
    col("score") > 1.5,
    col("score") <= -2.0,
]
KEPT = [
    col("score") == 0.0,
    col("score") < 0.0,
    col("score") == float("nan"),
    col("id") > 30.5,
    col("id") < 2**40,
    col("id") % 2 == 0,
    col("id").is_in([]),
    col("price") > 1,
    col("price") < Decimal("2.255"),
    col("name").is_in(["n1", None], nulls_equal=True),
    col("name").eq_missing("n1"),
    col("name").str.contains("n.0"),
    col("at") < INSTANT.replace(microsecond=500_001),
    col("at").dt.convert_time_zone("Asia/Tokyo").dt.hour() == 9,
    (col("id") & 1) == 1,
]


@pytest.fixture
def queries(monkeypatch):
    """What the frame asks of the planner."""
    asked, query = [], _settings.Table.query

    def recorded(table, **parts):
        asked.append(json.loads(query(table, **parts)))
        return query(table, **parts)

    monkeypatch.setattr(_settings.Table, "query", recorded)
    return asked


def test_columns_filters_and_limits_are_pushed_down(shop, queries):
    events = paimon_scan.scan_polars(shop / "events")
    assert events.select("name").head(3).collect().shape == (3, 1)
    assert (queries[-1]["columns"], queries[-1]["limit"]) == (["name"], 3)
    assert events.filter((col("id") == 5) & (col("id") % 2 == 1)).select("name").collect().rows() == [("n5",)]
    assert set(queries[-1]["columns"]) == {"id", "name"}
    assert queries[-1]["filter"]["args"] == [{"op": "eq", "column": "id", "value": "5"}]
    for predicate in PUSHED:
        events.filter(predicate).select("id").collect()
        assert queries[-1]["filter"], predicate


def test_any_query_gives_what_polars_makes_of_all_rows(shop):
    lazy, whole = paimon_scan.scan_polars(shop / "events"), polars.DataFrame(paimon_scan.scan(shop / "events")).lazy()
    dice = random.Random(1)

    def predicate(depth):
        if depth == 0:
            return dice.choice(PUSHED * 2 + KEPT)
        left, right = predicate(depth - 1), predicate(dice.randrange(depth))
        return dice.choice([left & right, left | right, ~left])

    simple = PUSHED + KEPT
    for chosen in simple + [~test for test in simple] + [predicate(dice.randint(1, 3)) for _ in range(100)]:
        assert_frame_equal(lazy.filter(chosen).select("id").collect(), whole.filter(chosen).select("id").collect())
    for query in [
        lambda frame: frame,
        lambda frame: frame.head(10).filter(col("id") > 5),
        lambda frame: frame.filter(col("id") > 5).head(10),
        lambda frame: frame.select(polars.len()),
        lambda frame: frame.filter(col("paid")).select(polars.len()),
        lambda frame: frame.filter(col("id") < 0),
        lambda frame: frame.head(0),
        lambda frame: frame.select("name", "id").slice(5, 7),
    ]:
        assert_frame_equal(query(lazy).collect(), query(whole).collect())


def test_rounded_timestamps_are_tested_as_polars_sees_them(shop):
    notes = paimon_scan.scan_polars(shop / "notes", timestamps="micros")
    assert notes.filter(col("at") == datetime(9999, 12, 31, 23, 59, 59)).select("score").collect().rows() == [(-1.5,)]


def test_changes_keep_their_kind_unless_the_query_drops_it(shop):
    changes = paimon_scan.scan_polars(shop / "events", options={"incremental-between": "a,b"})
    assert changes.filter(col("rowkind") == "-D").select("id").collect().rows() == [(60,)]
    assert sorted(changes.select("id").collect().rows()) == [(60,), (61,)]
