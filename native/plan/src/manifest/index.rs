//! The index manifest: every index file of a snapshot.

use arrow::datatypes::{Int8Type, Int32Type, Int64Type};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::TypeKind::{self, BigInt, Int, Row, TinyInt};
use paimon_scan_table::{BinaryRow, Value};

use super::records::{Columns, MetadataFile, array_of, bytes, fields, stored_row, text, unsigned};
use crate::{OpenBranch, Snapshot};

#[derive(Clone, Debug)]
pub struct IndexFile {
    pub partition: BinaryRow,
    pub bucket: i32,
    pub index_type: String,
    pub name: String,
    pub size: i64,
    pub row_count: i64,
    pub external_path: Option<String>,
    pub deletions: Option<Vec<DeletionRange>>,
    pub global: Option<GlobalIndex>,
}

/// Where in an index file the deletion vector of one data file is.
#[derive(Clone, Debug)]
pub struct DeletionRange {
    pub data_file: String,
    pub offset: u64,
    pub length: u64,
    pub cardinality: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct GlobalIndex {
    pub first_row_id: i64,
    pub last_row_id: i64,
    pub field_id: i64,
    pub extra_field_ids: Vec<i64>,
}

impl IndexFile {
    /// The ranges, if this is a file of deletion vectors.
    pub fn deletion_vectors(&self) -> &[DeletionRange] {
        self.deletions.as_deref().filter(|_| self.index_type == "DELETION_VECTORS").unwrap_or_default()
    }
}

pub fn read_index_manifest(branch: &OpenBranch, snapshot: &Snapshot) -> Result<Vec<IndexFile>> {
    let Some(name) = snapshot.text("indexManifest") else { return Ok(Vec::new()) };
    let range = fields([("f0", TypeKind::STRING), ("f1", Int), ("f2", Int), ("_CARDINALITY", BigInt)]);
    let global = fields([
        ("_ROW_RANGE_START", BigInt),
        ("_ROW_RANGE_END", BigInt),
        ("_INDEX_FIELD_ID", Int),
        ("_EXTRA_FIELD_IDS", array_of(Int)),
    ]);
    let fields = fields([
        ("_KIND", TinyInt),
        ("_PARTITION", TypeKind::BYTES),
        ("_BUCKET", Int),
        ("_INDEX_TYPE", TypeKind::STRING),
        ("_FILE_NAME", TypeKind::STRING),
        ("_FILE_SIZE", BigInt),
        ("_ROW_COUNT", BigInt),
        ("_DELETIONS_VECTORS_RANGES", array_of(Row(range))),
        ("_EXTERNAL_PATH", TypeKind::STRING),
        ("_GLOBAL_INDEX", Row(global)),
    ]);
    MetadataFile::open(branch, name, None, fields)?.collect(convert)
}

fn convert(columns: Columns, rows: usize) -> Result<Vec<IndexFile>> {
    columns.require(&["_KIND", "_PARTITION", "_BUCKET", "_INDEX_TYPE", "_FILE_NAME", "_FILE_SIZE", "_ROW_COUNT"])?;
    if columns.numbers::<Int8Type>("_KIND")?.values().iter().any(|&kind| kind != 0) {
        return Err(Error::corrupt("an index manifest holds an entry that is not an addition"));
    }
    let file = |row| {
        let ranges = Value::at(columns.any("_DELETIONS_VECTORS_RANGES")?, row)?;
        Ok(IndexFile {
            partition: stored_row(bytes(&columns.bytes("_PARTITION")?, row))?,
            bucket: columns.numbers::<Int32Type>("_BUCKET")?.value(row),
            index_type: text(columns.bytes("_INDEX_TYPE")?.value(row))?,
            name: text(columns.bytes("_FILE_NAME")?.value(row))?,
            size: columns.numbers::<Int64Type>("_FILE_SIZE")?.value(row),
            row_count: columns.numbers::<Int64Type>("_ROW_COUNT")?.value(row),
            external_path: bytes(&columns.bytes("_EXTERNAL_PATH")?, row).map(text).transpose()?,
            deletions: (!ranges.is_null()).then(|| ranges.parts().iter().map(range).collect()).transpose()?,
            global: global(&Value::at(columns.any("_GLOBAL_INDEX")?, row)?),
        })
    };
    (0..rows).map(file).collect()
}

fn range(value: &Value) -> Result<DeletionRange> {
    let [Value::Bytes(name), Value::Int(offset), Value::Int(length), cardinality] = value.parts() else {
        return Err(Error::corrupt("the range of a deletion vector is incomplete"));
    };
    let cardinality = cardinality.as_int().and_then(|count| count.try_into().ok());
    Ok(DeletionRange { data_file: text(name)?, offset: unsigned(*offset)?, length: unsigned(*length)?, cardinality })
}

fn global(value: &Value) -> Option<GlobalIndex> {
    let [first, last, field, extra] = value.parts() else { return None };
    Some(GlobalIndex {
        first_row_id: first.as_int()?,
        last_row_id: last.as_int()?,
        field_id: field.as_int()?,
        extra_field_ids: extra.parts().iter().filter_map(Value::as_int).collect(),
    })
}
