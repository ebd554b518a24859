//! Which manifests and entries a scan looks at, judged without any file's statistics.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use paimon_scan_error::{Error, Result};
use paimon_scan_expr::{Bounds, matches_row, may_match};
use paimon_scan_table::split::POSTPONE_BUCKET;
use paimon_scan_table::{BinaryRow, Field, Predicate, TypeKind};

use crate::manifest::{Entry, Manifest, read_lists};
use crate::{Incremental, ListKind, OpenBranch, Snapshot, SnapshotChoice};

/// An entry and its deletion are always selected together.
#[derive(Clone, Debug)]
pub struct Selection {
    /// On partition columns alone.
    pub partition_filter: Predicate,
    pub only_partitions: Option<Arc<HashSet<BinaryRow>>>,
    pub buckets: RangeInclusive<i32>,
    pub levels: RangeInclusive<i32>,
    pub created_since: Option<i64>,
}

/// Applies a [`Selection`] to entries, and judges each partition once.
pub(crate) struct Selector<'a> {
    selection: &'a Selection,
    branch: &'a OpenBranch,
    verdicts: HashMap<Vec<u8>, bool>,
}

impl Selection {
    pub fn everything() -> Self {
        Self {
            partition_filter: Predicate::TRUE,
            only_partitions: None,
            buckets: i32::MIN..=i32::MAX,
            levels: i32::MIN..=i32::MAX,
            created_since: None,
        }
    }

    /// Every level of the buckets that a batch scan sees.
    pub fn of_scan(branch: &OpenBranch, view: &SnapshotChoice) -> Result<Self> {
        let total = branch.bucket_option()?;
        let buckets = match branch.schema.options.scan_bucket.get()? {
            Some(bucket) => match i32::try_from(bucket) {
                Ok(bucket @ 0..) => bucket..=bucket,
                _ => return Err(Error::invalid(format!("the option scan.bucket is {bucket}, which is no bucket"))),
            },
            None if total == i64::from(POSTPONE_BUCKET) => 0..=i32::MAX,
            None => i32::MIN..=i32::MAX,
        };
        Ok(Self { buckets, created_since: view.created_since, ..Self::everything() })
    }

    pub(crate) fn may_hold(&self, manifest: &Manifest, partition_fields: &[Field]) -> bool {
        let meets = |stored: &Option<RangeInclusive<i32>>, wanted: &RangeInclusive<i32>| {
            stored.as_ref().is_none_or(|stored| stored.start() <= wanted.end() && wanted.start() <= stored.end())
        };
        let stats = &manifest.partition_stats;
        meets(&manifest.buckets, &self.buckets)
            && meets(&manifest.levels, &self.levels)
            && may_match(&self.partition_filter, &mut |column| {
                let position = partition_fields.iter().position(|field| column.path == [field.id])?;
                // Releases disagree on the order of binary values.
                let data_type = Some(&partition_fields[position].data_type).filter(|t| !is_binary(&t.kind))?;
                Some(Bounds {
                    min: stats.min.get(position, data_type).ok()?,
                    max: stats.max.get(position, data_type).ok()?,
                    null_count: stats.null_counts.get(position).and_then(|count| (*count)?.try_into().ok()),
                    rows: manifest.added_files.saturating_add(manifest.deleted_files),
                    may_hold_nan: true,
                })
            })
    }

    pub(crate) fn selector<'a>(&'a self, branch: &'a OpenBranch) -> Selector<'a> {
        Selector { selection: self, branch, verdicts: HashMap::new() }
    }
}

impl Selector<'_> {
    pub(crate) fn takes_partition(&mut self, entry: &Entry) -> Result<bool> {
        let Selection { partition_filter, only_partitions, .. } = self.selection;
        if partition_filter.is_true() && only_partitions.is_none() {
            return Ok(true);
        }
        if let Some(&verdict) = self.verdicts.get(entry.partition_bytes()) {
            return Ok(verdict);
        }
        let (partition, fields) = (entry.partition()?, self.branch.schema.partition_fields());
        let verdict = only_partitions.as_ref().is_none_or(|only| only.contains(&partition))
            && matches_row(partition_filter, &fields, &partition.values(&fields)?);
        self.verdicts.insert(entry.partition_bytes().to_vec(), verdict);
        Ok(verdict)
    }

    /// The other half of the selection.
    pub(crate) fn takes_file(&self, entry: &Entry) -> bool {
        let is_recent = |since| entry.creation_time().is_none_or(|time| self.branch.instant_of(time) >= since);
        self.selection.buckets.contains(&entry.bucket())
            && self.selection.levels.contains(&entry.level())
            && (!entry.is_addition() || self.selection.created_since.is_none_or(is_recent))
    }

    pub(crate) fn takes(&mut self, entry: &Entry) -> Result<bool> {
        Ok(self.takes_file(entry) && self.takes_partition(entry)?)
    }
}

fn is_binary(kind: &TypeKind) -> bool {
    matches!(kind, TypeKind::Binary(_) | TypeKind::VarBinary(_))
}

/// The manifests of a view: of its commits if it is a delta or a changelog, else of its (last) snapshot.
pub(crate) fn manifests_of(branch: &OpenBranch, view: &SnapshotChoice) -> Result<Vec<Manifest>> {
    let Some(end) = &view.snapshot else { return Ok(Vec::new()) };
    let (after, kind) = match view.incremental {
        Some(Incremental::Delta { after }) => (after, ListKind::Delta),
        Some(Incremental::Changelog { after }) => (after, ListKind::Changelog),
        _ => return read_lists(branch, end, &[ListKind::Base, ListKind::Delta]),
    };
    let ids = after.saturating_add(1)..end.id;
    let earlier: Vec<Snapshot> = ids.map(|id| branch.folder.snapshot(id)).collect::<Result<_>>()?;
    if !earlier.is_empty() {
        branch.folder.check_history(end, &earlier)?;
    }
    let mut manifests = Vec::new();
    for commit in earlier.iter().chain([end]).filter(|commit| commit.id > after) {
        if if kind == ListKind::Delta { commit.is_kind("APPEND") } else { !commit.is_kind("OVERWRITE") } {
            manifests.append(&mut read_lists(branch, commit, &[kind])?);
        }
    }
    if manifests.iter().any(|manifest| manifest.deleted_files > 0) {
        return Err(Error::unsupported("a commit of the incremental range deletes files; use the scan mode diff"));
    }
    Ok(manifests)
}
