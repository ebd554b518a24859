//! The splits of the difference between two snapshots: one for each bucket that changed.

use std::collections::{BTreeMap, HashMap, HashSet};

use paimon_scan_error::{Error, Result};
use paimon_scan_table::Split;
use paimon_scan_table::split::{DataFile, IncrementalSplit};

use crate::gather::Gatherer;
use crate::{Snapshot, SnapshotChoice};

pub(crate) fn splits(gatherer: &Gatherer, before: &Snapshot, after: &Snapshot) -> Result<Vec<Split>> {
    let has_fixed_buckets = gatherer.branch.bucket_option()? != -1;
    let (mut splits, mut totals) = (BTreeMap::new(), HashMap::new());
    for (snapshot, is_end) in [(before, false), (after, true)] {
        for bucket in gatherer.gather(&SnapshotChoice::of(Some(snapshot.clone())), |bucket, _| Ok(bucket))? {
            let total = *totals.entry(bucket.partition.clone()).or_insert(bucket.total);
            if has_fixed_buckets && total != bucket.total {
                return Err(Error::invalid(format!(
                    "snapshots {} and {} cannot be compared: a partition has {total} buckets and then {}",
                    before.id, after.id, bucket.total
                )));
            }
            let split = splits.entry((bucket.partition.clone(), bucket.number)).or_insert_with(|| IncrementalSplit {
                snapshot_id: after.id,
                partition: bucket.partition,
                bucket: bucket.number,
                ..IncrementalSplit::default()
            });
            split.total_buckets = bucket.total;
            *(if is_end { &mut split.after } else { &mut split.before }) =
                bucket.files.into_iter().map(|file| *file).collect();
        }
    }
    let has_keys = gatherer.branch.schema.has_primary_key();
    let changed = splits.into_values().filter_map(|mut split| {
        drop_unchanged(&mut split, has_keys);
        (!split.before.is_empty() || !split.after.is_empty()).then_some(Split::Incremental(split))
    });
    Ok(changed.collect())
}

/// Paimon also drops a file whose deletion vector grew, and so misses those deletes. We keep it wherever the two sides
/// are compared by key; without keys, all rows of the later side would be returned again.
fn drop_unchanged(split: &mut IncrementalSplit, has_keys: bool) {
    let before: HashMap<_, _> = split.before.iter().map(|file| (&file.meta.name, file)).collect();
    let is_same = |old: &DataFile, new: &DataFile| {
        // A vector only grows, and it moves whenever its index file is rewritten.
        let deleted = |file: &DataFile| file.deletion.as_ref().map_or(Some(0), |vector| vector.cardinality);
        let has_same_rows = old.deletion == new.deletion || deleted(old).is_some_and(|old| Some(old) == deleted(new));
        old.meta == new.meta && (has_same_rows || !has_keys)
    };
    let unchanged = split.after.iter().filter(|new| before.get(&new.meta.name).is_some_and(|old| is_same(old, new)));
    let unchanged: HashSet<String> = unchanged.map(|file| file.meta.name.clone()).collect();
    split.before.retain(|file| !unchanged.contains(&file.meta.name));
    split.after.retain(|file| !unchanged.contains(&file.meta.name));
}
