//! What the splits of one scan share, and the pipeline that is built for each.

use std::sync::Arc;

use paimon_scan_error::{Error, Result};
use paimon_scan_expr::{AccessRules, affordable};
use paimon_scan_io::FileIo;
use paimon_scan_spill::Spill;
use paimon_scan_table::descriptor::{FineTimestamps, StringLayout};
use paimon_scan_table::predicate::ColumnRef;
use paimon_scan_table::split::Piece;
use paimon_scan_table::{Field, Predicate, Split, Value, WindowCaps, special};

use crate::branch::BranchReader;
use crate::late::LateFilters;
use crate::query::{MOST_COMPARISONS_FOR_A_HINT, Query, include};
use crate::read::DataRead;
use crate::reader::{DescribedTable, Queries};
use crate::stages::{self, Projection, Push, Rows};
use crate::top::TopRows;
use crate::view::Presentation;
use crate::{ScanOptions, nanos};

#[derive(Clone)]
pub(crate) struct Opened {
    table: Arc<DescribedTable>,
    queries: Arc<Queries>,
    pub(crate) late: LateFilters,
    top: Option<TopRows>,
    pub(crate) io: FileIo,
    spill: Spill,
    pub(crate) caps: WindowCaps,
}

/// The output rows of one split.
pub(crate) struct SplitRows {
    pub(crate) rows: Rows,
    /// False if some may fail a hint, and so cannot be counted toward a limit.
    pub(crate) all_match: bool,
    pub(crate) kind: SplitKind,
}

/// A split of a scan, and the number of its first file among those of all the scan's splits.
pub(crate) struct Numbered {
    pub(crate) split: Split,
    pub(crate) first_file: usize,
}

/// Decodes a scan's splits.
pub(crate) fn numbered(splits: &[impl AsRef<[u8]>]) -> impl Iterator<Item = Result<Numbered>> {
    let mut files = 0;
    splits.iter().map(move |bytes| {
        let (split, first_file) = (Split::decode(bytes.as_ref())?, files);
        files += split.numbered_files();
        Ok(Numbered { split, first_file })
    })
}

/// What decides the form of a split's filters.
#[derive(Clone, Copy)]
pub(crate) struct SplitKind {
    is_in_nanos: bool,
    is_streaming: bool,
}

impl Opened {
    pub(crate) fn new(table: &Arc<DescribedTable>, io: FileIo, options: &ScanOptions) -> Result<Self> {
        let queries = match &options.filter {
            Some(added) => table.filtered(&table.queries, added)?,
            None => table.queries.clone(),
        };
        let caps = options.caps(io.resources())?;
        let spill = Spill::new(&options.spill_folder.clone().unwrap_or_else(std::env::temp_dir), io.resources());
        let top = table.top_n.as_ref().and_then(|order| TopRows::new(order, io.resources()));
        let enough = table.descriptor.limit.or(top.as_ref().map(|top| top.order().limit));
        enough.inspect(|rows| io.resources().set_row_limit(*rows));
        let late = LateFilters::new(table.clone(), queries.clone());
        Ok(Self { table: table.clone(), queries, late, top, io, spill, caps })
    }

    /// For one of so many threads that share the budget.
    pub(crate) fn for_one_of(&self, threads: usize) -> Self {
        let bytes = self.caps.bytes.min(self.io.resources().memory_limit().div_ceil(16 * threads));
        Self { spill: self.spill.for_one_of(threads), caps: WindowCaps { bytes, ..self.caps }, ..self.clone() }
    }

    pub(crate) fn table(&self) -> &DescribedTable {
        &self.table
    }

    /// Takes the filters that the host has added since the last call. Returns whether there were any.
    pub(crate) fn take_late_filters(&mut self) -> bool {
        let latest = self.late.queries();
        !Arc::ptr_eq(&std::mem::replace(&mut self.queries, latest), &self.queries)
    }

    /// What a split that has begun should test from now on.
    pub(crate) fn late_test(&self, kind: SplitKind) -> Result<Predicate> {
        Ok(affordable(self.usable_hint(self.query(kind), kind.is_streaming)?, MOST_COMPARISONS_FOR_A_HINT))
    }

