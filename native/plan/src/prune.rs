//! Drops the files whose statistics prove that they change no row that the filter passes.

use std::mem::take;

use paimon_scan_error::Result;
use paimon_scan_expr::file_may_match;
use paimon_scan_table::options::MergeEngine;
use paimon_scan_table::split::FileMeta;
use paimon_scan_table::{Predicate, Schema};

use crate::OpenBranch;
use crate::gather::Held;
use crate::pack::row_id_groups;

/// How the rows of a bucket's files come together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combination {
    /// Each row is returned as its file holds it.
    Apart,
    /// Versions of a key are merged within the bucket.
    Merged,
    /// Versions of a key meet versions from outside the bucket, or value statistics say nothing of them.
    ByKeyOnly,
}

pub(crate) struct Pruner<'a> {
    branch: &'a OpenBranch,
    filter: &'a Predicate,
    key_filter: Predicate,
    combination: Combination,
    /// Whether a merged row may be one that no file holds.
    combines: bool,
    has_data_evolution: bool,
}

impl<'a> Pruner<'a> {
    pub(crate) fn new(branch: &'a OpenBranch, filter: &'a Predicate, combination: Combination) -> Result<Self> {
        let keys = branch.schema.key_fields();
        let key_filter = filter.restricted_to(|id| keys.iter().any(|key| key.id == id));
        let combines =
            matches!(branch.schema.options.merge_engine.get()?, MergeEngine::PartialUpdate | MergeEngine::Aggregation);
        let has_data_evolution = branch.has_data_evolution()?;
        Ok(Self { branch, filter, key_filter, combination, combines, has_data_evolution })
    }

    pub(crate) fn needs_statistics(&self) -> bool {
        let is_by_key = self.combination == Combination::ByKeyOnly && self.branch.schema.has_primary_key();
        !(if is_by_key { &self.key_filter } else { self.filter }).is_true()
    }

    /// Judges what can be judged of a file alone. `schema` is the one that wrote it.
    pub(crate) fn keeps(&self, meta: &mut FileMeta, schema: &Schema) -> bool {
        if !schema.has_primary_key() {
            return self.has_data_evolution || file_may_match(self.filter, meta, schema);
        } else if self.combination == Combination::Apart {
            return file_may_match(self.filter, meta, schema);
        }
        // A retraction may hold its key only in the key columns.
        let value_stats = take(meta.stats.values_mut());
        let verdict = file_may_match(&self.key_filter, meta, schema);
        *meta.stats.values_mut() = value_stats;
        verdict
    }

    /// Judges the files of a bucket together, after [`Self::keeps`].
    pub(crate) fn prune_bucket(&self, files: &mut Vec<Held>) -> Result<()> {
        let is_merged = self.branch.schema.has_primary_key() && self.combination == Combination::Merged;
        if self.filter.is_true() || !(is_merged || self.has_data_evolution) {
            return Ok(());
        }
        let may_match = |file: &Held| {
            Ok(file_may_match(self.filter, &file.meta, &*self.branch.stored_schema(file.meta.schema_id)?))
        };
        let level = files.first().map_or(0, |file| file.meta.level);
        let is_one_run = files.len() == 1 || (level > 0 && files.iter().all(|file| file.meta.level == level));
        let is_read_as_stored = |file: &Held| !self.combines || file.meta.delete_row_count == Some(0);
        let mut keep = vec![true; files.len()];
        if self.has_data_evolution {
            // Only a file that shares its row ids with no other holds its rows' values.
            for group in row_id_groups(files)?.iter().filter(|group| group.len() == 1) {
                keep[group[0]] = may_match(&files[group[0]])?;
            }
        } else if is_one_run && files.iter().all(is_read_as_stored) {
            keep = files.iter().map(may_match).collect::<Result<_>>()?;
        } else if !self.combines {
            // Dropping one file could bring back an older version, but the winner of a key is some file's row.
            keep.fill(files.iter().try_fold(false, |found, file| if found { Ok(true) } else { may_match(file) })?);
        }
        let mut keep = keep.into_iter();
        files.retain(|_| keep.next() == Some(true));
        Ok(())
    }
}
