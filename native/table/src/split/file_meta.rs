//! What a split or a manifest says of one data file.

use paimon_scan_error::{Context, Error, Result};

use crate::binary_row::RowView;
use crate::{BinaryRow, DataType, Field, TypeKind, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileMeta {
    pub name: String,
    pub size: u64,
    /// With retractions and the rows that a deletion vector hides.
    pub row_count: u64,
    pub min_key: BinaryRow,
    pub max_key: BinaryRow,
    pub stats: FileStats,
    pub min_sequence_number: i64,
    pub max_sequence_number: i64,
    pub schema_id: i64,
    pub level: i32,
    pub extra_files: Vec<String>,
    /// The writer's wall clock, in milliseconds.
    pub creation_time: Option<i64>,
    pub delete_row_count: Option<i64>,
    pub embedded_index: Option<Vec<u8>>,
    /// 0 for a file that a writer appended, 1 for one that a compaction made.
    pub file_source: Option<i8>,
    /// The columns that the statistics of values cover; `None` means all.
    pub value_stats_columns: Option<Vec<String>>,
    pub external_path: Option<String>,
    pub first_row_id: Option<i64>,
    /// The columns that the file holds, by their names in its schema; `None` means all.
    pub write_columns: Option<Vec<String>>,
    pub write_column_sequences: Option<Vec<i64>>,
}

/// Bounds per column, in the types of the file's own schema.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    pub min: BinaryRow,
    pub max: BinaryRow,
    pub null_counts: Vec<Option<i64>>,
}

/// The statistics of a file's keys and values. Most plans leave them out, so they take no room until they are set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileStats(Option<Box<(Stats, Stats)>>);

static NO_STATS: Stats = Stats { min: BinaryRow::EMPTY, max: BinaryRow::EMPTY, null_counts: Vec::new() };

impl FileStats {
    pub fn new(keys: Stats, values: Stats) -> Self {
        Self((keys != NO_STATS || values != NO_STATS).then(|| Box::new((keys, values))))
    }

    pub fn keys(&self) -> &Stats {
        self.0.as_ref().map_or(&NO_STATS, |both| &both.0)
    }

    pub fn values(&self) -> &Stats {
        self.0.as_ref().map_or(&NO_STATS, |both| &both.1)
    }

    pub fn values_mut(&mut self) -> &mut Stats {
        &mut self.0.get_or_insert_default().1
    }
}

/// The fields of a serialized `DataFileMeta`. Those that its version lacks read as NULL.
struct Fields<'a> {
    row: RowView<'a>,
    count: usize,
}

fn array_of(kind: TypeKind) -> TypeKind {
    TypeKind::Array(Box::new(kind.into()))
}

fn text(value: &Value) -> Result<String> {
    let text = value.as_bytes().and_then(|bytes| std::str::from_utf8(bytes).ok());
    text.map(str::to_owned).ok_or_else(|| Error::invalid("a name is NULL or not UTF-8"))
}

fn stored_row(value: &Value) -> Result<BinaryRow> {
    value.as_bytes().map_or_else(|| Ok(BinaryRow::default()), BinaryRow::from_stored)
}

impl Fields<'_> {
    fn get(&self, index: usize, kind: TypeKind) -> Result<Option<Value>> {
        let value = if index < self.count { self.row.get(index, &DataType::from(kind))? } else { Value::Null };
        Ok(Some(value).filter(|value| !value.is_null()))
    }

    fn integer(&self, index: usize, kind: TypeKind) -> Result<Option<i64>> {
        Ok(self.get(index, kind)?.and_then(|value| value.as_int()))
    }

    fn required<T: TryFrom<i64>>(&self, index: usize, kind: TypeKind, name: &str) -> Result<T> {
        let value = self.integer(index, kind)?.and_then(|value| value.try_into().ok());
        value.ok_or_else(|| Error::invalid(format!("its {name} is NULL or out of range")))
    }

    fn names(&self, index: usize) -> Result<Option<Vec<String>>> {
        self.get(index, array_of(TypeKind::STRING))?.map(|list| list.parts().iter().map(text).collect()).transpose()
    }

    fn key(&self, index: usize) -> Result<BinaryRow> {
        stored_row(&self.get(index, TypeKind::BYTES)?.unwrap_or(Value::Null))
    }

    fn stats(&self, index: usize) -> Result<Stats> {
        let parts = [TypeKind::BYTES, TypeKind::BYTES, array_of(TypeKind::BigInt)].map(|kind| Field::new(0, "", kind));
        let stats = self.get(index, TypeKind::Row(parts.into()))?.unwrap_or(Value::Null);
        let [min, max, null_counts] = stats.parts() else { return Ok(Stats::default()) };
        let null_counts = null_counts.parts().iter().map(Value::as_int).collect();
        Ok(Stats { min: stored_row(min)?, max: stored_row(max)?, null_counts })
    }
}

impl FileMeta {
    /// The least and the greatest sequence number. Some writers leave them at 0 or otherwise too close for the file's
    /// rows, and are not believed.
    pub fn sequence_span(&self) -> Option<(i64, i64)> {
        let (first, last) = (self.min_sequence_number, self.max_sequence_number);
        (0 <= first && first <= last && last.abs_diff(first) + 1 >= self.row_count).then_some((first, last))
    }

    /// Parses a binary row of `count` fields; the split's version gives the count.
    pub(super) fn decode(bytes: &[u8], count: usize) -> Result<FileMeta> {
        let fields = Fields { row: RowView::new(count, bytes)?, count };
        let name = text(&fields.get(0, TypeKind::STRING)?.unwrap_or(Value::Null))?;
        let meta = Self::from_fields(&fields).within(|| format!("the entry of file {name}"))?;
        Ok(FileMeta { name, ..meta })
    }

    fn from_fields(fields: &Fields) -> Result<FileMeta> {
        use TypeKind::{BigInt, Int, Timestamp, TinyInt};
        let sequences = fields.get(20, array_of(BigInt))?;
        Ok(FileMeta {
            name: String::new(),
            size: fields.required(1, BigInt, "size")?,
            row_count: fields.required(2, BigInt, "row count")?,
            min_key: fields.key(3)?,
            max_key: fields.key(4)?,
            stats: FileStats::new(fields.stats(5)?, fields.stats(6)?),
            min_sequence_number: fields.required(7, BigInt, "first sequence number")?,
            max_sequence_number: fields.required(8, BigInt, "last sequence number")?,
            schema_id: fields.required(9, BigInt, "schema id")?,
            level: fields.required(10, Int, "level")?,
            extra_files: fields.names(11)?.unwrap_or_default(),
            creation_time: fields.integer(12, Timestamp(3))?,
            delete_row_count: fields.integer(13, BigInt)?,
            embedded_index: fields.get(14, TypeKind::BYTES)?.and_then(|index| index.as_bytes().map(<[u8]>::to_vec)),
            file_source: fields.integer(15, TinyInt)?.map(|source| source as i8),
            value_stats_columns: fields.names(16)?,
            external_path: fields.get(17, TypeKind::STRING)?.as_ref().map(text).transpose()?,
            first_row_id: fields.integer(18, BigInt)?,
            write_columns: fields.names(19)?,
            write_column_sequences: sequences.map(|list| list.parts().iter().filter_map(Value::as_int).collect()),
        })
    }
}
