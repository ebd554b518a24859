//! The splits of one branch.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use paimon_scan_error::Result;
use paimon_scan_table::options::{BatchScanMode, MergeEngine};
use paimon_scan_table::split::{DataFile, DataSplit};
use paimon_scan_table::{BinaryRow, Predicate, Split};

use crate::bucket_filter::BucketFilter;
use crate::gather::{Gatherer, Held};
use crate::pack::Packer;
use crate::prune::{Combination, Pruner};
use crate::{Counts, Incremental, OpenBranch, Query, Selection, Side, SnapshotChoice, diff, partitions_of};

pub(crate) struct Scan<'a> {
    pub branch: &'a Arc<OpenBranch>,
    pub view: &'a SnapshotChoice,
    pub selection: Selection,
    /// What the partition filter leaves open, in this branch's field ids.
    filter: Predicate,
    combination: Combination,
    threads: usize,
    counts: &'a Mutex<Counts>,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(side: &'a Side, filter: &Predicate, query: &Query, counts: &'a Mutex<Counts>) -> Result<Self> {
        let (branch, view) = (&side.branch, &side.resolved.view);
        let (schema, options) = (&branch.schema, &branch.schema.options);
        let partition_fields = schema.partition_fields();
        let is_partition = |id| partition_fields.iter().any(|field| field.id == id);
        let mut selection = Selection::of_scan(branch, view)?;
        selection.partition_filter = filter.restricted_to(is_partition);
        let is_open = |part: &Predicate| part.leaves().iter().any(|leaf| !is_partition(leaf.column.path[0]));
        let filter = Predicate::all(filter.clone().into_conjuncts().into_iter().filter(is_open));

        let mut combination = Combination::Merged;
        if schema.has_primary_key() && query.read_optimized {
            let trigger = options.compaction_trigger.get()?;
            let top = options.levels.get()?.map_or(trigger, |levels| levels.saturating_sub(1));
            let top = top.try_into().unwrap_or(i32::MAX);
            (selection.levels, combination) = (top..=top, Combination::Apart);
        } else if schema.has_primary_key() && view.incremental.is_none() && hides_level_0(branch)? {
            (selection.levels, combination) = (1..=i32::MAX, Combination::Apart);
        }
        if view.incremental.is_some() {
            combination = Combination::ByKeyOnly;
        }
        Ok(Self { branch, view, selection, filter, combination, threads: query.threads, counts })
    }

    /// The partitions that pass the filter and have files, whatever those hold.
    pub(crate) fn partitions(&self) -> Result<HashSet<BinaryRow>> {
        partitions_of(self.branch, self.view, &self.selection)
    }

    pub(crate) fn gatherer<'b>(&'b self, selection: &'b Selection, combination: Combination) -> Result<Gatherer<'b>> {
        let whole = Predicate::all([self.selection.partition_filter.clone(), self.filter.clone()]);
        // The partitions of a chain merge into one another, so only the open filter holds for all of their files.
        let binding = if combination == Combination::ByKeyOnly { &self.filter } else { &whole };
        Ok(Gatherer {
            branch: self.branch,
            selection,
            bucket_filter: BucketFilter::new(self.branch, binding)?,
            pruner: Pruner::new(self.branch, &self.filter, combination)?,
            threads: self.threads,
            counts: self.counts,
        })
    }

    pub(crate) fn splits(&self) -> Result<Vec<Split>> {
        let Some(snapshot) = &self.view.snapshot else { return Ok(Vec::new()) };
        let gatherer = self.gatherer(&self.selection, self.combination)?;
        if let Some(Incremental::Diff { before }) = &self.view.incremental {
            return diff::splits(&gatherer, before, snapshot);
        }
        let packer = Packer::new(self.branch)?;
        let splits = gatherer.gather(self.view, |bucket, path| {
            let packs = packer.pack(&bucket.files)?.into_iter();
            let mut files: Vec<_> = bucket.files.into_iter().map(Some).collect();
            let splits = packs.map(|pack| DataSplit {
                snapshot_id: snapshot.id,
                partition: bucket.partition.clone(),
                bucket: bucket.number,
                bucket_path: path.clone(),
                total_buckets: Some(bucket.total),
                before: Vec::new(),
                files: unboxed(&pack.files, &mut files),
                is_streaming: self.view.incremental.is_some(),
                raw_convertible: pack.raw_convertible,
            });
            Ok(splits.collect::<Vec<_>>())
        })?;
        Ok(splits.into_iter().flatten().map(Split::Data).collect())
    }
}

fn unboxed(positions: &[usize], files: &mut [Option<Held>]) -> Vec<DataFile> {
    let mut taken = Vec::with_capacity(positions.len());
    for file in positions.iter().filter_map(|&position| files[position].take()) {
        taken.push(*file);
    }
    taken
}

/// With deletion vectors or `first-row`, a row shows only once a compaction has looked its key up.
fn hides_level_0(branch: &OpenBranch) -> Result<bool> {
    let options = &branch.schema.options;
    let needs_lookup = match branch.has_deletion_vectors()? {
        true => !options.deletion_vectors_merge_on_read.get()?,
        false => options.merge_engine.get()? == MergeEngine::FirstRow,
    };
    Ok(needs_lookup && options.batch_scan_mode.get()? == BatchScanMode::None)
}
