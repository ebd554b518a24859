//! Splits: the files that one task reads, as Paimon serializes them.

mod decode;
mod encode;
mod file_meta;
mod java_object;
mod piece;
pub mod sections;
#[cfg(test)]
mod tests;

pub use file_meta::{FileMeta, FileStats, Stats};
pub use piece::{PIECE_MAGIC, Piece, Place};

use crate::{BinaryRow, BranchId, RowRanges};

/// The first bytes of Paimon's envelope.
pub const ENVELOPE_MAGIC: &[u8] = b"SPLIT_V1";
/// The first bytes of a `DataSplit` from version 2 on.
pub const DATA_MAGIC: [u8; 8] = (-2_394_839_472_490_812_314_i64).to_be_bytes();
/// The first bytes of our own split of a metadata table, which JSON follows.
pub const METADATA_MAGIC: &[u8] = b"SCANMETA";
/// The bucket in which files of a postpone table wait for compaction.
pub const POSTPONE_BUCKET: i32 = -2;

#[derive(Clone, Debug, PartialEq)]
pub enum Split {
    Data(DataSplit),
    Incremental(IncrementalSplit),
    /// Only these row ids, or in a primary-key table these positions.
    Indexed {
        data: DataSplit,
        ranges: RowRanges,
        scores: Option<Vec<f32>>,
    },
    /// A data split with a filter that Java would answer from a global index.
    IndexQuery(DataSplit),
    Chain(ChainSplit),
    /// Row filters and column masks, in Paimon's predicate JSON, that must be applied to the inner split.
    Authorized {
        inner: Box<Split>,
        filters: Vec<String>,
        masks: Vec<(String, String)>,
    },
    /// One side of a table with a fallback branch.
    Fallback {
        inner: Box<Split>,
        is_fallback: bool,
    },
    /// Some of the rows of the inner split. It is never itself inside another.
    Piece {
        inner: Box<Split>,
        piece: Piece,
    },
    /// The JSON of our own split of a metadata table.
    Metadata(Vec<u8>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DataSplit {
    pub snapshot_id: i64,
    pub partition: BinaryRow,
    pub bucket: i32,
    pub bucket_path: String,
    pub total_buckets: Option<i32>,
    /// Not empty only in an incremental split of Paimon 1.3 or older.
    pub before: Vec<DataFile>,
    pub files: Vec<DataFile>,
    pub is_streaming: bool,
    pub raw_convertible: bool,
}

/// One bucket at two snapshots. It does not say where the bucket's folder is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IncrementalSplit {
    pub snapshot_id: i64,
    pub partition: BinaryRow,
    pub bucket: i32,
    pub total_buckets: i32,
    pub before: Vec<DataFile>,
    pub after: Vec<DataFile>,
    pub is_streaming: bool,
}

/// Files of several partitions and branches that merge into one logical partition.
#[derive(Clone, Debug, PartialEq)]
pub struct ChainSplit {
    pub partition: BinaryRow,
    pub files: Vec<ChainFile>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChainFile {
    pub file: DataFile,
    pub bucket_path: String,
    pub branch: BranchId,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DataFile {
    pub meta: FileMeta,
    pub deletion: Option<Box<DeletionFile>>,
}

/// Where a data file's deletion vector is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeletionFile {
    pub path: String,
    pub offset: u64,
    pub length: u64,
    pub cardinality: Option<u64>,
}

impl Split {
    /// How many of a scan's [file numbers](crate::special::places) it takes. A piece takes those of its whole split.
    pub fn numbered_files(&self) -> usize {
        match self {
            Self::Data(data) | Self::Indexed { data, .. } | Self::IndexQuery(data) => data.files.len(),
            Self::Incremental(split) => split.after.len(),
            Self::Authorized { inner, .. } | Self::Fallback { inner, .. } | Self::Piece { inner, .. } => {
                inner.numbered_files()
            }
            Self::Chain(_) | Self::Metadata(_) => 0,
        }
    }

    /// Whether any data file of the split passes `test`.
    pub fn any_file(&self, test: &impl Fn(&DataFile) -> bool) -> bool {
        match self {
            Self::Data(data) | Self::Indexed { data, .. } | Self::IndexQuery(data) => {
                data.before.iter().chain(&data.files).any(test)
            }
            Self::Incremental(split) => split.before.iter().chain(&split.after).any(test),
            Self::Chain(chain) => chain.files.iter().any(|member| test(&member.file)),
            Self::Authorized { inner, .. } | Self::Fallback { inner, .. } | Self::Piece { inner, .. } => {
                inner.any_file(test)
            }
            Self::Metadata(_) => false,
        }
    }
}
