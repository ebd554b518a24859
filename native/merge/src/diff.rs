//! The difference between two merged states of a bucket, for batch incremental reads.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int8Array};
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Resources;
use paimon_scan_table::{DataType, Field, Release, Source, TypeKind, Value, WindowCaps, special};

use crate::order::{Ordered, Part};
use crate::picks::{NONE, Picks};
use crate::records::{self, is_retraction};
use crate::round::Round;
use crate::rules::ReleaseRules;
use crate::run::KeyColumns;
use crate::windows::{Windows, value_bytes};

/// The rows of `after` that are new or changed and, with `keep_deletes`, a `-D` for each add that only `before` has.
///
/// Both sides are in key order and merged with this same `keep_deletes`. Their columns, and the result's, are `fields`:
/// the `keys` key columns, then every other column of the table whole, and last [`special::value_kind`]. A
/// [`special::sequence_number`] among them is passed on and not compared.
#[expect(clippy::too_many_arguments)]
pub fn diff(
    keys: usize,
    before: Box<dyn Source>,
    after: Box<dyn Source>,
    fields: &[Field],
    keep_deletes: bool,
    release: Release,
    caps: WindowCaps,
    resources: &Resources,
) -> Result<Box<dyn Source>> {
    if keys == 0 || keys >= fields.len() || fields.last().is_none_or(|last| last.id != special::VALUE_KIND_ID) {
        return Err(Error::internal("the columns of a diff must begin with the key and end with the row kind"));
    }
    let key_columns =
        KeyColumns { fields: fields[..keys].into(), zeros_are_equal: ReleaseRules::of(release).zeros_are_equal };
    let round = Round::new(vec![before, after], key_columns, caps, resources);
    let diff = Diff { round, fields: fields.to_vec(), keep_deletes, picks: None, columns: vec![None; fields.len()] };
    Ok(Box::new(Windows::new(Box::new(diff), fields.len(), caps, resources)))
}

struct Diff {
    round: Round,
    fields: Vec<Field>,
    keep_deletes: bool,
    picks: Option<Picks>,
    columns: Vec<Option<ArrayRef>>,
}

impl Diff {
    /// The records of the round that are part of the difference, and their kinds there.
    fn changes(&mut self) -> Result<(Vec<u32>, Vec<i8>)> {
        let round = &mut self.round;
        round.memory.grow(round.records() * records::BYTES_PER_RECORD, "comparing two snapshots")?;
        let kind_input = self.fields.len() - 1;
        let kinds = records::kinds(round, kind_input)?;
        let (keys, key_count) = round.number_keys()?;
        let mut pairs = vec![[NONE; 2]; key_count];
        for stretch in &round.stretches {
            let side = round.runs[stretch.run].number;
            stretch.records().for_each(|record| pairs[keys[record] as usize][side] = record as u32);
        }
        let retracts = |record: u32| is_retraction(kinds[record as usize]);
        let mut same: Vec<[u32; 2]> = pairs.clone();
        same.retain(|&[old, new]| old != NONE && new != NONE && retracts(old) == retracts(new));
        for input in (0..kind_input).filter(|input| self.fields[*input].id != special::SEQUENCE_NUMBER_ID) {
            if same.is_empty() {
                break;
            }
            let column = round.column(input)?;
            let copied = if self.fields[input].data_type.kind.is_nested() { 4 * value_bytes(&column) } else { 0 };
            let bytes = copied + 2 * Ordered::BYTES_PER_VALUE * column.len();
            let _memory = round.resources.reserve(bytes, "comparing two snapshots")?;
            let data_type = &self.fields[input].data_type;
            let values = if data_type.contains(&|kind| matches!(kind, TypeKind::Map(..) | TypeKind::Multiset(_))) {
                let mut values = Value::all(&column)?;
                values.iter_mut().for_each(|value| sort_entries(value, data_type));
                Ordered { parts: vec![Part::Nested(values)] }
            } else {
                Ordered::of(&[column], false)?
            };
            same.retain(|&[old, new]| values.compare(old as usize, &values, new as usize).is_eq());
        }
        same.iter().for_each(|[old, _]| pairs[keys[*old as usize] as usize] = [NONE; 2]);
        let change = |[old, new]: [u32; 2]| match new {
            NONE => (self.keep_deletes && old != NONE && !retracts(old)).then_some((old, special::DELETE)),
            _ => (self.keep_deletes || !retracts(new)).then_some((new, kinds[new as usize])),
        };
        Ok(pairs.into_iter().filter_map(change).unzip())
    }
}

/// The order of a map's entries is no part of its value.
fn sort_entries(value: &mut Value, data_type: &DataType) {
    let (Value::List(parts) | Value::Struct(parts)) = value else { return };
    if let Some((key, item)) = data_type.entry_types() {
        for entry in parts.iter_mut() {
            if let Value::Struct(pair) = entry {
                pair.iter_mut().zip([key, item]).for_each(|(part, data_type)| sort_entries(part, data_type));
            }
        }
        parts.sort();
    } else if let Some(element) = data_type.element_type() {
        parts.iter_mut().for_each(|part| sort_entries(part, element));
    } else if let TypeKind::Row(fields) = &data_type.kind {
        parts.iter_mut().zip(fields).for_each(|(part, field)| sort_entries(part, &field.data_type));
    }
}

impl Source for Diff {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.columns.fill(None);
        self.picks = None;
        while self.round.advance()? {
            let (records, kinds) = self.changes()?;
            if !records.is_empty() {
                self.picks = Some(Picks::new(&mut self.round, &records)?);
                self.columns[self.fields.len() - 1] = Some(Arc::new(Int8Array::from(kinds)));
                return Ok(Some(records.len()));
            }
        }
        Ok(None)
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        match (&self.picks, self.columns.get_mut(index)) {
            (_, Some(Some(column))) => Ok(column.clone()),
            (Some(picks), Some(slot)) => {
                Ok(slot.insert(picks.gather(&mut self.round, index, &self.fields[index].data_type.layout())?).clone())
            }
            _ => Err(Error::internal(format!("the diff has no window, or no column {index}"))),
        }
    }
}
