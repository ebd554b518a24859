//! Reads of a primary-key table that merge each key's records.

use std::borrow::Cow;
use std::sync::Arc;

use paimon_scan_error::{Error, Result};
use paimon_scan_expr::affordable;
use paimon_scan_file::{FileRead, RowMeaning, StoredFile, may_exceed};
use paimon_scan_merge::MergePlan;
use paimon_scan_spill::Spill;
use paimon_scan_table::predicate::{ColumnRef, Leaf};
use paimon_scan_table::split::Piece;
use paimon_scan_table::{Field, Predicate, Schema, Value, special};

use super::section::Sections;
use super::unsorted::{Suspects, explained};
use super::{bounds, in_order};
use crate::branch::BranchReader;
use crate::query::include;
use crate::stages::{self, Projection, Rows, concat};

/// What may be spent on each record to keep it out of a merge. Files are pruned by no more than is tested there, or a
/// key could lose only some of its records.
const MOST_COMPARISONS_BELOW_A_MERGE: usize = 512;

pub(super) fn merged(
    branch: &BranchReader,
    spill: &Spill,
    read: &FileRead,
    files: Vec<StoredFile>,
    keep_deletes: bool,
) -> Result<Rows> {
    if branch.schema.options.clustering_override.get()? {
        return clustered(read, files, keep_deletes);
    }
    let schema = merge_schema(&branch.schema, &read.columns, &files);
    let (rows, suspects) = merged_by(&schema, spill, read, files, keep_deletes, Predicate::TRUE)?;
    Ok(explained(rows, vec![suspects]))
}

/// The merged rows of a range of keys. Its ends are read with the first row, and the merge is planned only then.
pub(super) fn merged_piece(
    branch: &BranchReader,
    spill: &Spill,
    read: &FileRead,
    files: Vec<StoredFile>,
    keep_deletes: bool,
    piece: Piece,
) -> Result<Rows> {
    // This refuses what cannot be read.
    drop(merged(branch, spill, read, files.clone(), keep_deletes)?);
    let (schema, spill, read) = (branch.schema.clone(), spill.clone(), read.clone());
    Ok(stages::deferred(move || {
        let schema = merge_schema(&schema, &read.columns, &files);
        let keys = bounds::of_piece(&piece, &schema.key_fields(), &read, &files)?;
        let (rows, suspects) = merged_by(&schema, &spill, &read, files, keep_deletes, keys)?;
        Ok(explained(rows, vec![suspects]))
    }))
}

/// The schema to merge by. Digits beyond a timestamp's precision tell keys apart and order records, so where the files
/// may have some, the columns that order are in nanoseconds. So are those that are wanted that way.
fn merge_schema<'a>(schema: &'a Schema, wanted: &[Field], files: &[StoredFile]) -> Cow<'a, Schema> {
    let options = &schema.options;
    let orders = |field: &Field| {
        let of_groups = options.sequence_groups().iter().flat_map(|group| &group.ordering);
        schema.primary_keys.iter().chain(&options.sequence_fields).chain(of_groups).any(|name| *name == field.name)
    };
    let is_widened = |field: &Field| {
        field.data_type.has_timestamp(|precision| schema.may_exceed(precision))
            && (wanted.iter().any(|wanted| {
                wanted.id == field.id && !wanted.data_type.has_timestamp(|precision| schema.may_exceed(precision))
            }) || orders(field) && has_finer_digits(field, files))
    };
    if !schema.fields.iter().any(is_widened) {
        return Cow::Borrowed(schema);
    }
    let fields =
        schema.fields.iter().map(|field| if is_widened(field) { schema.in_nanos(field) } else { field.clone() });
    Cow::Owned(Schema { fields: fields.collect(), ..schema.clone() })
}

fn has_finer_digits(field: &Field, files: &[StoredFile]) -> bool {
    field.data_type.has_timestamp(|precision| files.iter().any(|file| may_exceed(&file.file.meta.name, precision)))
}

