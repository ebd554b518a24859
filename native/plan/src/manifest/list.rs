//! Manifest lists.

use std::ops::RangeInclusive;

use arrow::datatypes::{Int32Type, Int64Type};
use paimon_scan_error::Result;
use paimon_scan_table::TypeKind::{self, BigInt, Int, Row};
use paimon_scan_table::Value;
use paimon_scan_table::split::Stats;

use super::records::{Columns, MetadataFile, array_of, fields, number, stored_row, text, unsigned};
use crate::{ListKind, OpenBranch, Snapshot};

/// What a list says of one manifest.
#[derive(Clone, Debug)]
pub struct Manifest {
    pub name: String,
    pub size: u64,
    pub added_files: u64,
    pub deleted_files: u64,
    pub schema_id: i64,
    pub partition_stats: Stats,
    pub buckets: Option<RangeInclusive<i32>>,
    pub levels: Option<RangeInclusive<i32>>,
    pub min_row_id: Option<i64>,
    pub max_row_id: Option<i64>,
}

/// The manifests of those of the lists that the snapshot has, in order.
pub fn read_lists(branch: &OpenBranch, snapshot: &Snapshot, kinds: &[ListKind]) -> Result<Vec<Manifest>> {
    let mut manifests = Vec::new();
    for (name, size) in kinds.iter().filter_map(|&kind| snapshot.list(kind)) {
        let bounds = TypeKind::BYTES;
        let stats =
            fields([("_MIN_VALUES", bounds.clone()), ("_MAX_VALUES", bounds), ("_NULL_COUNTS", array_of(BigInt))]);
        let fields = fields([
            ("_FILE_NAME", TypeKind::STRING),
            ("_FILE_SIZE", BigInt),
            ("_NUM_ADDED_FILES", BigInt),
            ("_NUM_DELETED_FILES", BigInt),
            ("_PARTITION_STATS", Row(stats)),
            ("_SCHEMA_ID", BigInt),
            ("_MIN_BUCKET", Int),
            ("_MAX_BUCKET", Int),
            ("_MIN_LEVEL", Int),
            ("_MAX_LEVEL", Int),
            ("_MIN_ROW_ID", BigInt),
            ("_MAX_ROW_ID", BigInt),
        ]);
        manifests.append(&mut MetadataFile::open(branch, name, size, fields)?.collect(convert)?);
    }
    Ok(manifests)
}

fn convert(columns: Columns, rows: usize) -> Result<Vec<Manifest>> {
    columns.require(&["_FILE_NAME", "_FILE_SIZE", "_NUM_ADDED_FILES", "_NUM_DELETED_FILES", "_SCHEMA_ID"])?;
    let (names, stats) = (columns.bytes("_FILE_NAME")?, columns.any("_PARTITION_STATS")?);
    let manifest = |row| {
        let long = |name| columns.numbers::<Int64Type>(name).map(|array| number(&array, row));
        let int = |name| columns.numbers::<Int32Type>(name).map(|array| number(&array, row));
        let count = |name| unsigned(long(name)?.unwrap_or_default());
        Ok(Manifest {
            name: text(names.value(row))?,
            size: count("_FILE_SIZE")?,
            added_files: count("_NUM_ADDED_FILES")?,
            deleted_files: count("_NUM_DELETED_FILES")?,
            schema_id: long("_SCHEMA_ID")?.unwrap_or_default(),
            partition_stats: partition_stats(&Value::at(stats, row)?)?,
            buckets: int("_MIN_BUCKET")?.zip(int("_MAX_BUCKET")?).map(|(min, max)| min..=max),
            levels: int("_MIN_LEVEL")?.zip(int("_MAX_LEVEL")?).map(|(min, max)| min..=max),
            min_row_id: long("_MIN_ROW_ID")?,
            max_row_id: long("_MAX_ROW_ID")?,
        })
    };
    (0..rows).map(manifest).collect()
}

fn partition_stats(value: &Value) -> Result<Stats> {
    let [min, max, null_counts] = value.parts() else { return Ok(Stats::default()) };
    let null_counts = null_counts.parts().iter().map(Value::as_int).collect();
    Ok(Stats { min: stored_row(min.as_bytes())?, max: stored_row(max.as_bytes())?, null_counts })
}
