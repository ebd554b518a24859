//! The metadata split, whose JSON `docs/system-tables.md` gives.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_plan::{Incremental, Snapshot, View};
use paimon_scan_table::descriptor::{Object, parse_limited};
use paimon_scan_table::{BinaryRow, BranchId};
use serde_json::{Value as Json, json};

pub(crate) const VERSION: u64 = 1;

/// All that a worker may see. A list that its table does not need is empty.
pub(crate) struct MetadataSplit {
    pub schema_id: i64,
    pub schema_time: Option<i64>,
    pub latest: Option<Snapshot>,
    pub snapshot: Option<Snapshot>,
    pub scans: Vec<(BranchId, View)>,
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
        let mut object = Object::new(json)?;
        match object.required("version", Object::count)? {
            VERSION => {}
            other => {
                return Err(Error::unsupported(format!("version {other} is unknown; this library reads {VERSION}")));
            }
        }
        // No snapshot is `null`, never an absent key: a host that forgets one must not get an empty table.
        let is_given =
            |key: &str| json.get(key).is_some_and(|value| !value.is_null() || ["latest", "snapshot"].contains(&key));
        if let Some(keys) = ["latest"].iter().chain(needs).find(|keys| !keys.split('|').any(is_given)) {
            return Err(Error::invalid(format!("\"{}\" is missing", keys.replace('|', "\" or \""))));
        }
        let consumer = |(id, next): (&String, &Json)| Some((id.clone(), next.as_i64()?));
        let consumers =
            object.json("consumers").map_or(Some(Vec::new()), |all| all.as_object()?.iter().map(consumer).collect());
        let split = MetadataSplit {
            schema_id: object.required("schemaId", integer)?,
            schema_time: integer(&mut object, "schemaTime")?,
            latest: snapshot(&mut object, "latest")?,
            snapshot: snapshot(&mut object, "snapshot")?,
            scans: list(&mut object, "scans", scan)?.unwrap_or_default(),
            partitions: list(&mut object, "partitions", partition)?.map(HashSet::from_iter),
            catalog_partitions: list(&mut object, "catalogPartitions", catalog_partition)?,
            tags: list(&mut object, "tags", name)?.unwrap_or_default(),
            branches: list(&mut object, "branches", name)?.unwrap_or_default(),
            consumers: consumers.ok_or_else(|| Error::invalid("\"consumers\" must be an object of snapshot ids"))?,
        };
        object.finish().map(|()| split)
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

fn integer(object: &mut Object, key: &'static str) -> Result<Option<i64>> {
    let integer = |json: &Json| json.as_i64().ok_or_else(|| Error::invalid(format!("{key:?} must be a whole number")));
    object.json(key).map(integer).transpose()
}

fn list<T>(object: &mut Object, key: &'static str, item: fn(&Json) -> Result<T>) -> Result<Option<Vec<T>>> {
    object.array(key)?.map(|items| items.iter().map(item).collect()).transpose().within(|| format!("{key:?}"))
}

fn snapshot(object: &mut Object, key: &'static str) -> Result<Option<Snapshot>> {
    object.json(key).cloned().map(Snapshot::from_json).transpose().within(|| format!("{key:?}"))
}

fn name(json: &Json) -> Result<String> {
    json.as_str().map(str::to_owned).ok_or_else(|| Error::invalid("a name must be a string"))
}

fn partition(json: &Json) -> Result<BinaryRow> {
    let bytes = json.as_str().and_then(|text| STANDARD.decode(text).ok());
    let row = BinaryRow::from_stored(&bytes.ok_or_else(|| Error::invalid("a partition must be a Base64 string"))?)?;
    // Manifests give a row with no fields in this one form.
    Ok(if row.arity() == 0 { BinaryRow::default() } else { row })
}

fn scan(json: &Json) -> Result<(BranchId, View)> {
    let mut object = Object::new(json)?;
    json.get("snapshot").ok_or_else(|| Error::invalid("\"snapshot\" is missing"))?;
    let branch = BranchId::new(object.text("branch")?.unwrap_or_default())?;
    let view = View {
        snapshot: snapshot(&mut object, "snapshot")?,
        incremental: object.nested("incremental", incremental)?,
        created_since: integer(&mut object, "createdSince")?,
    };
    object.finish().map(|()| (branch, view))
}

fn incremental(object: &mut Object) -> Result<Incremental> {
    Ok(match object.required("mode", Object::text)? {
        "delta" => Incremental::Delta { after: object.required("after", integer)? },
        "changelog" => Incremental::Changelog { after: object.required("after", integer)? },
        "diff" => Incremental::Diff { before: object.required("before", snapshot)? },
        _ => return Err(Error::unsupported("\"mode\" must be one of delta, changelog, diff")),
    })
}

/// The JSON of an entry of `scans`.
pub(crate) fn scan_json(branch: &BranchId, view: &View) -> Json {
    let incremental = view.incremental.as_ref().map(|incremental| match incremental {
        Incremental::Delta { after } => json!({"mode": "delta", "after": after}),
        Incremental::Changelog { after } => json!({"mode": "changelog", "after": after}),
        Incremental::Diff { before } => json!({"mode": "diff", "before": before.json()}),
    });
    let snapshot = view.snapshot.as_ref().map(Snapshot::json);
    json!({"branch": branch.name(), "snapshot": snapshot, "incremental": incremental, "createdSince": view.created_since})
}

fn catalog_partition(json: &Json) -> Result<(BinaryRow, PartitionFacts)> {
    let mut object = Object::new(json)?;
    let row = partition(object.required("partition", |object, key| Ok(object.json(key)))?)?;
    let total_buckets = integer(&mut object, "totalBuckets")?.unwrap_or(0).try_into();
    let facts = PartitionFacts {
        record_count: object.required("recordCount", integer)?,
        size: object.required("fileSizeInBytes", integer)?,
        file_count: object.required("fileCount", integer)?,
        last_file_time: Some(object.required("lastFileCreationTime", integer)?),
        total_buckets: total_buckets.map_err(|_| Error::invalid("\"totalBuckets\" is out of range"))?,
        done: object.flag("done")?.unwrap_or(false),
        created_at: integer(&mut object, "createdAt")?,
        created_by: object.text("createdBy")?.map(str::to_owned),
        updated_by: object.text("updatedBy")?.map(str::to_owned),
        options: object.json("options").cloned(),
    };
    object.finish().map(|()| (row, facts))
}
