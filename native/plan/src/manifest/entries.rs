//! The entries of a manifest. They stay in columns, so that a file which is pruned costs no allocation.

use std::sync::Arc;

use arrow::array::{BinaryViewArray, Int8Array, Int32Array, Int64Array};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::TypeKind::{self, BigInt, Int, Row, Timestamp, TinyInt};
use paimon_scan_table::split::{FileMeta, Stats};
use paimon_scan_table::{BinaryRow, Field};

use super::Manifest;
use super::records::{
    Columns, List, Records, StatsColumn, array_of, bytes, fields, number, stats_type, stored_row, text, unsigned,
};
use crate::{Branch, as_damage};

/// How much of each entry is decoded. Statistics are most of a manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// What identifies a file, and its size, rows and age.
    Summary,
    /// All that a reader needs: everything but statistics.
    Files,
    Statistics,
}

pub struct EntryReader {
    records: Records,
    path: Arc<str>,
    detail: Detail,
    /// The entries that the list promises and that have not come yet.
    expected: i128,
}

/// Consecutive entries of one manifest.
pub struct Entries {
    path: Arc<str>,
    kinds: Int8Array,
    partitions: BinaryViewArray,
    buckets: Int32Array,
    total_buckets: Int32Array,
    names: BinaryViewArray,
    sizes: Int64Array,
    row_counts: Int64Array,
    schema_ids: Int64Array,
    levels: Int32Array,
    extra_files: List<BinaryViewArray>,
    creation_times: Int64Array,
    embedded_indexes: BinaryViewArray,
    external_paths: BinaryViewArray,
    files: Option<FileColumns>,
    statistics: Option<StatisticsColumns>,
}

struct FileColumns {
    min_keys: BinaryViewArray,
    max_keys: BinaryViewArray,
    min_sequence_numbers: Int64Array,
    max_sequence_numbers: Int64Array,
    delete_row_counts: Int64Array,
    sources: Int8Array,
    first_row_ids: Int64Array,
    write_columns: List<BinaryViewArray>,
    write_column_sequences: List<Int64Array>,
}

struct StatisticsColumns {
    keys: StatsColumn,
    values: StatsColumn,
    value_columns: List<BinaryViewArray>,
}

fn entry_fields(detail: Detail) -> Vec<Field> {
    use Detail::{Files, Statistics, Summary};
    let names = || array_of(TypeKind::STRING);
    let file = [
        ("_FILE_NAME", TypeKind::STRING, Summary),
        ("_FILE_SIZE", BigInt, Summary),
        ("_ROW_COUNT", BigInt, Summary),
        ("_MIN_KEY", TypeKind::BYTES, Files),
        ("_MAX_KEY", TypeKind::BYTES, Files),
        ("_KEY_STATS", stats_type(), Statistics),
        ("_VALUE_STATS", stats_type(), Statistics),
        ("_MIN_SEQUENCE_NUMBER", BigInt, Files),
        ("_MAX_SEQUENCE_NUMBER", BigInt, Files),
        ("_SCHEMA_ID", BigInt, Summary),
        ("_LEVEL", Int, Summary),
        ("_EXTRA_FILES", names(), Summary),
        ("_CREATION_TIME", Timestamp(3), Summary),
        ("_DELETE_ROW_COUNT", BigInt, Files),
        ("_EMBEDDED_FILE_INDEX", TypeKind::BYTES, Summary),
        ("_FILE_SOURCE", TinyInt, Files),
        ("_VALUE_STATS_COLS", names(), Statistics),
        ("_EXTERNAL_PATH", TypeKind::STRING, Summary),
        ("_FIRST_ROW_ID", BigInt, Files),
        ("_WRITE_COLS", names(), Files),
        ("_WRITE_COLS_SEQUENCES", array_of(BigInt), Files),
    ];
    let wanted = file.into_iter().zip(0..).filter(|((.., needed_from), _)| *needed_from <= detail);
    let file = Row(wanted.map(|((name, kind, _), id)| Field::new(id, name, kind)).collect());
    fields([
        ("_KIND", TinyInt),
        ("_PARTITION", TypeKind::BYTES),
        ("_BUCKET", Int),
        ("_TOTAL_BUCKETS", Int),
        ("_FILE", file),
    ])
}

