//! The live files of a view, gathered by partition and bucket, with their deletion vectors.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use paimon_scan_error::Result;
use paimon_scan_table::split::{DataFile, DeletionFile};
use paimon_scan_table::{BinaryRow, paths};

use crate::bucket_filter::BucketFilter;
use crate::manifest::{Deleted, Detail, Entries, EntryReader, Manifest, read_index_manifest};
use crate::prune::Pruner;
use crate::select::manifests_of;
use crate::{Branch, Counts, Incremental, Selection, View, parallel};

pub(crate) struct Bucket {
    pub partition: BinaryRow,
    pub number: i32,
    /// That of its first file.
    pub total: i32,
    pub path: String,
    pub files: Vec<DataFile>,
}

/// How the buckets of one branch are found.
pub(crate) struct Gatherer<'a> {
    pub branch: &'a Branch,
    pub selection: &'a Selection,
    pub bucket_filter: Option<BucketFilter>,
    pub pruner: Pruner<'a>,
    pub threads: usize,
    pub counts: &'a Mutex<Counts>,
}

type Window = (Entries, Vec<usize>);
/// Entries, each with the window that holds it.
type Group<'a> = Vec<(&'a Entries, usize)>;
type Deletions = HashMap<(BinaryRow, i32), HashMap<String, DeletionFile>>;

impl Gatherer<'_> {
    /// Gives `finish` each bucket that has files left. A bucket's files are built, pruned and finished in one go, on
    /// one thread, while they are in its cache.
    pub(crate) fn gather<T: Send>(&self, view: &View, finish: impl Fn(Bucket) -> Result<T> + Sync) -> Result<Vec<T>> {
        let mut manifests = manifests_of(self.branch, view)?;
        let (listed, fields) = (manifests.len(), self.branch.schema.partition_fields());
        manifests.retain(|manifest| self.selection.may_hold(manifest, &fields));
        self.count(|counts| {
            counts.manifests += listed as u64;
            counts.manifests_pruned += (listed - manifests.len()) as u64;
        });
        let windows = parallel::map(self.threads, manifests, |manifest| self.read(&manifest))?;
        let mut windows: Vec<Window> = windows.into_iter().flatten().collect();
        let mut deleted = Deleted::new(self.branch.folder.io.resources());
        for (entries, rows) in &windows {
            deleted.add(entries, rows.iter().copied())?;
        }
        windows.iter_mut().for_each(|(entries, rows)| deleted.retain_live(entries, rows));
        let deletions = if windows.is_empty() { Deletions::new() } else { self.deletions(view)? };
        let finished = parallel::map(self.threads, group(&windows), |group| {
            self.branch.folder.io.resources().check_cancelled()?;
            self.build(group, &deletions)?.map(&finish).transpose()
        })?;
        Ok(finished.into_iter().flatten().collect())
    }

    fn read(&self, manifest: &Manifest) -> Result<Vec<Window>> {
        let detail = if self.pruner.needs_statistics() { Detail::Statistics } else { Detail::Files };
        let mut reader = EntryReader::open(self.branch, manifest, detail)?;
        let mut windows = Vec::new();
        while let Some(entries) = reader.next_entries()? {
            let selected = self.selection.select(self.branch, &entries)?;
            self.count(|counts| counts.files_pruned_by_partition += selected.additions_in_other_partitions);
            if !selected.rows.is_empty() {
                windows.push((entries, selected.rows));
            }
        }
        Ok(windows)
    }

    fn build(&self, mut group: Group, deletions: &Deletions) -> Result<Option<Bucket>> {
        let live = group.len();
        if let Some(filter) = &self.bucket_filter {
            let mut kept = Vec::new();
            for run in group.chunk_by(|(a, i), (b, j)| {
                (a.total_buckets(*i), a.schema_id(*i)) == (b.total_buckets(*j), b.schema_id(*j))
            }) {
                let (entries, row) = run[0];
                if filter.may_hold(entries.bucket(row), entries.total_buckets(row))
                    || !filter.applies_to(&*self.branch.stored_schema(entries.schema_id(row))?)
                {
                    kept.extend_from_slice(run);
                }
            }
            group = kept;
        }
        let mut files = Vec::with_capacity(group.len());
        for &(entries, row) in &group {
            files.push(DataFile { meta: entries.meta(row)?, deletion: None });
        }
        self.pruner.prune(&mut files)?;
        self.count(|counts| {
            counts.files_pruned_by_bucket += (live - group.len()) as u64;
            counts.files_pruned_by_statistics += (group.len() - files.len()) as u64;
        });
        let Some(&(entries, row)) = group.first().filter(|_| !files.is_empty()) else { return Ok(None) };
        let key = (entries.partition(row)?, entries.bucket(row));
        if let Some(deletions) = deletions.get(&key) {
            files.iter_mut().for_each(|file| file.deletion = deletions.get(&file.meta.name).cloned());
        }
        let (partition, number) = key;
        let path = self.branch.bucket_path(&partition, number)?;
        Ok(Some(Bucket { partition, number, total: entries.total_buckets(row), path, files }))
    }

    fn deletions(&self, view: &View) -> Result<Deletions> {
        let mut deletions = Deletions::new();
        let is_of_commits = matches!(view.incremental, Some(Incremental::Delta { .. } | Incremental::Changelog { .. }));
        let (Some(snapshot), false, true) = (&view.snapshot, is_of_commits, self.branch.has_deletion_vectors()?) else {
            return Ok(deletions);
        };
        let is_beside_data = self.branch.schema.options.enabled("index-file-in-data-file-dir")?;
        for index in read_index_manifest(self.branch, snapshot)? {
            let path = match &index.external_path {
                Some(path) => path.clone(),
                None if is_beside_data => {
                    paths::join(&self.branch.bucket_path(&index.partition, index.bucket)?, &index.name)
                }
                None => self.branch.folder.shared_path("index", &index.name),
            };
            let of_bucket = deletions.entry((index.partition.clone(), index.bucket)).or_default();
            for range in index.deletion_vectors() {
                let (offset, length, cardinality) = (range.offset, range.length, range.cardinality);
                of_bucket
                    .insert(range.data_file.clone(), DeletionFile { path: path.clone(), offset, length, cardinality });
            }
        }
        Ok(deletions)
    }

    fn count(&self, update: impl FnOnce(&mut Counts)) {
        update(&mut self.counts.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

/// The entries of each partition and bucket, all in manifest order.
fn group(windows: &[Window]) -> Vec<Group<'_>> {
    let (mut groups, mut positions): (Vec<Group>, _) = (Vec::new(), HashMap::new());
    for (entries, rows) in windows {
        let key = |row: usize| (entries.bucket(row), entries.partition_bytes(row));
        for run in rows.chunk_by(|&a, &b| key(a) == key(b)) {
            let position = *positions.entry(key(run[0])).or_insert(groups.len());
            if position == groups.len() {
                groups.push(Vec::new());
            }
            groups[position].extend(run.iter().map(|&row| (entries, row)));
        }
    }
    groups
}
