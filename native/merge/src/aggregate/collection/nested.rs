//! `nested_update` and `nested_partial_update`, which keep a small table in an ARRAY of ROW.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray, StructArray};
use arrow::buffer::NullBuffer;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::options::NullKeyStrategy;
use paimon_scan_table::types::layout::struct_array;
use paimon_scan_table::{BinaryRow, Field, TypeKind, Value, murmur};

use super::cells::Cells;
use super::java_map::Filling;
use super::keyed::{Keyed, Limit, Removal, Rule, Side};
use super::sequence::Sequence;
use super::{Collection, Input, State, gather};
use crate::aggregate::{Function, Spec};

pub(in crate::aggregate) fn update(spec: &Spec) -> Result<Function> {
    let limit = spec.options.count_limit.get()?;
    let simple = spec.rules.simple_nested_tables;
    super::function(Update {
        key: NestedKey::new(spec)?,
        sequence: if simple { Vec::new() } else { places(spec, &spec.options.nested_sequence_fields)? },
        limit: limit.map_or(usize::MAX, |limit| usize::try_from(limit).unwrap_or(0)),
    })
}

pub(in crate::aggregate) fn partial_update(spec: &Spec) -> Result<Function> {
    let key = NestedKey::new(spec)?;
    if key.fields.is_empty() {
        return Err(Error::invalid(format!(
            "nested_partial_update needs the option fields.{}.nested-key",
            spec.field.name
        )));
    }
    super::function(PartialUpdate(key))
}

fn row_fields<'a>(spec: &Spec<'a>) -> Result<&'a [Field]> {
    match spec.field.data_type.element_type().map(|element| &element.kind) {
        Some(TypeKind::Row(fields)) => Ok(fields),
        _ => Err(spec.wrong_type()),
    }
}

/// Where the fields that an option names are in the nested row.
fn places(spec: &Spec, names: &[String]) -> Result<Vec<usize>> {
    let fields = row_fields(spec)?;
    let place = |name: &String| {
        let missing =
            || Error::invalid(format!("an option of {} names {name:?}, which the nested row lacks", spec.name));
        fields.iter().position(|field| field.name == *name).ok_or_else(missing)
    };
    names.iter().map(place).collect()
}

struct NestedKey {
    places: Vec<usize>,
    fields: Vec<Field>,
    on_null: NullKeyStrategy,
    /// See [`ReleaseRules::simple_nested_tables`](crate::rules::ReleaseRules::simple_nested_tables).
    simple: bool,
}

impl NestedKey {
    fn new(spec: &Spec) -> Result<Self> {
        let simple = spec.rules.simple_nested_tables;
        let on_null = if simple { NullKeyStrategy::Merge } else { spec.options.nested_null_key.get()? };
        let (row, places) = (row_fields(spec)?, places(spec, &spec.options.nested_key)?);
        Ok(Self { fields: places.iter().map(|place| row[*place].clone()).collect(), places, on_null, simple })
    }
}

/// The nested rows of a round, and their keys.
struct Rows<'a> {
    key: &'a NestedKey,
    rows: &'a StructArray,
    values: Vec<Value>,
    bytes: Vec<u8>,
}

impl<'a> Rows<'a> {
    fn new(key: &'a NestedKey, rows: &'a ArrayRef) -> Self {
        Self { key, rows: rows.as_struct(), values: Vec::new(), bytes: Vec::new() }
    }

    fn builds_despite_null(&self, null: Side) -> bool {
        null == Side::First && !self.key.simple
    }

    fn admits(&self, row: u32) -> Result<bool> {
        let has_null = || self.key.places.iter().any(|place| self.rows.column(*place).is_null(row as usize));
        match self.key.on_null {
            _ if self.rows.is_null(row as usize) => Ok(false),
            NullKeyStrategy::Ignore => Ok(!has_null()),
            NullKeyStrategy::Error if has_null() => Err(Error::data("a nested key contains null values")),
            _ => Ok(true),
        }
    }

    /// That of the key as a binary row, or 0 if it has a nested part.
    fn hash_code(&mut self, row: u32) -> Result<i32> {
        self.values.clear();
        for place in &self.key.places {
            self.values.push(Value::at(self.rows.column(*place), row as usize)?);
        }
        self.bytes.clear();
        Ok(BinaryRow::write(&self.key.fields, &self.values, &mut self.bytes).map_or(0, |()| murmur::hash(&self.bytes)))
    }
}

struct Update {
    key: NestedKey,
    sequence: Vec<usize>,
    limit: usize,
}

impl Collection for Update {
    fn keys(&self, rows: &ArrayRef) -> Result<Cells> {
        if self.key.places.is_empty() { Cells::of(rows) } else { Cells::of_fields(rows, &self.key.places) }
    }

    fn state<'a>(&'a self, rows: &'a ArrayRef, keys: &'a Cells) -> Result<Box<dyn State + 'a>> {
        if self.key.places.is_empty() {
            let held = Sequence::new(keys);
            return Ok(Box::new(Appends { update: self, rows, held, is_null: true, may_hold_nulls: false }));
        }
        let limit = if self.key.simple { Limit::Elements(self.limit) } else { Limit::Keys(self.limit) };
        let versions = Cells::of_fields(rows, &self.sequence)?;
        Ok(Box::new(Keyed::new(keys, Upserts { rows: Rows::new(&self.key, rows), versions, limit })))
    }
}

