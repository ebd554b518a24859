//! The columns that give each row's file and its position there.

use arrow::array::{Array, AsArray};
use arrow::datatypes::{Int32Type, Int64Type};
use paimon_scan_scan::Scan;
use serde_json::{Value as Json, json};

use crate::table::{Table, batches, inserts};

const COLUMNS: [&str; 4] = ["k", "__paimon_file_path", "__paimon_file_number", "__paimon_row_index"];
/// A key is this many times its file's number, plus its position.
const APART: i64 = 10_000;

fn places(mut scan: Scan) -> Vec<(i64, String, i64, i64)> {
    let mut rows = Vec::new();
    for batch in batches(&mut scan) {
        let (keys, paths) = (batch.column(0).as_primitive::<Int64Type>(), batch.column(1).as_string::<i32>());
        let (files, positions) =
            (batch.column(2).as_primitive::<Int32Type>(), batch.column(3).as_primitive::<Int64Type>());
        let place = |row| (keys.value(row), paths.value(row).into(), files.value(row).into(), positions.value(row));
        rows.extend((0..keys.len()).map(place));
    }
    rows
}

#[test]
fn places_hold_under_any_filter_in_parts_and_on_threads() {
    let (mut table, mut random) = (Table::new(false), fastrand::Rng::with_seed(1));
    let files = [0, 1, 2, 3, 4].map(|file| table.write(&inserts(file * APART..file * APART + 1500, "a")));
    let splits = [table.split(&files[..2]), table.split(&files[2..3]), table.split(&files[3..])];
    for turn in 0..24 {
        let from = random.i64(0..4) * APART + random.i64(0..1500);
        let mut keys: Vec<i64> = (0..200).map(|_| random.i64(0..5) * APART + random.i64(0..1500)).collect();
        let filter = if random.bool() {
            json!({"op": "in", "column": "k", "values": keys})
        } else {
            keys = (from..5 * APART).filter(|key| (7..1500).contains(&(key % APART))).collect();
            let late = json!({"op": "ge", "column": "__paimon_row_index", "value": 7});
            json!({"op": "and", "args": [{"op": "ge", "column": "k", "value": from}, late]})
        };
        keys.sort_unstable();
        keys.dedup();
        let read =
            |options| places(table.open(json!({"columns": COLUMNS, "filter": filter}), &splits, options).unwrap());
        let rows = if turn % 3 == 0 {
            let mut rows: Vec<_> =
                (0..3).flat_map(|index| read(json!({"part": {"index": index, "count": 3}}))).collect();
            rows.sort();
            rows
        } else {
            read(json!({"threads": turn % 3 * 2 - 1, "batchRows": random.usize(8..40)}))
        };
        let path = |key: i64| format!("{}/data-{}.parquet", table.folder.path().display(), key / APART + 1);
        assert_eq!(rows, keys.iter().map(|&key| (key, path(key), key / APART, key % APART)).collect::<Vec<_>>());
    }
}

#[test]
fn merged_rows_have_no_place() {
    let mut table = Table::new(true);
    let files = [table.write(&inserts(0..5, "a")), table.write(&inserts(3..8, "b"))];
    for system_table in [Json::Null, json!("audit_log"), json!("binlog")] {
        let query = json!({"columns": COLUMNS, "systemTable": system_table});
        let read = batches(&mut table.open(query, &[table.split(&files)], json!({})).unwrap());
        for column in 1..4 {
            assert_eq!(read.iter().map(|batch| batch.column(column).null_count()).sum::<usize>(), 8);
        }
    }
}

#[test]
fn a_tables_own_column_keeps_such_a_name() {
    let mut table = Table::new(false);
    let splits = [table.write(&inserts(5..7, "a"))].map(|file| table.split(&[file]));
    let stored = table.descriptor(json!({}))["schema"].clone();
    let mut renamed = stored.clone();
    (renamed["id"], renamed["fields"][0]["name"]) = (json!(1), json!("__PAIMON_ROW_INDEX"));
    let columns = json!(["__paimon_row_index", 2_147_483_547]);
    let query = json!({"schema": renamed, "schemas": [stored], "caseSensitive": false, "columns": columns});
    let read = batches(&mut table.open(query, &splits, json!({})).unwrap());
    let values = |column: usize| read[0].column(column).as_primitive::<Int64Type>().values().to_vec();
    assert_eq!([values(0), values(1)], [[5, 6], [0, 1]]);
}