fn merged_by(
    schema: &Schema,
    spill: &Spill,
    read: &FileRead,
    files: Vec<StoredFile>,
    keep_deletes: bool,
    keys: Predicate,
) -> Result<(Rows, Arc<Suspects>)> {
    let is_partition = |field: &&Field| read.partition.iter().any(|(id, _)| *id == field.id);
    let wanted: Vec<Field> = read.columns.iter().filter(|field| !is_partition(field)).cloned().collect();
    let lookup_rule = read.records != RowMeaning::ChangesWithDeletions;
    let plan = MergePlan::new(schema, read.settings.rules.release, &wanted, keep_deletes, lookup_rule)?;
    let sections = plan.sections(&files.iter().map(|file| &file.file.meta).collect::<Vec<_>>())?;

    // Dropping a key's newest record would revive an older one, so only tests of the key go to all runs.
    let merges = Sections::new(&plan, spill, read, &files, on_keys(schema, &read.filter), keys)?;
    let rows = concat(sections.into_iter().map(|runs| merges.merge(runs)).collect::<Result<_>>()?);
    let rows = Projection::by_id(rows, plan.outputs(), &read.columns, &read.partition)?;
    Ok((rows, Arc::new(Suspects { plan, read: read.clone(), files })))
}

/// Float keys are left out: in some releases the two zeros are one key, yet a filter tells them apart.
fn on_keys(schema: &Schema, filter: &Predicate) -> Predicate {
    let keys = schema.key_fields();
    let of_keys = filter.restricted_to(|id| keys.iter().any(|key| key.id == id && !key.data_type.kind.is_float()));
    affordable(of_keys, MOST_COMPARISONS_BELOW_A_MERGE)
}

/// Clustered files are not in key order, so they cannot be merged. Above level 0 they need not be: compaction leaves
/// one live record per key.
fn clustered(read: &FileRead, files: Vec<StoredFile>, keep_deletes: bool) -> Result<Rows> {
    if files.len() > 1 && files.iter().any(|file| file.file.meta.level == 0) {
        return Err(Error::unsupported("uncompacted files of a pk-clustering-override table cannot be merged"));
    }
    if keep_deletes {
        return in_order(read, files);
    }
    let mut columns = read.columns.to_vec();
    include(&mut columns, &special::value_kind());
    let adds = [special::INSERT, special::UPDATE_AFTER].map(|kind| Value::Int(kind.into())).into();
    let is_add = Leaf::among(ColumnRef::top_level(&special::value_kind()), adds);
    let records = in_order(&FileRead { columns: columns.as_slice().into(), ..read.clone() }, files)?;
    Ok(stages::filter(&Predicate::Leaf(is_add), &columns, read.io.resources())?(records))
}

/// An overwrite as a stream: the old rows as deletes, then the new ones.
pub(super) fn replaced(
    branch: &BranchReader,
    spill: &Spill,
    read: &FileRead,
    before: Vec<StoredFile>,
    after: Vec<StoredFile>,
) -> Result<Rows> {
    let deleted = [(special::VALUE_KIND_ID, Value::Int(special::DELETE.into()))];
    let old = merged(branch, spill, read, before, false)?;
    let old = Projection::by_id(old, &read.columns, &read.columns, &deleted)?;
    Ok(concat(vec![old, merged(branch, spill, read, after, false)?]))
}

/// The keys whose rows differ in any column, projected or not.
pub(super) fn diff(
    branch: &BranchReader,
    spill: &Spill,
    read: &FileRead,
    before: Vec<StoredFile>,
    after: Vec<StoredFile>,
    keep_deletes: bool,
) -> Result<Rows> {
    if branch.schema.options.clustering_override.get()? {
        return Err(Error::unsupported("a diff of a pk-clustering-override table is not read"));
    }
    // Any digit makes a difference.
    let in_nanos = |field: &Field| {
        let is_finer = has_finer_digits(field, &before) || has_finer_digits(field, &after);
        if is_finer { branch.schema.in_nanos(field) } else { field.clone() }
    };
    let schema =
        Schema { fields: branch.schema.fields.iter().map(in_nanos).collect(), ..Schema::clone(&branch.schema) };
    let mut columns = schema.key_fields();
    let keys = columns.len();
    schema.fields.iter().chain(&*read.columns).for_each(|field| include(&mut columns, field));
    columns.retain(|field| field.id != special::VALUE_KIND_ID);
    columns.push(special::value_kind());
    let filter = Arc::new(on_keys(&schema, &read.filter));
    let whole = FileRead { columns: columns.as_slice().into(), filter, ..read.clone() };
    let [before, after] =
        [before, after].map(|files| merged_by(&schema, &spill.halved(), &whole, files, keep_deletes, Predicate::TRUE));
    let ((before, earlier), (after, later)) = (before?, after?);
    let rows = paimon_scan_merge::diff(
        keys,
        before,
        after,
        &columns,
        keep_deletes,
        read.settings.rules.release,
        read.caps,
        read.io.resources(),
    )?;
    Projection::by_id(explained(rows, vec![earlier, later]), &columns, &read.columns, &[])
}
