//! `collect`.

use std::collections::{HashMap, HashSet};

use paimon_scan_error::Result;
use paimon_scan_table::{TypeKind, Value};

use super::by_value::{self, Combine, into_parts};
use super::{Function, Spec};

pub(super) fn collect(spec: &Spec) -> Result<Function> {
    let TypeKind::Array(_) = &spec.field.data_type.kind else { return Err(spec.wrong_type()) };
    by_value::function(Collect { distinct: spec.enabled("distinct")?, swaps: spec.ignores_retractions()? })
}

struct Collect {
    distinct: bool,
    /// An older record goes last like any other, except under `ignore-retract`, where Java puts it first.
    swaps: bool,
}

impl Combine for Collect {
    fn add(&self, held: Value, input: Value) -> Result<Value> {
        if held.is_null() && input.is_null() {
            return Ok(Value::Null);
        }
        let mut elements = into_parts(held);
        elements.extend(into_parts(input));
        if self.distinct {
            let mut seen = HashSet::new();
            let firsts: Vec<bool> = elements.iter().map(|element| seen.insert(element)).collect();
            let mut firsts = firsts.into_iter();
            elements.retain(|_| firsts.next() == Some(true));
        }
        Ok(Value::List(elements))
    }

    fn add_older(&self, held: Value, input: Value) -> Result<Value> {
        if self.swaps { self.add(input, held) } else { self.add(held, input) }
    }

    /// Each retracted element removes its first occurrence.
    fn retract(&self, mut held: Vec<Value>, input: &[Value]) -> Result<Vec<Value>> {
        let mut counts: HashMap<Value, usize> = HashMap::new();
        input.iter().for_each(|element| *counts.entry(element.clone()).or_default() += 1);
        held.retain(|element| counts.get_mut(element).filter(|count| **count > 0).map(|count| *count -= 1).is_none());
        Ok(held)
    }
}
