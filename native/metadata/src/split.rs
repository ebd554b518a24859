//! The metadata split, whose JSON `docs/system-tables.md` gives.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_plan::{Incremental, Snapshot, SnapshotChoice};
use paimon_scan_table::descriptor::{check_version, from_json, parse_limited, present};
use paimon_scan_table::{BinaryRow, BranchId};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

pub(crate) const VERSION: u64 = 1;

/// All that a worker may see. A list that its table does not need is empty.
pub(crate) struct MetadataSplit {
    pub schema_id: i64,
    pub schema_time: Option<i64>,
    pub latest: Option<Snapshot>,
    pub snapshot: Option<Snapshot>,
    pub scans: Vec<(BranchId, SnapshotChoice)>,
    pub partitions: Option<HashSet<BinaryRow>>,
    pub catalog_partitions: Option<Vec<(BinaryRow, PartitionFacts)>>,
    pub tags: Vec<String>,
    pub branches: Vec<String>,
    pub consumers: Vec<(String, i64)>,
}

/// What `$partitions` says of one partition, or `$buckets` of one bucket. Times are epoch milliseconds.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartitionFacts {
    pub record_count: i64,
    pub size: i64,
    pub file_count: i64,
    pub last_file_time: Option<i64>,
    pub total_buckets: i32,
    pub done: bool,
    pub created_at: Option<i64>,
    pub created_by: Option<String>,
    pub updated_by: Option<String>,
    pub options: Option<Json>,
}

impl MetadataSplit {
    /// Each entry of `needs` is a key that must be present, or several with `|` between them of which one must.
    pub(crate) fn parse(bytes: &[u8], needs: &[&str]) -> Result<Self> {
        parse_limited(bytes).and_then(|json| Self::from_json(&json, needs)).within(|| "metadata split")
    }

    fn from_json(json: &Json, needs: &[&str]) -> Result<Self> {
        check_version(json, VERSION)?;
        let document: Document = from_json(json)?;
        // No snapshot is `null`, never an absent key: a host that forgets one must not get an empty table.
        let is_given =
            |key: &str| json.get(key).is_some_and(|value| !value.is_null() || ["latest", "snapshot"].contains(&key));
        if let Some(keys) = ["latest"].iter().chain(needs).find(|keys| !keys.split('|').any(is_given)) {
            return Err(Error::invalid(format!("\"{}\" is missing", keys.replace('|', "\" or \""))));
        }
        let consumer = |(id, next): (String, Json)| Some((id, next.as_i64()?));
        let consumers: Option<_> = document.consumers.into_iter().flatten().map(consumer).collect();
        Ok(MetadataSplit {
            schema_id: document.schema_id,
            schema_time: document.schema_time,
            latest: snapshot(document.latest, "latest")?,
            snapshot: snapshot(document.snapshot, "snapshot")?,
            scans: list(document.scans, "scans", ScanDocument::checked)?.unwrap_or_default(),
            partitions: list(document.partitions, "partitions", |text| partition(&text))?.map(HashSet::from_iter),
            catalog_partitions: list(document.catalog_partitions, "catalogPartitions", PartitionDocument::checked)?,
            tags: document.tags.unwrap_or_default(),
            branches: document.branches.unwrap_or_default(),
            consumers: consumers.ok_or_else(|| Error::invalid("\"consumers\" must be an object of snapshot ids"))?,
        })
    }