impl EntryReader {
    pub fn open(branch: &Branch, manifest: &Manifest, detail: Detail) -> Result<Self> {
        let records = Records::open(branch, &manifest.name, Some(manifest.size), entry_fields(detail))?;
        let expected = i128::from(manifest.added_files) + i128::from(manifest.deleted_files);
        Ok(Self { path: records.path().into(), records, detail, expected })
    }

    pub fn next_entries(&mut self) -> Result<Option<Entries>> {
        let entries = self.records.next(|columns, _| Entries::new(&columns, self.detail, self.path.clone()))?;
        self.expected -= entries.as_ref().map_or(0, |entries| entries.rows().len() as i128);
        if self.expected < 0 || (entries.is_none() && self.expected > 0) {
            return Err(Error::corrupt(format!(
                "file {}: it does not hold as many entries as its list says",
                self.path
            )));
        }
        Ok(entries)
    }
}

impl Entries {
    fn new(columns: &Columns, detail: Detail, path: Arc<str>) -> Result<Entries> {
        columns.require(&["_KIND", "_PARTITION", "_BUCKET", "_TOTAL_BUCKETS", "_FILE"])?;
        let file = columns.row("_FILE")?;
        file.require(&["_FILE_NAME", "_FILE_SIZE", "_ROW_COUNT", "_SCHEMA_ID", "_LEVEL"])?;
        let kinds: Int8Array = columns.numbers("_KIND")?;
        if let Some(kind) = kinds.values().iter().find(|kind| !(0..=1).contains(*kind)) {
            return Err(Error::corrupt(format!("an entry has the unknown kind {kind}")));
        }
        let files = || {
            file.require(&["_MIN_SEQUENCE_NUMBER", "_MAX_SEQUENCE_NUMBER"])?;
            Ok::<_, Error>(FileColumns {
                min_keys: file.bytes("_MIN_KEY")?,
                max_keys: file.bytes("_MAX_KEY")?,
                min_sequence_numbers: file.numbers("_MIN_SEQUENCE_NUMBER")?,
                max_sequence_numbers: file.numbers("_MAX_SEQUENCE_NUMBER")?,
                delete_row_counts: file.numbers("_DELETE_ROW_COUNT")?,
                sources: file.numbers("_FILE_SOURCE")?,
                first_row_ids: file.numbers("_FIRST_ROW_ID")?,
                write_columns: file.names("_WRITE_COLS")?,
                write_column_sequences: file.longs("_WRITE_COLS_SEQUENCES")?,
            })
        };
        let statistics = || {
            let (keys, values) = (file.stats("_KEY_STATS")?, file.stats("_VALUE_STATS")?);
            Ok::<_, Error>(StatisticsColumns { keys, values, value_columns: file.names("_VALUE_STATS_COLS")? })
        };
        Ok(Entries {
            path,
            kinds,
            partitions: columns.bytes("_PARTITION")?,
            buckets: columns.numbers("_BUCKET")?,
            total_buckets: columns.numbers("_TOTAL_BUCKETS")?,
            names: file.bytes("_FILE_NAME")?,
            sizes: file.numbers("_FILE_SIZE")?,
            row_counts: file.numbers("_ROW_COUNT")?,
            schema_ids: file.numbers("_SCHEMA_ID")?,
            levels: file.numbers("_LEVEL")?,
            extra_files: file.names("_EXTRA_FILES")?,
            creation_times: file.numbers("_CREATION_TIME")?,
            embedded_indexes: file.bytes("_EMBEDDED_FILE_INDEX")?,
            external_paths: file.bytes("_EXTERNAL_PATH")?,
            files: (detail >= Detail::Files).then(files).transpose()?,
            statistics: (detail >= Detail::Statistics).then(statistics).transpose()?,
        })
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.kinds.len()
    }

    pub fn is_addition(&self, row: usize) -> bool {
        self.kinds.value(row) == 0
    }