    fn query(&self, kind: SplitKind) -> &Query {
        self.queries.in_nanos.as_ref().filter(|_| kind.is_in_nanos).unwrap_or(&self.queries.declared)
    }

    fn push(&self, kind: SplitKind) -> Push {
        let (view, queries) = (self.table.view, self.queries.clone());
        Box::new(move |filter| {
            let pushed = view.data_filter(filter);
            if kind.is_in_nanos { nanos::coarsened(&pushed, &queries.declared.all) } else { pushed }
        })
    }

    /// The top-N and the place of its column, if rows of these `fields` count toward it.
    fn top(&self, fields: &[Field]) -> Option<(TopRows, usize)> {
        let top = self.top.as_ref().filter(|top| !top.order().column.data_type.kind.is_nested())?;
        Some((top.clone(), fields.iter().position(|field| *field == top.order().column)?))
    }

    /// Builds a split's pipeline, which refuses whatever it cannot read and opens no data file until it is advanced.
    pub(crate) fn rows(&self, Numbered { split, first_file }: &Numbered) -> Result<SplitRows> {
        let (table, Queries { declared, in_nanos }) = (&*self.table, &*self.queries);
        let is_in_nanos = in_nanos.is_some() && nanos::has_finer_digits(split, declared, &table.main.schema);
        let is_streaming = is_streaming(split);
        let kind = SplitKind { is_in_nanos, is_streaming };
        let (query, push) = (self.query(kind), self.push(kind));
        let has_limit = table.descriptor.limit.is_some() || self.top.is_some();
        let filters = query.filters(is_streaming, has_limit, || self.usable_hint(query, is_streaming), &push)?;
        let shown = if table.view == Presentation::Metadata {
            self.metadata_rows(split)?
        } else {
            if matches!(split, Split::IndexQuery(_)) && table.descriptor.filter.is_none() {
                return Err(Error::unsupported(
                    "a split with an index query needs that query's filter in the descriptor",
                ));
            }
            let columns = table.view.data_columns(&query.needed);
            let data = self.data_rows(split, None, *first_file, &table.main, &columns, &filters.pushed)?;
            table.view.apply(data, &query.needed, is_streaming)?
        };
        let kept = filters.sieve.apply(shown, self.io.resources());
        let top = self.top(&filters.fields).filter(|_| filters.all_match && !is_streaming);
        // Another branch's files know the columns by other ids.
        let push = if is_of_fallback(split) { Box::new(|_: &Predicate| Predicate::TRUE) } else { push };
        let kept = stages::tighten(kept, filters.fields.clone(), push, top, self.io.resources());
        let output = Projection::by_id(kept, &query.needed, &query.output, &[])?;
        let splits_timestamps = table.descriptor.output.fine_timestamps == FineTimestamps::Exact;
        let rows = stages::finish(output, &query.output, splits_timestamps, &table.rules, self.io.resources())?;
        Ok(SplitRows { rows, kind, all_match: filters.all_match })
    }

    /// The part of the hint that is safe to act on.
    fn usable_hint(&self, query: &Query, is_streaming: bool) -> Result<Predicate> {
        let (table, hint) = (&*self.table, &query.hint);
        let schema = &table.main.schema;
        let named = |names: &[String], id| schema.field_by_id(id).is_some_and(|field| names.contains(&field.name));
        Ok(if table.view == Presentation::Metadata || hint.is_true() {
            hint.clone()
        } else if is_streaming && schema.has_primary_key() {
            // A consumer of changes needs all those of a key, or a `-U` would lose its `+U`.
            hint.restricted_to(|id| named(&schema.primary_keys, id) || named(&schema.partition_keys, id))
        } else if schema.options.data_evolution.get()? {
            // Paimon's planner leaves out files that hold no output column, so other columns may be stale.
            let is_output = |column: &ColumnRef| column.positions(&query.output).is_some();
            hint.rewrite(&mut |leaf| {
                if is_output(&leaf.column) { Predicate::Leaf(leaf.clone()) } else { Predicate::TRUE }
            })
        } else {
            hint.clone()
        })
    }

