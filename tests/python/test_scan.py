import json
import logging
import pickle
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy
import pandas
import polars
import pyarrow
import pytest

import paimon_scan
from paimon_scan import scan

FIRST, LATEST = [1, 2, 3], [1, 3, 4]


def column(rows, name="id"):
    return sorted(pyarrow.table(rows)[name].to_pylist())


def test_each_library_takes_the_same_scan(shop):
    orders = scan(shop / "orders", columns=["id", "total"], where="total > 0")
    expected = [(3, Decimal("30.00")), (4, Decimal("40.00"))]
    assert sorted(tuple(row.values()) for row in pyarrow.table(orders).to_pylist()) == expected
    assert sorted(polars.DataFrame(orders).rows()) == expected
    assert duckdb.sql("SELECT * FROM orders ORDER BY id").fetchall() == expected
    assert duckdb.sql("SELECT count(*) FROM orders a, orders b").fetchall() == [(4,)]
    assert sorted(pandas.DataFrame.from_arrow(orders).itertuples(index=False, name=None)) == expected
    assert pyarrow.schema(orders).names == orders.column_names == ["id", "total"]
    assert pyarrow.table(orders.read()) == pyarrow.table(orders)


def test_an_empty_result_keeps_its_columns_and_no_columns_keep_their_rows(shop):
    nothing = scan(shop / "orders", "id", "id = 2")
    assert pyarrow.table(nothing).shape == polars.DataFrame(nothing).shape == (0, 1)
    assert scan(shop / "numbers", []).read().num_rows == 100_000


def test_it_needs_no_other_package(shop):
    code = "import sys, paimon_scan; print(paimon_scan.scan(sys.argv[1]).read().num_rows, *sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code, shop / "orders"], check=True, capture_output=True, text=True)
    rows, *modules = printed.stdout.split()
    assert rows == "3" and not {"pyarrow", "polars", "numpy", "typing_extensions"} & set(modules)


def test_settings_choose_the_version(shop):
    millis = json.loads((shop / "orders/snapshot/snapshot-1").read_text())["timeMillis"]
    instant = datetime.fromtimestamp(0, timezone(timedelta(hours=8))) + timedelta(milliseconds=millis)
    for settings in [
        {"snapshot": numpy.int64(1)},
        {"tag": "first"},
        {"branch": "fix"},
        {"time": millis},
        {"time": instant},
        {"time": instant.replace(tzinfo=None), "time_zone": "Asia/Shanghai"},
        {"options": {"scan.snapshot-id": 1, "scan.ignore-lost-files": False}},
    ]:
        assert column(scan(shop / "orders", **settings)) == FIRST, settings
    assert column(scan("shop.orders", warehouse=shop.parent, memory="1.5GB", snapshot=None)) == LATEST
    assert column(scan(shop / "orders$snapshots"), "snapshot_id") == [1, 2]
    assert column(scan(shop / "orders", order_by="total DESC", limit=1)) == [4]


def test_changes_carry_their_kind(shop):
    changes = scan(shop / "events", ["id"], options={"incremental-between": "a,b"})
    assert sorted(polars.DataFrame(changes).rows()) == [("+I", 61), ("-D", 60)]


def test_a_scan_stays_at_its_snapshot(copy_of):
    table = copy_of("orders")
    second = table / "snapshot/snapshot-2"
    second.rename(table / "uncommitted")
    eager, lazy = scan(table), paimon_scan.scan_polars(table)
    (table / "uncommitted").rename(second)
    assert (eager.snapshot, column(eager), column(eager)) == (1, FIRST, FIRST)
    assert sorted(lazy.collect()["id"]) == FIRST
    assert column(scan(table)) == LATEST


def test_threads_and_batches_keep_the_order(shop):
    whole = pyarrow.table(scan(shop / "numbers", threads=1))
    batches = [pyarrow.table(batch) for batch in scan(shop / "numbers", threads=3).batches()]
    assert len(batches) > 1 and pyarrow.concat_tables(batches) == whole


