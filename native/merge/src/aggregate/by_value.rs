//! The loop of functions that build new strings and collections.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::DataType as ArrowType;
use paimon_scan_error::Result;
use paimon_scan_resources::Resources;
use paimon_scan_table::Value;

use super::{Compute, Function, Op, Step};
use crate::windows::value_bytes;

/// A function over single values, any of which may be NULL.
pub(super) trait Combine: Send + Sync + 'static {
    fn add(&self, held: Value, input: Value) -> Result<Value>;

    fn add_older(&self, held: Value, input: Value) -> Result<Value> {
        self.add(input, held)
    }

    /// Called only with two lists, and only if the table of functions says that this one retracts.
    fn retract(&self, held: Vec<Value>, _input: &[Value]) -> Result<Vec<Value>> {
        Ok(held)
    }
}

pub(super) fn function(combine: impl Combine) -> Result<Function> {
    Ok(Function::Computed(Box::new(ByValue(combine))))
}

/// The elements of a list, or the entries of a map; none for NULL.
pub(super) fn into_parts(value: Value) -> Vec<Value> {
    if let Value::List(parts) | Value::Struct(parts) = value { parts } else { Vec::new() }
}

/// One field of a row, or the key (0) or value (1) of a map entry.
pub(super) fn part(row: &Value, index: usize) -> &Value {
    row.parts().get(index).unwrap_or(&Value::Null)
}

struct ByValue<C>(C);

impl<C: Combine> Compute for ByValue<C> {
    fn fold(&self, steps: &[Step], rows: usize, values: &ArrayRef, resources: &Resources) -> Result<ArrayRef> {
        let mut results = vec![Value::Null; rows];
        for step in steps {
            resources.check_cancelled()?;
            let slot = &mut results[step.row as usize];
            let (held, input) = (std::mem::replace(slot, Value::Null), Value::at(values, step.record as usize)?);
            *slot = match step.op {
                Op::Add => self.0.add(held, input)?,
                Op::AddOlder => self.0.add_older(held, input)?,
                Op::Retract | Op::RetractOlder if held.is_null() || input.is_null() => held,
                Op::Retract | Op::RetractOlder => Value::List(self.0.retract(into_parts(held), input.parts())?),
                Op::Alone | Op::Restart | Op::Seed => input,
                Op::Clear => Value::Null,
            };
        }
        Value::to_array(&results, values.data_type())
    }

    fn working_bytes(&self, values: &dyn Array) -> usize {
        2 * value_bytes(values) + count_values(values) * size_of::<Value>()
    }

    fn result_bytes(&self, result: &dyn Array) -> usize {
        value_bytes(result)
    }
}

/// The values of an array at every depth.
fn count_values(array: &dyn Array) -> usize {
    array.len()
        + match array.data_type() {
            ArrowType::Struct(_) => array.as_struct().columns().iter().map(|child| count_values(child)).sum(),
            ArrowType::List(_) => count_values(array.as_list::<i32>().values()),
            _ => 0,
        }
}
