//! The live files of a view, gathered by partition and bucket, with their deletion vectors.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use paimon_scan_error::Result;
use paimon_scan_table::split::{DataFile, DeletionFile};
use paimon_scan_table::{BinaryRow, Schema, paths};

use crate::bucket_filter::BucketFilter;
use crate::manifest::{Batch, BatchReader, Deleted, Detail, Manifest, read_index_manifest};
use crate::prune::Pruner;
use crate::select::manifests_of;
use crate::{Counts, Incremental, OpenBranch, Selection, SnapshotChoice, parallel};

/// A file's description is large, and is moved several times before it is in its split.
pub(crate) type Held = Box<DataFile>;

pub(crate) struct Bucket {
    pub partition: BinaryRow,
    pub number: i32,
    /// That of its first file.
    pub total: i32,
    pub files: Vec<Held>,
}

/// How the buckets of one branch are found.
pub(crate) struct Gatherer<'a> {
    pub branch: &'a OpenBranch,
    pub selection: &'a Selection,
    pub bucket_filter: Option<BucketFilter>,
    pub pruner: Pruner<'a>,
    pub threads: usize,
    pub counts: &'a Mutex<Counts>,
}

type Deletions = HashMap<(BinaryRow, i32), HashMap<String, DeletionFile>>;

impl Gatherer<'_> {
    /// Gives `finish` each bucket that has files left, with the path of its folder.
    pub(crate) fn gather<T: Send>(
        &self,
        view: &SnapshotChoice,
        finish: impl Fn(Bucket, String) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut manifests = manifests_of(self.branch, view)?;
        let (listed, fields) = (manifests.len(), self.branch.schema.partition_fields());
        manifests.retain(|manifest| self.selection.may_hold(manifest, &fields));
        self.count(Counts {
            manifests: listed as u64,
            manifests_pruned: (listed - manifests.len()) as u64,
            ..Counts::default()
        });
        let fetched = parallel::map(self.threads, manifests.iter().collect(), |manifest| self.fetch(manifest))?;

        let mut deleted = Deleted::new(self.branch.folder.io.resources());
        let mut selector = self.selection.selector(self.branch);
        for (batches, _) in fetched.iter().zip(&manifests).filter(|(_, manifest)| manifest.deleted_files > 0) {
            for batch in batches {
                batch.visit(|entry| if selector.takes(entry)? { deleted.add(entry) } else { Ok(()) })?;
            }
        }
        let batches = fetched.into_iter().flatten().collect();
        let buckets = join(parallel::map(self.threads, batches, |batch| self.stretches(&batch, &deleted))?);

        let deletions = if buckets.is_empty() { Deletions::new() } else { self.deletions(view)? };
        let finished = parallel::map(self.threads, buckets, |mut bucket| {
            let live = bucket.files.len();
            self.pruner.prune_bucket(&mut bucket.files)?;
            self.count(Counts { files_pruned_by_statistics: (live - bucket.files.len()) as u64, ..Counts::default() });
            if let Some(deletions) = deletions.get(&(bucket.partition.clone(), bucket.number)) {
                bucket
                    .files
                    .iter_mut()
                    .for_each(|file| file.deletion = deletions.get(&file.meta.name).cloned().map(Box::new));
            }
            let path = self.branch.bucket_path(&bucket.partition, bucket.number)?;
            (!bucket.files.is_empty()).then(|| finish(bucket, path)).transpose()
        })?;
        Ok(finished.into_iter().flatten().collect())
    }

    fn fetch(&self, manifest: &Manifest) -> Result<Vec<Batch>> {
        let detail = if self.pruner.needs_statistics() { Detail::Statistics } else { Detail::Files };
        let mut reader = BatchReader::open(self.branch, manifest, detail)?;
        std::iter::from_fn(|| reader.next_batch().transpose()).collect()
    }

    /// The live files of a batch that pass every test of a single file, in stretches that are of one bucket.
    fn stretches(&self, batch: &Batch, deleted: &Deleted) -> Result<Vec<Bucket>> {
        let (mut selector, mut is_live) = (self.selection.selector(self.branch), deleted.live_test());
        let (mut stretches, mut last_partition, mut counts) = (Vec::<Bucket>::new(), Vec::new(), Counts::default());
        let mut last_schema: Option<Arc<Schema>> = None;
        batch.visit(|entry| {
            if !selector.takes_partition(entry)? {
                counts.files_pruned_by_partition += u64::from(entry.is_addition());
                return Ok(());
            } else if !selector.takes_file(entry) || !is_live(entry) {
                return Ok(());
            }
            // Only a filter needs the schema that wrote the file.
            let is_filtered = self.bucket_filter.is_some() || self.pruner.needs_statistics();
            if is_filtered && last_schema.as_ref().is_none_or(|schema| schema.id != entry.schema_id()) {
                last_schema = Some(self.branch.stored_schema(entry.schema_id())?);
            }
            if let (Some(filter), Some(schema)) = (&self.bucket_filter, &last_schema)
                && !filter.may_hold(entry.bucket(), entry.total_buckets())
                && filter.applies_to(schema)
            {
                counts.files_pruned_by_bucket += 1;
                return Ok(());
            }
            let mut file = Box::new(DataFile { meta: entry.meta()?, deletion: None });
            if last_schema.as_ref().is_some_and(|schema| !self.pruner.keeps(&mut file.meta, schema)) {
                counts.files_pruned_by_statistics += 1;
                return Ok(());
            }
            match stretches.last_mut() {
                Some(last) if last.number == entry.bucket() && last_partition == entry.partition_bytes() => {
                    last.files.push(file)
                }
                _ => {
                    entry.partition_bytes().clone_into(&mut last_partition);
                    let (partition, number, total) = (entry.partition()?, entry.bucket(), entry.total_buckets());
                    stretches.push(Bucket { partition, number, total, files: vec![file] });
                }
            }
            Ok(())
        })?;
        self.count(counts);
        Ok(stretches)
    }

    fn deletions(&self, view: &SnapshotChoice) -> Result<Deletions> {
        let mut deletions = Deletions::new();
        let is_of_commits = matches!(view.incremental, Some(Incremental::Delta { .. } | Incremental::Changelog { .. }));
        let (Some(snapshot), false, true) = (&view.snapshot, is_of_commits, self.branch.has_deletion_vectors()?) else {
            return Ok(deletions);
        };
        let is_beside_data = self.branch.schema.options.indexes_beside_data.get()?;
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

    fn count(&self, more: Counts) {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.manifests += more.manifests;
        counts.manifests_pruned += more.manifests_pruned;
        counts.files_pruned_by_partition += more.files_pruned_by_partition;
        counts.files_pruned_by_bucket += more.files_pruned_by_bucket;
        counts.files_pruned_by_statistics += more.files_pruned_by_statistics;
    }
}

/// Joins the stretches of each bucket. Buckets, and the files in them, stay in manifest order.
fn join(stretches: Vec<Vec<Bucket>>) -> Vec<Bucket> {
    let (mut buckets, mut positions) = (Vec::<Bucket>::new(), HashMap::new());
    for mut stretch in stretches.into_iter().flatten() {
        let position = *positions.entry((stretch.partition.clone(), stretch.number)).or_insert(buckets.len());
        match buckets.get_mut(position) {
            Some(bucket) => bucket.files.append(&mut stretch.files),
            None => buckets.push(stretch),
        }
    }
    buckets
}
