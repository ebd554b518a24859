//! `$partitions` and `$buckets`: sums over the entries of manifests, or the catalog's own list.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_expr::text;
use paimon_scan_plan::manifest::{Detail, read_index_manifest};
use paimon_scan_plan::{EntryStream, OpenBranch, Selection, SnapshotChoice, as_damage};
use paimon_scan_table::{BinaryRow, Release, Source, Value};

use crate::Read;
use crate::java_text::flat_json;
use crate::rows::{int, string, whole};
use crate::split::PartitionFacts;

/// The sums are the same either way, but the time of the last update is not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Counted {
    Live,
    AdditionsLessDeletions,
}

/// The facts of each partition that has files, and of each of its buckets if `by_bucket` is set.
fn summarize(
    branch: &Arc<OpenBranch>,
    view: &SnapshotChoice,
    selection: &Selection,
    by_bucket: bool,
    entries: Counted,
) -> Result<BTreeMap<(BinaryRow, i32), PartitionFacts>> {
    const GROUP_BYTES: usize = 512;
    // A deletion cannot take away an addition that was not selected.
    let is_live = entries == Counted::Live || selection.created_since.is_some();
    let open = if is_live { EntryStream::live } else { EntryStream::all };
    let mut stream = open(branch, view, selection, Detail::Summary)?;
    let (mut sums, mut memory) =
        (BTreeMap::<_, PartitionFacts>::new(), branch.folder.io.resources().empty_reservation());
    while stream.visit_some(|entry| {
        let facts = sums.entry((entry.partition()?, if by_bucket { entry.bucket() } else { 0 })).or_default();
        let sign = if entry.is_addition() { 1i64 } else { -1 };
        facts.record_count = facts.record_count.wrapping_add(sign.wrapping_mul(entry.row_count()));
        facts.size = facts.size.wrapping_add(sign.wrapping_mul(entry.size()));
        facts.file_count += sign;
        facts.last_file_time = facts.last_file_time.max(entry.creation_time());
        facts.total_buckets = entry.total_buckets();
        Ok(())
    })? {
        memory.resize(sums.len() * GROUP_BYTES, "the sums of a table's partitions")?;
    }
    sums.retain(|_, facts| facts.file_count > 0);
    sums.values_mut().for_each(|facts| facts.last_file_time = facts.last_file_time.map(|time| branch.instant_of(time)));
    Ok(sums)
}

fn sums(read: &Read, facts: &PartitionFacts) -> Vec<Value> {
    let counts = [facts.record_count, facts.size, facts.file_count].map(Value::Int);
    [&counts[..], &[read.wall_clock(facts.last_file_time)]].concat()
}

/// Paimon sorts both tables by their first columns.
fn sorted(read: &Read, rows: impl Iterator<Item = Result<Vec<Value>>>) -> Result<Box<dyn Source>> {
    let mut rows: Vec<_> = rows.collect::<Result<_>>()?;
    rows.sort();
    whole(read, rows.into_iter().map(Ok))
}

pub(crate) fn buckets(read: Read) -> Result<Box<dyn Source>> {
    let buckets = summarize(
        &read.branch,
        &SnapshotChoice::of(read.split.snapshot.clone()),
        &Selection::everything(),
        true,
        Counted::AdditionsLessDeletions,
    )?;
    let rows = buckets.iter().map(|((partition, bucket), facts)| {
        Ok([vec![read.partition_text(partition)?, Value::Int((*bucket).into())], sums(&read, facts)].concat())
    });
    sorted(&read, rows)
}

pub(crate) fn partitions(read: Read) -> Result<Box<dyn Source>> {
    let partitions = match &read.split.catalog_partitions {
        Some(listed) => listed.clone(),
        None => {
            let counted =
                if read.rules.release >= Release::V2_1 { Counted::Live } else { Counted::AdditionsLessDeletions };
            let mut scanned = BTreeMap::new();
            for scan in read.scans()? {
                for ((partition, _), facts) in summarize(&scan.branch, &scan.view, &scan.selection, false, counted)? {
                    scanned.entry(partition).or_insert(facts);
                }
            }
            scanned.into_iter().collect()
        }
    };
    let deleted = deleted_rows(&read)?;
    let rows = partitions.iter().map(|(partition, facts)| {
        let of_catalog = vec![
            read.wall_clock(facts.created_at),
            string(facts.created_by.as_ref()),
            string(facts.updated_by.as_ref()),
            string(facts.options.as_ref().map(flat_json)),
            Value::Int(facts.total_buckets.into()),
            Value::Bool(facts.done),
            int(deleted.get(partition).copied().unwrap_or(Some(0))),
        ];
        Ok([vec![name(&read, partition)?], sums(&read, facts), of_catalog].concat())
    });
    sorted(&read, rows)
}

/// `k=1/j=a`, with nothing escaped.
fn name(read: &Read, partition: &BinaryRow) -> Result<Value> {
    if read.rules.release == Release::V1_3 {
        return read.partition_text(partition);
    }
    let fields = read.branch.schema.partition_fields();
    let default = read.branch.schema.options.default_partition_name.as_str();
    let parts = fields.iter().zip(partition.values(&fields).map_err(as_damage)?).map(|(field, value)| {
        let text = text::of(&value, &field.data_type, &read.rules)?;
        Ok(format!("{}={}", field.name, if value.is_null() || text::is_blank(&text) { default } else { &text }))
    });
    Ok(Value::text(parts.collect::<Result<Vec<_>>>()?.join("/")))
}

/// The rows that deletion vectors hide in each partition; `None` where a vector does not say.
fn deleted_rows(read: &Read) -> Result<HashMap<BinaryRow, Option<i64>>> {
    let mut deleted = HashMap::new();
    if let (Some(snapshot), true) = (&read.split.snapshot, read.branch.has_deletion_vectors()?) {
        for file in read_index_manifest(&read.branch, snapshot)? {
            let sum = deleted.entry(file.partition.clone()).or_insert(Some(0i64));
            for vector in file.deletion_vectors() {
                *sum = sum.zip(vector.cardinality).and_then(|(sum, rows)| sum.checked_add_unsigned(rows));
            }
        }
    }
    Ok(deleted)
}
