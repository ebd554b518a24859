//! The fields of a manifest entry that have no fields of their own.

use paimon_scan_table::{Field, TypeKind};

use super::records::array_of;

/// How much of each entry is decoded. Statistics are most of a manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// What identifies a file, and its size, rows and age.
    Summary,
    /// All that a reader needs: everything but statistics.
    Files,
    Statistics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Byte,
    Int,
    Long,
    Millis,
    Text,
    Bytes,
    Texts,
    Longs,
}

pub(super) struct LeafField {
    pub path: &'static [&'static str],
    pub form: Form,
    pub needed_from: Detail,
}

macro_rules! leaves {
    ($($name:ident: $path:expr, $form:ident, $detail:ident;)*) => {
        /// A position in [`LEAVES`].
        #[derive(Clone, Copy)]
        pub(super) enum Leaf { $($name,)* }

        pub(super) const LEAVES: &[LeafField] =
            &[$(LeafField { path: &$path, form: Form::$form, needed_from: Detail::$detail },)*];
    };
}

leaves! {
    Kind: ["_KIND"], Byte, Summary;
    Partition: ["_PARTITION"], Bytes, Summary;
    Bucket: ["_BUCKET"], Int, Summary;
    TotalBuckets: ["_TOTAL_BUCKETS"], Int, Summary;
    Name: ["_FILE", "_FILE_NAME"], Text, Summary;
    Size: ["_FILE", "_FILE_SIZE"], Long, Summary;
    RowCount: ["_FILE", "_ROW_COUNT"], Long, Summary;
    MinKey: ["_FILE", "_MIN_KEY"], Bytes, Files;
    MaxKey: ["_FILE", "_MAX_KEY"], Bytes, Files;
    MinKeyValues: ["_FILE", "_KEY_STATS", "_MIN_VALUES"], Bytes, Statistics;
    MaxKeyValues: ["_FILE", "_KEY_STATS", "_MAX_VALUES"], Bytes, Statistics;
    KeyNullCounts: ["_FILE", "_KEY_STATS", "_NULL_COUNTS"], Longs, Statistics;
    MinValues: ["_FILE", "_VALUE_STATS", "_MIN_VALUES"], Bytes, Statistics;
    MaxValues: ["_FILE", "_VALUE_STATS", "_MAX_VALUES"], Bytes, Statistics;
    NullCounts: ["_FILE", "_VALUE_STATS", "_NULL_COUNTS"], Longs, Statistics;
    MinSequenceNumber: ["_FILE", "_MIN_SEQUENCE_NUMBER"], Long, Files;
    MaxSequenceNumber: ["_FILE", "_MAX_SEQUENCE_NUMBER"], Long, Files;
    SchemaId: ["_FILE", "_SCHEMA_ID"], Long, Summary;
    Level: ["_FILE", "_LEVEL"], Int, Summary;
    ExtraFiles: ["_FILE", "_EXTRA_FILES"], Texts, Summary;
    CreationTime: ["_FILE", "_CREATION_TIME"], Millis, Summary;
    DeleteRowCount: ["_FILE", "_DELETE_ROW_COUNT"], Long, Files;
    EmbeddedIndex: ["_FILE", "_EMBEDDED_FILE_INDEX"], Bytes, Summary;
    Source: ["_FILE", "_FILE_SOURCE"], Byte, Files;
    StatsColumns: ["_FILE", "_VALUE_STATS_COLS"], Texts, Statistics;
    ExternalPath: ["_FILE", "_EXTERNAL_PATH"], Text, Summary;
    FirstRowId: ["_FILE", "_FIRST_ROW_ID"], Long, Files;
    WriteColumns: ["_FILE", "_WRITE_COLS"], Texts, Files;
    WriteColumnSequences: ["_FILE", "_WRITE_COLS_SEQUENCES"], Longs, Files;
}

/// The fields below `parent` that hold a leaf of this detail.
pub(super) fn fields_below(parent: &[&str], detail: Detail) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for leaf in LEAVES.iter().filter(|leaf| leaf.needed_from <= detail && leaf.path.starts_with(parent)) {
        let (path, rest) = leaf.path.split_at(parent.len() + 1);
        let name = path[parent.len()];
        if fields.last().is_none_or(|last| last.name != name) {
            let kind = if rest.is_empty() { leaf.form.kind() } else { TypeKind::Row(fields_below(path, detail)) };
            fields.push(Field::new(fields.len() as i32, name, kind));
        }
    }
    fields
}

impl Form {
    fn kind(self) -> TypeKind {
        match self {
            Self::Byte => TypeKind::TinyInt,
            Self::Int => TypeKind::Int,
            Self::Long => TypeKind::BigInt,
            Self::Millis => TypeKind::Timestamp(3),
            Self::Text => TypeKind::STRING,
            Self::Bytes => TypeKind::BYTES,
            Self::Texts => array_of(TypeKind::STRING),
            Self::Longs => array_of(TypeKind::BigInt),
        }
    }
}