    /// Refuses a snapshot of the table's own branch that the split itself says is not published.
    pub(crate) fn check_published(&self, own: &BranchId) -> Result<()> {
        let scanned =
            self.scans.iter().filter(|(branch, _)| branch == own).filter_map(|(_, view)| view.snapshot.as_ref());
        match scanned.chain(&self.snapshot).find(|snapshot| !self.is_published(snapshot.id)) {
            Some(snapshot) => {
                Err(Error::invalid(format!("metadata split: snapshot {} is above \"latest\"", snapshot.id)))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn is_published(&self, snapshot_id: i64) -> bool {
        self.latest.as_ref().is_some_and(|latest| snapshot_id <= latest.id)
    }
}

/// The split as JSON spells it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Document {
    #[serde(rename = "version")]
    _version: u64,
    schema_id: i64,
    schema_time: Option<i64>,
    latest: Option<Json>,
    snapshot: Option<Json>,
    scans: Option<Vec<ScanDocument>>,
    partitions: Option<Vec<String>>,
    catalog_partitions: Option<Vec<PartitionDocument>>,
    tags: Option<Vec<String>>,
    branches: Option<Vec<String>>,
    consumers: Option<Map<String, Json>>,
}

fn list<D, T>(items: Option<Vec<D>>, key: &str, item: fn(D) -> Result<T>) -> Result<Option<Vec<T>>> {
    items.map(|items| items.into_iter().map(item).collect()).transpose().within(|| format!("{key:?}"))
}

fn snapshot(json: Option<Json>, key: &str) -> Result<Option<Snapshot>> {
    json.filter(|json| !json.is_null()).map(Snapshot::from_json).transpose().within(|| format!("{key:?}"))
}

fn missing(key: &str) -> Error {
    Error::invalid(format!("{key:?} is missing"))
}

fn partition(text: &str) -> Result<BinaryRow> {
    let bytes = STANDARD.decode(text).ok();
    let row = BinaryRow::from_stored(&bytes.ok_or_else(|| Error::invalid("a partition must be a Base64 string"))?)?;
    // Manifests give a row with no fields in this one form.
    Ok(if row.arity() == 0 { BinaryRow::default() } else { row })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct ScanDocument {
    branch: Option<String>,
    #[serde(default, deserialize_with = "present")]
    snapshot: Option<Json>,
    incremental: Option<RangeDocument>,
    created_since: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RangeDocument {
    mode: Mode,
    after: Option<i64>,
    before: Option<Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Delta,
    Changelog,
    Diff,
}

impl ScanDocument {
    fn checked(self) -> Result<(BranchId, SnapshotChoice)> {
        let incremental = |RangeDocument { mode, after, before }| {
            let after = after.ok_or_else(|| missing("after"));
            Ok(match mode {
                Mode::Delta => Incremental::Delta { after: after? },
                Mode::Changelog => Incremental::Changelog { after: after? },
                Mode::Diff => {
                    Incremental::Diff { before: snapshot(before, "before")?.ok_or_else(|| missing("before"))? }
                }
            })
        };
        let view = SnapshotChoice {
            snapshot: snapshot(Some(self.snapshot.ok_or_else(|| missing("snapshot"))?), "snapshot")?,
            incremental: self.incremental.map(incremental).transpose().within(|| "\"incremental\"")?,
            created_since: self.created_since,
        };
        Ok((BranchId::new(&self.branch.unwrap_or_default())?, view))
    }
}

/// The JSON of an entry of `scans`.
pub(crate) fn scan_json(branch: &BranchId, view: &SnapshotChoice) -> Json {
    let incremental = view.incremental.as_ref().map(|incremental| match incremental {
        Incremental::Delta { after } => json!({"mode": "delta", "after": after}),
        Incremental::Changelog { after } => json!({"mode": "changelog", "after": after}),
        Incremental::Diff { before } => json!({"mode": "diff", "before": before.json()}),
    });
    let snapshot = view.snapshot.as_ref().map(Snapshot::json);
    json!({"branch": branch.name(), "snapshot": snapshot, "incremental": incremental, "createdSince": view.created_since})
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct PartitionDocument {
    partition: String,
    record_count: i64,
    file_size_in_bytes: i64,
    file_count: i64,
    last_file_creation_time: i64,
    total_buckets: Option<i32>,
    done: Option<bool>,
    created_at: Option<i64>,
    created_by: Option<String>,
    updated_by: Option<String>,
    options: Option<Json>,
}

impl PartitionDocument {
    fn checked(self) -> Result<(BinaryRow, PartitionFacts)> {
        let facts = PartitionFacts {
            record_count: self.record_count,
            size: self.file_size_in_bytes,
            file_count: self.file_count,
            last_file_time: Some(self.last_file_creation_time),
            total_buckets: self.total_buckets.unwrap_or(0),
            done: self.done.unwrap_or(false),
            created_at: self.created_at,
            created_by: self.created_by,
            updated_by: self.updated_by,
            options: self.options,
        };
        Ok((partition(&self.partition)?, facts))
    }
}