/// `nested_update` with a key.
struct Upserts<'a> {
    rows: Rows<'a>,
    versions: Cells,
    limit: Limit,
}

impl Rule for Upserts<'_> {
    const REMOVAL: Removal = Removal::AfterFilling;

    fn builds_despite_null(&self, null: Side) -> bool {
        self.rows.builds_despite_null(null)
    }

    fn admits(&self, row: u32) -> Result<bool> {
        self.rows.admits(row)
    }

    fn hash_code(&mut self, row: u32) -> Result<i32> {
        self.rows.hash_code(row)
    }

    fn meet(&mut self, old: u32, new: u32, side: Side) -> u32 {
        if side == Side::RetractedFrom || self.versions.compare(new, old).is_ge() { new } else { old }
    }

    fn limit(&self) -> Limit {
        self.limit
    }
}

/// `nested_update` with no key.
struct Appends<'a> {
    update: &'a Update,
    rows: &'a ArrayRef,
    held: Sequence<'a>,
    is_null: bool,
    may_hold_nulls: bool,
}

impl Appends<'_> {
    fn drop_nulls(&mut self) {
        if std::mem::take(&mut self.may_hold_nulls) {
            self.held.retain(|row| self.rows.is_valid(row as usize));
        }
    }
}

impl State for Appends<'_> {
    fn restart(&mut self, input: Input) {
        (self.is_null, self.may_hold_nulls) = (input.is_none(), true);
        self.held.clear();
        self.held.append(input.unwrap_or_default());
    }

    fn add(&mut self, input: Input, is_older: bool) -> Result<()> {
        let lengths = ((!self.is_null).then(|| self.held.len()), input.as_ref().map(Range::len));
        let (first, second) = if is_older { (lengths.1, lengths.0) } else { lengths };
        // NULL elements of the first argument count towards the limit, though they are dropped.
        let room = self.update.limit.saturating_sub(first.unwrap_or(0));
        let is_first_alone = second.is_none() || (first.is_some() && room == 0);
        if is_first_alone || (first.is_none() && self.update.key.simple) {
            if is_first_alone == is_older {
                self.restart(input);
            }
            return Ok(());
        }
        self.is_null = false;
        self.drop_nulls();
        let rows = input.unwrap_or_default().filter(|row| self.rows.is_valid(*row as usize));
        if is_older {
            self.held.truncate(room);
            self.held.prepend(rows);
        } else {
            self.held.append(rows.take(room));
        }
        Ok(())
    }

    fn retract(&mut self, input: Range<u32>) -> Result<()> {
        self.drop_nulls();
        input.for_each(|row| self.held.remove_all(row));
        Ok(())
    }

    fn is_null(&self) -> bool {
        self.is_null
    }

    fn list(&mut self, out: &mut Vec<u32>) {
        self.held.list(out);
    }

    fn bytes(&self, more: usize) -> usize {
        self.held.bytes(more, false)
    }
}

struct PartialUpdate(NestedKey);

impl Collection for PartialUpdate {
    fn keys(&self, rows: &ArrayRef) -> Result<Cells> {
        Cells::of_fields(rows, &self.0.places)
    }

    fn state<'a>(&'a self, rows: &'a ArrayRef, keys: &'a Cells) -> Result<Box<dyn State + 'a>> {
        let sources = vec![Vec::new(); rows.as_struct().num_columns()];
        Ok(Box::new(Keyed::new(keys, Patches { rows: Rows::new(&self.0, rows), sources })))
    }
}

struct Patches<'a> {
    rows: Rows<'a>,
    /// By field and row, the row whose value it has now. It is empty while every row has its own.
    sources: Vec<Vec<u32>>,
}

impl Rule for Patches<'_> {
    const FILLING: Filling = Filling::ComputeIfAbsent;
    const REMOVAL: Removal = Removal::AfterFilling;

    fn builds_despite_null(&self, null: Side) -> bool {
        self.rows.builds_despite_null(null)
    }

    fn admits(&self, row: u32) -> Result<bool> {
        self.rows.admits(row)
    }

    fn hash_code(&mut self, row: u32) -> Result<i32> {
        self.rows.hash_code(row)
    }

    fn meet(&mut self, old: u32, new: u32, _: Side) -> u32 {
        for (sources, field) in self.sources.iter_mut().zip(self.rows.rows.columns()) {
            if sources.is_empty() {
                sources.extend(0..field.len() as u32);
            }
            if field.is_valid(sources[new as usize] as usize) {
                sources[old as usize] = sources[new as usize];
            }
        }
        old
    }

    fn bytes(&self) -> usize {
        self.sources.len() * self.rows.rows.len() * size_of::<u32>()
    }

    fn gather(&self, _: &ArrayRef, picked: Vec<u32>) -> Result<ArrayRef> {
        let rows = self.rows.rows;
        let field = |(sources, field): (&Vec<u32>, &ArrayRef)| {
            gather(field, picked.iter().map(|row| *sources.get(*row as usize).unwrap_or(row)).collect())
        };
        let nulls: Option<NullBuffer> =
            rows.nulls().map(|nulls| picked.iter().map(|row| nulls.is_valid(*row as usize)).collect());
        struct_array(self.sources.iter().zip(rows.columns()).map(field).collect::<Result<_>>()?, nulls, picked.len())
    }
}
