//! Plans a query over all the branches of a table.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use paimon_scan_error::{Context, Result};
use paimon_scan_table::predicate::Leaf;
use paimon_scan_table::split::DataFile;
use paimon_scan_table::{Field, Predicate, Split, TypeKind};

use crate::scan::Scan;
use crate::table::Others;
use crate::{OpenTable, Side, chain};

#[derive(Clone, Debug)]
pub struct Query {
    /// On the fields of [`OpenTable::schema`]. It only prunes, so the reader must still apply it. A test of any other
    /// column, such as one of `$binlog`, prunes nothing.
    pub filter: Predicate,
    /// Lets the plan end once its splits are known to hold this many rows that pass the filter.
    pub limit: Option<u64>,
    /// Plans `$ro`. The other system tables that read data take the table's own splits.
    pub read_optimized: bool,
    pub threads: usize,
}

impl Default for Query {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { filter: Predicate::TRUE, limit: None, read_optimized: false, threads }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// [`Split::encode`] gives their bytes. Their files have statistics only if the filter needed them.
    pub splits: Vec<Split>,
    pub counts: Counts,
}

/// What planning passed over. The files of a pruned manifest are never seen, and so are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// With those that were pruned.
    pub manifests: u64,
    pub manifests_pruned: u64,
    /// With files that a later commit deleted.
    pub files_pruned_by_partition: u64,
    pub files_pruned_by_bucket: u64,
    pub files_pruned_by_statistics: u64,
    pub splits_pruned_by_limit: u64,
}

impl OpenTable {
    pub fn plan(&self, query: &Query) -> Result<Plan> {
        let counts = Mutex::new(Counts::default());
        let splits = self.splits(query, &counts).within(|| format!("table {}", self.own.branch.folder.location))?;
        let mut plan = Plan { splits, counts: counts.into_inner().unwrap_or_else(PoisonError::into_inner) };
        if let Some(limit) = query.limit
            && self.returns_every_planned_row(&query.filter)?
        {
            plan.trim(limit, self.schema().has_primary_key());
        }
        Ok(plan)
    }

    fn splits(&self, query: &Query, counts: &Mutex<Counts>) -> Result<Vec<Split>> {
        let scan = |side| Scan::new(side, &self.filter_for(side, &query.filter), query, counts);
        let mark = |splits: Vec<Split>, is_fallback| {
            splits.into_iter().map(move |split| Split::Fallback { inner: Box::new(split), is_fallback })
        };
        let own = scan(&self.own)?;
        // In our descriptor the fallback is always the other branch, even where that one goes first.
        let (first, mut second, is_own_first) = match &self.others {
            Others::None => return own.splits(),
            Others::Fallback(other) => (own, scan(other)?, true),
            Others::Primary(other) => (scan(other)?, own, false),
            Others::Chain { snapshots, deltas } => {
                let chained = chain::splits(&scan(snapshots)?, &scan(deltas)?, &own.partitions()?)?;
                return Ok(mark(own.splits()?, false).chain(mark(chained, true)).collect());
            }
        };
        // Who owns a partition must not depend on what a value filter leaves of it.
        let remaining: HashSet<_> = second.partitions()?.difference(&first.partitions()?).cloned().collect();
        let mut splits: Vec<_> = mark(first.splits()?, !is_own_first).collect();
        if !remaining.is_empty() {
            second.selection.only_partitions = Some(Arc::new(remaining));
            splits.extend(mark(second.splits()?, is_own_first));
        }
        Ok(splits)
    }

    /// The filter in the field ids of `side`, whose columns stand at the same positions as the table's.
    fn filter_for(&self, side: &Side, filter: &Predicate) -> Predicate {
        let translate = |leaf: &Leaf| {
            let (mut fields, mut moved): (&[Field], _) = (&side.branch.schema.fields, leaf.clone());
            let mut kind = None;
            for (id, position) in moved.column.path.iter_mut().zip(leaf.column.positions(&self.schema().fields)?) {
                let field = fields.get(position)?;
                (*id, kind) = (field.id, Some(&field.data_type.kind));
                fields = if let TypeKind::Row(inner) = &field.data_type.kind { inner } else { &[] };
            }
            (kind == Some(&leaf.column.data_type.kind)).then_some(Predicate::Leaf(moved))
        };
        filter.rewrite(&mut |leaf| translate(leaf).unwrap_or(Predicate::TRUE))
    }

    fn returns_every_planned_row(&self, filter: &Predicate) -> Result<bool> {
        let (partition_fields, options) = (self.schema().partition_fields(), &self.schema().options);
        let is_of_partition = |leaf: &&Leaf| {
            partition_fields
                .iter()
                .any(|f| leaf.column.path == [f.id] && leaf.column.data_type.kind == f.data_type.kind)
        };
        let may_skip_files = options.ignore_lost_files.get()? || options.ignore_corrupt_files.get()?;
        Ok(filter.leaves().iter().all(is_of_partition) && !may_skip_files)
    }
}

impl Plan {
    /// Keeps the first splits whose rows are known, if they reach the limit.
    fn trim(&mut self, limit: u64, has_keys: bool) {
        let known = |split: &Split| known_rows(split, has_keys);
        if self.splits.iter().filter_map(known).fold(0, u64::saturating_add) < limit {
            return;
        }
        let (planned, mut missing) = (self.splits.len(), limit);
        self.splits
            .retain(|split| known(split).filter(|_| missing > 0).map(|rows| missing -= rows.min(missing)).is_some());
        self.counts.splits_pruned_by_limit = (planned - self.splits.len()) as u64;
    }
}

fn known_rows(split: &Split, has_keys: bool) -> Option<u64> {
    let rows = |file: &DataFile| {
        let deleted = file.deletion.as_ref().map_or(Some(0), |vector| vector.cardinality)?;
        file.meta.row_count.checked_sub(deleted).filter(|_| !has_keys || file.meta.delete_row_count == Some(0))
    };
    match split {
        Split::Fallback { inner, .. } => known_rows(inner, has_keys),
        Split::Data(data) if data.raw_convertible && !data.is_streaming => {
            data.files.iter().try_fold(0u64, |sum, file| sum.checked_add(rows(file)?))
        }
        _ => None,
    }
}
