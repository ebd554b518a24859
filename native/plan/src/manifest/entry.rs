//! One entry of a manifest. It borrows the decoded bytes, so that a file which is passed over costs no allocation.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::BinaryRow;
use paimon_scan_table::split::{FileMeta, FileStats, Stats};

use super::leaves::{LEAVES, Leaf};
use super::records::{stored_row, text, unsigned};

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Cell<'a> {
    #[default]
    Null,
    Number(i64),
    Bytes(&'a [u8]),
    /// The start and end of its elements among the entry's `items`.
    List(usize, usize),
}

#[derive(Default)]
pub struct Entry<'a> {
    pub(super) cells: [Cell<'a>; LEAVES.len()],
    pub(super) items: Vec<Cell<'a>>,
}

impl<'a> Cell<'a> {
    fn number(self) -> Option<i64> {
        if let Cell::Number(number) = self { Some(number) } else { None }
    }

    fn bytes(self) -> Option<&'a [u8]> {
        if let Cell::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

impl<'a> Entry<'a> {
    /// Checks what the getters take for granted.
    pub(super) fn check(&self) -> Result<()> {
        use Leaf::{Bucket, Kind, Level, Name, Partition, RowCount, SchemaId, Size, TotalBuckets};
        for leaf in [Kind, Partition, Bucket, TotalBuckets, Name, Size, RowCount, SchemaId, Level] {
            if matches!(self.cells[leaf as usize], Cell::Null) {
                return Err(Error::corrupt(format!("an entry has no {}", LEAVES[leaf as usize].path.join("."))));
            }
        }
        let fits = |leaf| i32::try_from(self.required(leaf)).is_ok();
        match (0..=1).contains(&self.required(Kind)) && [Bucket, TotalBuckets, Level].into_iter().all(fits) {
            true => Ok(()),
            false => Err(Error::corrupt("an entry's kind, bucket or level is out of range")),
        }
    }

    fn number(&self, leaf: Leaf) -> Option<i64> {
        self.cells[leaf as usize].number()
    }

    fn required(&self, leaf: Leaf) -> i64 {
        self.number(leaf).unwrap_or_default()
    }

    fn bytes(&self, leaf: Leaf) -> Option<&'a [u8]> {
        self.cells[leaf as usize].bytes()
    }

    fn list(&self, leaf: Leaf) -> Option<&[Cell<'a>]> {
        if let Cell::List(start, end) = self.cells[leaf as usize] { self.items.get(start..end) } else { None }
    }

    pub fn is_addition(&self) -> bool {
        self.required(Leaf::Kind) == 0
    }

    /// The stored row. Like Paimon, we tell partitions apart by these bytes.
    pub fn partition_bytes(&self) -> &'a [u8] {
        self.bytes(Leaf::Partition).unwrap_or_default()
    }

    pub fn partition(&self) -> Result<BinaryRow> {
        stored_row(self.bytes(Leaf::Partition))
    }

    pub fn bucket(&self) -> i32 {
        self.required(Leaf::Bucket) as i32
    }

    pub fn total_buckets(&self) -> i32 {
        self.required(Leaf::TotalBuckets) as i32
    }

    pub fn size(&self) -> i64 {
        self.required(Leaf::Size)
    }

    pub fn row_count(&self) -> i64 {
        self.required(Leaf::RowCount)
    }

    /// The writer's wall clock, in milliseconds.
    pub fn creation_time(&self) -> Option<i64> {
        self.number(Leaf::CreationTime)
    }

    pub(crate) fn level(&self) -> i32 {
        self.required(Leaf::Level) as i32
    }

    pub(crate) fn schema_id(&self) -> i64 {
        self.required(Leaf::SchemaId)
    }

    /// What a deletion must repeat to cancel an addition. The name is not enough: a compaction promotes a file by
    /// deleting it at one level and adding it at another.
    pub(super) fn write_identity(&self, out: &mut Vec<u8>) {
        out.clear();
        out.extend_from_slice(&self.bucket().to_le_bytes());
        out.extend_from_slice(&self.level().to_le_bytes());
        let fixed = [Leaf::Partition, Leaf::Name, Leaf::EmbeddedIndex, Leaf::ExternalPath].map(|leaf| self.bytes(leaf));
        for part in
            fixed.into_iter().chain(self.list(Leaf::ExtraFiles).unwrap_or_default().iter().map(|name| name.bytes()))
        {
            out.extend_from_slice(&part.map_or(u32::MAX, |part| part.len() as u32).to_le_bytes());
            out.extend_from_slice(part.unwrap_or_default());
        }
    }

    /// Needs [`Detail::Files`](super::Detail::Files). If statistics were not decoded, the file says that it has none.
    pub fn meta(&self) -> Result<FileMeta> {
        let sequence = |leaf| self.number(leaf).ok_or_else(|| Error::corrupt("an entry has no sequence numbers"));
        let names = |leaf| {
            let name = |name: &Cell| text(name.bytes().unwrap_or_default());
            self.list(leaf).map(|names| names.iter().map(name).collect::<Result<Vec<_>>>()).transpose()
        };
        let numbers = |leaf| self.list(leaf).map(|numbers| numbers.iter().map(|number| number.number()));
        let stats = |min, max, null_counts| {
            let null_counts = numbers(null_counts).map_or_else(Vec::new, Iterator::collect);
            Ok::<_, Error>(Stats { min: stored_row(self.bytes(min))?, max: stored_row(self.bytes(max))?, null_counts })
        };
        let has_statistics = self.bytes(Leaf::MinValues).is_some();
        Ok(FileMeta {
            name: text(self.bytes(Leaf::Name).unwrap_or_default())?,
            size: unsigned(self.size())?,
            row_count: unsigned(self.row_count())?,
            min_key: stored_row(self.bytes(Leaf::MinKey))?,
            max_key: stored_row(self.bytes(Leaf::MaxKey))?,
            stats: FileStats::new(
                stats(Leaf::MinKeyValues, Leaf::MaxKeyValues, Leaf::KeyNullCounts)?,
                stats(Leaf::MinValues, Leaf::MaxValues, Leaf::NullCounts)?,
            ),
            min_sequence_number: sequence(Leaf::MinSequenceNumber)?,
            max_sequence_number: sequence(Leaf::MaxSequenceNumber)?,
            schema_id: self.schema_id(),
            level: self.level(),
            extra_files: names(Leaf::ExtraFiles)?.unwrap_or_default(),
            creation_time: self.creation_time(),
            delete_row_count: self.number(Leaf::DeleteRowCount),
            embedded_index: self.bytes(Leaf::EmbeddedIndex).map(<[u8]>::to_vec),
            file_source: self.number(Leaf::Source).map(|source| source as i8),
            value_stats_columns: if has_statistics { names(Leaf::StatsColumns)? } else { Some(Vec::new()) },
            external_path: self.bytes(Leaf::ExternalPath).map(text).transpose()?,
            first_row_id: self.number(Leaf::FirstRowId),
            write_columns: names(Leaf::WriteColumns)?,
            write_column_sequences: numbers(Leaf::WriteColumnSequences).map(|numbers| numbers.flatten().collect()),
        })
    }
}
