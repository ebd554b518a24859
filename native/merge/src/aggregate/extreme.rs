//! `min` and `max`.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use arrow::array::{Array, ArrayRef, UInt32Array};
use arrow::compute::take;
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type,
};
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Resources;
use paimon_scan_table::{TypeKind, Value};

use super::{Compute, Function, Op, Spec, Step, typed};
use crate::order::Ordered;

pub(super) fn min(spec: &Spec) -> Result<Function> {
    extreme::<false>(spec)
}

pub(super) fn max(spec: &Spec) -> Result<Function> {
    extreme::<true>(spec)
}

fn extreme<const MAX: bool>(spec: &Spec) -> Result<Function> {
    let data_type = &spec.field.data_type;
    if data_type.kind.is_nested()
        || matches!(data_type.kind, TypeKind::Blob | TypeKind::Geometry(_) | TypeKind::Geography(_))
    {
        return Err(spec.wrong_type());
    }
    Ok(match data_type.layout() {
        ArrowType::Int8 => by_rank::<MAX, Int8Type, _>(|value| value),
        ArrowType::Int16 => by_rank::<MAX, Int16Type, _>(|value| value),
        ArrowType::Int32 => by_rank::<MAX, Int32Type, _>(|value| value),
        ArrowType::Int64 => by_rank::<MAX, Int64Type, _>(|value| value),
        ArrowType::Decimal128(..) => by_rank::<MAX, Decimal128Type, _>(|value| value),
        ArrowType::Float32 => by_rank::<MAX, Float32Type, _>(|value| Value::float_rank(value.into())),
        ArrowType::Float64 => by_rank::<MAX, Float64Type, _>(Value::float_rank),
        _ => Function::Computed(Box::new(ByComparing(if MAX { Ordering::Greater } else { Ordering::Less }))),
    })
}

fn by_rank<const MAX: bool, T: ArrowPrimitiveType, R: Ord>(
    rank: impl Fn(T::Native) -> R + Send + Sync + 'static,
) -> Function {
    typed::function::<T, _, _>(
        move |held, input| Ok(Some(select_unpredictable((rank(input) > rank(held)) == MAX, input, held))),
        |held, _| Ok(held),
    )
}

/// For strings, binaries and booleans. It holds how a better input compares with the value held.
struct ByComparing(Ordering);

impl Compute for ByComparing {
    fn fold(&self, steps: &[Step], rows: usize, values: &ArrayRef, _: &Resources) -> Result<ArrayRef> {
        let order = Ordered::of(std::slice::from_ref(values), false)?;
        let mut picked: Vec<Option<u32>> = vec![None; rows];
        for step in steps {
            let held = &mut picked[step.row as usize];
            let input = values.is_valid(step.record as usize).then_some(step.record);
            *held = match (step.op, *held, input) {
                (Op::Clear, ..) => None,
                (Op::Restart, ..) => input,
                (_, Some(old), Some(new)) if order.compare(new as usize, &order, old as usize) != self.0 => *held,
                _ => input.or(*held),
            };
        }
        take(values, &UInt32Array::from(picked), None).map_err(Error::internal)
    }

    fn working_bytes(&self, values: &dyn Array) -> usize {
        3 * Ordered::BYTES_PER_VALUE * values.len()
    }
}