def test_pickled_splits_give_the_rows_of_the_scan(shop):
    events = scan(shop / "events", ["id"], "props['src'] = 'web' OR id > 50")
    for size in (None, "1KiB"):
        parts = [pickle.loads(pickle.dumps(part)) for part in events.splits(size)]
        assert len(parts) > (2 if size else 1)
        assert pyarrow.concat_tables(map(pyarrow.table, parts)) == pyarrow.table(events)
    with pytest.raises(paimon_scan.InvalidError, match="limit"):
        scan(shop / "events", limit=1).splits()


def test_a_released_pickle_opens(shop, monkeypatch):
    monkeypatch.chdir(shop)
    assert column(pickle.loads(Path(__file__).with_name("scan-0.1.0.pickle").read_bytes())) == [0, 6, 12, 15]


def test_the_example_spreads_splits_over_processes(shop):
    example = Path(__file__).parents[2] / "examples/python/sum_in_processes.py"
    printed = subprocess.run([sys.executable, example, shop / "numbers", "n"], check=True, capture_output=True)
    assert int(printed.stdout) == sum(range(100_000))


def test_secrets_of_the_environment_reach_no_pickle_and_none_a_repr(shop, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "inherited")
    orders = scan(shop / "orders", storage={"s3.session-token": "given"})
    assert b"given" in pickle.dumps(orders) and b"inherited" not in pickle.dumps(orders)
    assert "given" not in repr(orders)


@pytest.mark.parametrize(
    ("table", "settings", "error", "words"),
    [
        ("order", {}, paimon_scan.NotFoundError, 'did you mean "orders"'),
        ("orders", {"where": "totl > 1"}, paimon_scan.InvalidError, 'did you mean "total"'),
        ("orders", {"options": {"versionAsOf": 1}}, paimon_scan.InvalidError, "no effect"),
        ("orders", {"storage": {"scan.snapshot-id": 1}}, paimon_scan.InvalidError, "no storage option"),
        ("orders", {"limit": -1}, paimon_scan.InvalidError, "0 or more"),
        ("orders", {"threads": 0}, paimon_scan.InvalidError, "1 or more"),
        ("orders", {"snapshot_id": 1}, TypeError, "did you mean 'snapshot'"),
        ("orders", {"snapshot": True}, TypeError, "snapshot must be an integer"),
        ("orders", {"storage": ["k=v"]}, TypeError, "storage must be a Mapping"),
        ("orders", {"order_by": ["id"], "limit": 1}, TypeError, "order_by must be a str"),
        ("orders", {"branch": ""}, paimon_scan.InvalidError, "empty"),
        ("orders", {"paimon_version": "99.0"}, paimon_scan.UnsupportedError, "99"),
        ("orders", {"memory": "1k"}, paimon_scan.MemoryLimitError, "budget"),
        ("notes", {}, paimon_scan.DataError, 'timestamps="micros"'),
    ],
)
def test_failures_are_typed(shop, table, settings, error, words):
    with pytest.raises(error, match=words):
        scan(shop / table, **settings).read()


def test_no_library_takes_a_failed_read_for_a_short_one(copy_of, caplog):
    table = copy_of("numbers")
    lost = next((table / "part=2/bucket-0").iterdir())
    lost.unlink()
    numbers = scan(table)
    for read in (pyarrow.table, polars.DataFrame, lambda rows: duckdb.from_arrow(rows).fetchall()):
        with pytest.raises(Exception, match=lost.name):
            read(numbers)
    batches = numbers.batches()
    for _ in range(2):
        with pytest.raises(FileNotFoundError, match=lost.name):
            list(batches)

    with caplog.at_level(logging.WARNING, "paimon_scan"):
        assert pyarrow.table(scan(table, options={"scan.ignore-lost-files": True})).num_rows == 75_000
    assert lost.name in caplog.text
