//! `nested_update` and `nested_partial_update`, which keep a small table in an ARRAY of ROW.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use paimon_scan_error::{Error, Result};
use paimon_scan_table::{Field, TypeKind, Value};

use super::by_value::{self, Combine, into_parts, part};
use super::{Function, Spec};

pub(super) fn update(spec: &Spec) -> Result<Function> {
    let limit = spec.options.integer(&[&spec.key("count-limit")])?;
    let simple = spec.rules.simple_nested_tables;
    by_value::function(Update {
        key: NestedKey::new(spec)?,
        sequence: if simple { Vec::new() } else { places(spec, "nested-sequence-field")? },
        simple,
        limit: limit.map_or(usize::MAX, |limit| usize::try_from(limit).unwrap_or(0)),
    })
}

pub(super) fn partial_update(spec: &Spec) -> Result<Function> {
    let key = NestedKey::new(spec)?;
    if key.fields.is_empty() {
        return Err(Error::invalid(format!("nested_partial_update needs the option {}", spec.key("nested-key"))));
    }
    by_value::function(PartialUpdate { key, simple: spec.rules.simple_nested_tables })
}

fn row_fields<'a>(spec: &Spec<'a>) -> Result<&'a [Field]> {
    match spec.field.data_type.element_type().map(|element| &element.kind) {
        Some(TypeKind::Row(fields)) => Ok(fields),
        _ => Err(spec.wrong_type()),
    }
}

/// Where the fields that an option names are in the nested row.
fn places(spec: &Spec, option: &str) -> Result<Vec<usize>> {
    let (fields, key) = (row_fields(spec)?, spec.key(option));
    let place = |name: &str| {
        let missing = || Error::invalid(format!("{key} names {name:?}, which the nested row lacks"));
        fields.iter().position(|field| field.name == name).ok_or_else(missing)
    };
    spec.options.names(&key).into_iter().map(place).collect()
}

fn rows_of(list: Value) -> impl Iterator<Item = Value> {
    into_parts(list).into_iter().filter(|row| !row.is_null())
}

#[derive(Clone, Copy)]
enum OnNullKey {
    Merge,
    Ignore,
    Fail,
}

struct NestedKey {
    fields: Vec<usize>,
    on_null: OnNullKey,
}

impl NestedKey {
    fn new(spec: &Spec) -> Result<Self> {
        let strategies = [("merge", OnNullKey::Merge), ("ignore", OnNullKey::Ignore), ("error", OnNullKey::Fail)];
        let on_null = spec.options.choice(&[&spec.key("nested-key-null-strategy")], &strategies)?;
        Ok(Self {
            fields: places(spec, "nested-key")?,
            on_null: on_null.filter(|_| !spec.rules.simple_nested_tables).unwrap_or(OnNullKey::Merge),
        })
    }

    /// `None` for a row to pass over.
    fn of(&self, row: &Value) -> Result<Option<Vec<Value>>> {
        let key: Vec<Value> = self.fields.iter().map(|field| part(row, *field).clone()).collect();
        match self.on_null {
            _ if row.is_null() => Ok(None),
            OnNullKey::Ignore if key.contains(&Value::Null) => Ok(None),
            OnNullKey::Fail if key.contains(&Value::Null) => Err(Error::data("a nested key contains null values")),
            _ => Ok(Some(key)),
        }
    }
}

struct Update {
    key: NestedKey,
    sequence: Vec<usize>,
    limit: usize,
    simple: bool,
}

impl Update {
    fn upsert(&self, table: &mut BTreeMap<Vec<Value>, Value>, list: Value, limit: usize) -> Result<()> {
        for row in into_parts(list) {
            let Some(key) = self.key.of(&row)? else { continue };
            let has_room = table.len() < limit;
            match table.entry(key) {
                Entry::Occupied(mut old) if self.is_as_new(&row, old.get()) => *old.get_mut() = row,
                Entry::Vacant(slot) if has_room => drop(slot.insert(row)),
                _ => {}
            }
        }
        Ok(())
    }

    fn is_as_new(&self, row: &Value, other: &Value) -> bool {
        self.sequence.iter().map(|field| part(row, *field)).ge(self.sequence.iter().map(|field| part(other, *field)))
    }
}

impl Combine for Update {
    fn add(&self, held: Value, input: Value) -> Result<Value> {
        if input.is_null() {
            return Ok(held);
        }
        if held.is_null() && self.simple {
            return Ok(input);
        }
        let mut table = BTreeMap::new();
        if self.key.fields.is_empty() || self.simple {
            // NULL elements that are held count towards the limit, though they are dropped.
            let room = self.limit.saturating_sub(held.parts().len());
            if room == 0 && !held.is_null() {
                return Ok(held);
            }
            let rows = Value::List(rows_of(held).chain(rows_of(input).take(room)).collect());
            if self.key.fields.is_empty() {
                return Ok(rows);
            }
            self.upsert(&mut table, rows, usize::MAX)?;
        } else {
            self.upsert(&mut table, held, usize::MAX)?;
            self.upsert(&mut table, input, self.limit)?;
        }
        Ok(Value::List(table.into_values().collect()))
    }

    fn retract(&self, mut held: Vec<Value>, input: &[Value]) -> Result<Vec<Value>> {
        if self.key.fields.is_empty() {
            held.retain(|row| !row.is_null() && !input.contains(row));
            return Ok(held);
        }
        let mut table = BTreeMap::new();
        for row in held {
            table.extend(self.key.of(&row)?.map(|key| (key, row)));
        }
        for row in input {
            if let Some(key) = self.key.of(row)? {
                table.remove(&key);
            }
        }
        Ok(table.into_values().collect())
    }
}

struct PartialUpdate {
    key: NestedKey,
    simple: bool,
}

impl Combine for PartialUpdate {
    fn add(&self, held: Value, input: Value) -> Result<Value> {
        if input.is_null() {
            return Ok(held);
        }
        if held.is_null() && self.simple {
            return Ok(input);
        }
        let mut table: BTreeMap<Vec<Value>, Vec<Value>> = BTreeMap::new();
        for row in rows_of(held).chain(rows_of(input)) {
            let Some(key) = self.key.of(&row)? else { continue };
            let fields = table.entry(key).or_insert_with(|| vec![Value::Null; row.parts().len()]);
            fields.iter_mut().zip(into_parts(row)).filter(|(_, new)| !new.is_null()).for_each(|(old, new)| *old = new);
        }
        Ok(Value::List(table.into_values().map(Value::Struct).collect()))
    }
}