    fn metadata_rows(&self, split: &Split) -> Result<Rows> {
        let Split::Metadata(json) = split else {
            return Err(Error::unsupported("a metadata table is read only from splits that paimon-scan planned"));
        };
        paimon_scan_metadata::check(&self.table.descriptor, json)?;
        self.io.check(&self.table.descriptor.location)?;
        let (table, json, io) = (self.table.clone(), json.clone(), self.io.clone());
        let rows = stages::deferred(move || paimon_scan_metadata::read(&table.descriptor, &json, &io));
        let kind = [(special::VALUE_KIND_ID, Value::Int(special::INSERT.into()))];
        Projection::by_id(rows, &self.queries.declared.all, &self.queries.declared.needed, &kind)
    }

    /// Takes off a split's wrappers, doing what each asks.
    fn data_rows(
        &self,
        split: &Split,
        piece: Option<Piece>,
        first_file: usize,
        branch: &BranchReader,
        columns: &[Field],
        filter: &Predicate,
    ) -> Result<Rows> {
        let table = &*self.table;
        match split {
            Split::Fallback { inner, is_fallback: true } if std::ptr::eq(branch, &table.main) => {
                let missing = || Error::unsupported("the split is of a fallback branch, which the descriptor lacks");
                let (fallback, counterparts) = table.fallback.as_ref().ok_or_else(missing)?;
                let columns: Vec<Field> = columns.iter().map(|field| counterparts.field(field)).collect();
                self.data_rows(inner, piece, first_file, fallback, &columns, &counterparts.predicate(filter))
            }
            Split::Fallback { inner, .. } => self.data_rows(inner, piece, first_file, branch, columns, filter),
            Split::Piece { inner, piece } => self.data_rows(inner, Some(*piece), first_file, branch, columns, filter),
            Split::Authorized { inner, filters, masks } if filters.is_empty() && masks.is_empty() => {
                self.data_rows(inner, piece, first_file, branch, columns, filter)
            }
            Split::Authorized { inner, filters, masks } => {
                if matches!(table.descriptor.output.strings, StringLayout::Utf8View | StringLayout::BinaryView) {
                    return Err(Error::unsupported("string views would expose what a row filter or a mask hides"));
                }
                let fields = &branch.schema.fields;
                let rules = AccessRules::parse(filters, masks, fields, &table.rules)?;
                // Rules see whole columns, and no filter goes below them: a mask changes what a filter sees.
                let ids = rules.needed_ids();
                let whole =
                    |field: &&Field| ids.contains(&field.id) || masks.iter().any(|(name, _)| *name == field.name);
                let is_read = |field: &&Field| ids.contains(&field.id) || columns.iter().any(|c| c.id == field.id);
                let mut read: Vec<Field> = fields.iter().filter(whole).filter(is_read).cloned().collect();
                columns.iter().for_each(|field| include(&mut read, field));
                let rows = stages::redacted(
                    rules.apply(self.data_rows(inner, piece, first_file, branch, &read, &Predicate::TRUE)?, &read)?,
                );
                Projection::by_id(rows, &read, columns, &[])
            }
            _ => {
                let keep_deletes = table.view.shows_retractions();
                let (io, spill) = (&self.io, &self.spill);
                let read = DataRead { branch, io, spill, caps: self.caps, columns, filter, keep_deletes, first_file };
                piece.map_or_else(|| read.split(split), |piece| read.piece(split, piece))
            }
        }
    }
}

fn is_of_fallback(split: &Split) -> bool {
    match split {
        Split::Fallback { inner, is_fallback } => *is_fallback || is_of_fallback(inner),
        Split::Authorized { inner, .. } | Split::Piece { inner, .. } => is_of_fallback(inner),
        _ => false,
    }
}

fn is_streaming(split: &Split) -> bool {
    match split {
        Split::Data(data) | Split::Indexed { data, .. } | Split::IndexQuery(data) => data.is_streaming,
        Split::Incremental(incremental) => incremental.is_streaming,
        Split::Authorized { inner, .. } | Split::Fallback { inner, .. } | Split::Piece { inner, .. } => {
            is_streaming(inner)
        }
        Split::Chain(_) | Split::Metadata(_) => false,
    }
}