    /// The stored row. Like Paimon, we tell partitions apart by these bytes.
    pub fn partition_bytes(&self, row: usize) -> &[u8] {
        self.partitions.value(row)
    }

    pub fn partition(&self, row: usize) -> Result<BinaryRow> {
        self.checked(stored_row(&self.partitions, row))
    }

    pub fn bucket(&self, row: usize) -> i32 {
        self.buckets.value(row)
    }

    pub fn total_buckets(&self, row: usize) -> i32 {
        self.total_buckets.value(row)
    }

    pub fn size(&self, row: usize) -> i64 {
        self.sizes.value(row)
    }

    pub fn row_count(&self, row: usize) -> i64 {
        self.row_counts.value(row)
    }

    /// The writer's wall clock, in milliseconds.
    pub fn creation_time(&self, row: usize) -> Option<i64> {
        number(&self.creation_times, row)
    }

    pub(crate) fn name(&self, row: usize) -> &[u8] {
        self.names.value(row)
    }

    pub(crate) fn level(&self, row: usize) -> i32 {
        self.levels.value(row)
    }

    pub(crate) fn schema_id(&self, row: usize) -> i64 {
        self.schema_ids.value(row)
    }

    /// Writes what a deletion must repeat to cancel an addition. The name is not enough: a compaction promotes a file
    /// by deleting it at one level and adding it at another.
    pub(super) fn write_identity(&self, row: usize, out: &mut Vec<u8>) {
        out.clear();
        out.extend_from_slice(&self.bucket(row).to_le_bytes());
        out.extend_from_slice(&self.level(row).to_le_bytes());
        let fixed =
            [&self.partitions, &self.names, &self.embedded_indexes, &self.external_paths].map(|a| bytes(a, row));
        let extra =
            self.extra_files.range(row).unwrap_or_default().map(|index| bytes(&self.extra_files.elements, index));
        for part in fixed.into_iter().chain(extra) {
            out.extend_from_slice(&part.map_or(u32::MAX, |part| part.len() as u32).to_le_bytes());
            out.extend_from_slice(part.unwrap_or_default());
        }
    }

    /// Needs [`Detail::Files`]. Without [`Detail::Statistics`] the file says that it has none.
    pub fn meta(&self, row: usize) -> Result<FileMeta> {
        let files = self.files.as_ref().ok_or_else(|| Error::internal("only a summary of the entries was decoded"))?;
        self.checked(self.build_meta(files, row))
    }

    fn build_meta(&self, files: &FileColumns, row: usize) -> Result<FileMeta> {
        let (key_stats, value_stats, value_stats_columns) = match &self.statistics {
            Some(stats) => (stats.keys.get(row)?, stats.values.get(row)?, stats.value_columns.texts(row)?),
            None => (Stats::default(), Stats::default(), Some(Vec::new())),
        };
        let sequences = &files.write_column_sequences;
        Ok(FileMeta {
            name: text(self.name(row))?,
            size: unsigned(self.size(row))?,
            row_count: unsigned(self.row_count(row))?,
            min_key: stored_row(&files.min_keys, row)?,
            max_key: stored_row(&files.max_keys, row)?,
            key_stats,
            value_stats,
            min_sequence_number: files.min_sequence_numbers.value(row),
            max_sequence_number: files.max_sequence_numbers.value(row),
            schema_id: self.schema_id(row),
            level: self.level(row),
            extra_files: self.extra_files.texts(row)?.unwrap_or_default(),
            creation_time: self.creation_time(row),
            delete_row_count: number(&files.delete_row_counts, row),
            embedded_index: bytes(&self.embedded_indexes, row).map(<[u8]>::to_vec),
            file_source: number(&files.sources, row),
            value_stats_columns,
            external_path: bytes(&self.external_paths, row).map(text).transpose()?,
            first_row_id: number(&files.first_row_ids, row),
            write_columns: files.write_columns.texts(row)?,
            write_column_sequences: sequences.range(row).map(|range| sequences.elements.values()[range].to_vec()),
        })
    }

    fn checked<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(as_damage).within(|| format!("file {}", self.path))
    }
}
