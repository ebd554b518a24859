//! Drops the files of a bucket whose statistics prove that they change no row that the filter passes.

use std::mem::take;

use paimon_scan_error::Result;
use paimon_scan_expr::file_may_match;
use paimon_scan_table::Predicate;
use paimon_scan_table::split::{DataFile, FileMeta};

use crate::Branch;
use crate::branch::Engine;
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
    branch: &'a Branch,
    filter: &'a Predicate,
    key_filter: Predicate,
    combination: Combination,
    engine: Engine,
    has_data_evolution: bool,
}

impl<'a> Pruner<'a> {
    pub(crate) fn new(branch: &'a Branch, filter: &'a Predicate, combination: Combination) -> Result<Self> {
        let keys = branch.schema.key_fields();
        let key_filter = filter.restricted_to(|id| keys.iter().any(|key| key.id == id));
        let (engine, has_data_evolution) = (branch.engine()?, branch.has_data_evolution()?);
        Ok(Self { branch, filter, key_filter, combination, engine, has_data_evolution })
    }

    pub(crate) fn needs_statistics(&self) -> bool {
        let is_by_key = self.combination == Combination::ByKeyOnly && self.branch.schema.has_primary_key();
        !(if is_by_key { &self.key_filter } else { self.filter }).is_true()
    }

    pub(crate) fn prune(&self, files: &mut Vec<DataFile>) -> Result<()> {
        if !self.needs_statistics() {
            return Ok(());
        }
        if self.has_data_evolution {
            // Only a file that shares its row ids with no other holds its rows' values.
            let mut keep = vec![true; files.len()];
            for group in row_id_groups(files)?.iter().filter(|group| group.len() == 1) {
                keep[group[0]] = self.may_match(self.filter, &files[group[0]].meta)?;
            }
            return retain(files, |index, _| Ok(keep[index]));
        }
        if !self.branch.schema.has_primary_key() {
            return retain(files, |_, meta| self.may_match(self.filter, meta));
        }
        if !self.key_filter.is_true() {
            retain(files, |_, meta| {
                // A retraction may hold its key only in the key columns.
                let value_stats = take(&mut meta.value_stats);
                let verdict = self.may_match(&self.key_filter, meta);
                meta.value_stats = value_stats;
                verdict
            })?;
        }
        let level = files.first().map_or(0, |file| file.meta.level);
        let is_one_run = files.len() == 1 || (level > 0 && files.iter().all(|file| file.meta.level == level));
        let is_stored_as_read =
            |file: &DataFile| self.engine != Engine::Combining || file.meta.delete_row_count == Some(0);
        match self.combination {
            Combination::Apart => retain(files, |_, meta| self.may_match(self.filter, meta)),
            Combination::Merged if is_one_run && files.iter().all(is_stored_as_read) => {
                retain(files, |_, meta| self.may_match(self.filter, meta))
            }
            // Dropping one file could bring back an older version, but the winner of a key is some file's row.
            Combination::Merged if self.engine != Engine::Combining => {
                for file in files.iter() {
                    if self.may_match(self.filter, &file.meta)? {
                        return Ok(());
                    }
                }
                files.clear();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn may_match(&self, filter: &Predicate, meta: &FileMeta) -> Result<bool> {
        Ok(file_may_match(filter, meta, &*self.branch.stored_schema(meta.schema_id)?))
    }
}

fn retain(files: &mut Vec<DataFile>, mut test: impl FnMut(usize, &mut FileMeta) -> Result<bool>) -> Result<()> {
    let verdicts = files.iter_mut().enumerate().map(|(index, file)| test(index, &mut file.meta));
    let mut verdicts = verdicts.collect::<Result<Vec<_>>>()?.into_iter();
    files.retain(|_| verdicts.next() == Some(true));
    Ok(())
}
