//! The loop of commutative functions over fixed-width numbers.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, PrimitiveArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::ArrowPrimitiveType;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Resources;

use super::{Compute, Function, Op, Step};
use crate::order::is_valid;

/// A NULL input changes nothing, and the first input is taken as it is. Otherwise `add` gives the value held and the
/// input, and `retract` the same with the former perhaps NULL. Either may return NULL.
pub(super) fn function<T, A, R>(add: A, retract: R) -> Function
where
    T: ArrowPrimitiveType,
    A: Fn(T::Native, T::Native) -> Result<Option<T::Native>> + Send + Sync + 'static,
    R: Fn(Option<T::Native>, T::Native) -> Result<Option<T::Native>> + Send + Sync + 'static,
{
    Function::Computed(Box::new(Typed { add, retract, marker: PhantomData::<fn(T)> }))
}

struct Typed<T, A, R> {
    add: A,
    retract: R,
    marker: PhantomData<fn(T)>,
}

impl<T, A, R> Compute for Typed<T, A, R>
where
    T: ArrowPrimitiveType,
    A: Fn(T::Native, T::Native) -> Result<Option<T::Native>> + Send + Sync,
    R: Fn(Option<T::Native>, T::Native) -> Result<Option<T::Native>> + Send + Sync,
{
    fn fold(&self, steps: &[Step], rows: usize, values: &ArrayRef, _: &Resources) -> Result<ArrayRef> {
        let array = values.as_primitive_opt::<T>().ok_or_else(|| Error::internal("a column is not of its type"))?;
        match array.nulls().filter(|nulls| nulls.null_count() > 0) {
            Some(nulls) => self.fold_with(steps, rows, array.values(), |record| is_valid(Some(nulls), record)),
            None => self.fold_with(steps, rows, array.values(), |_| true),
        }
    }
}

impl<T, A, R> Typed<T, A, R>
where
    T: ArrowPrimitiveType,
    A: Fn(T::Native, T::Native) -> Result<Option<T::Native>>,
    R: Fn(Option<T::Native>, T::Native) -> Result<Option<T::Native>>,
{
    /// Compiled apart for a column with no NULL, whose loop is half as long.
    fn fold_with(
        &self,
        steps: &[Step],
        rows: usize,
        inputs: &[T::Native],
        is_valid: impl Fn(usize) -> bool,
    ) -> Result<ArrayRef> {
        // A NULL holds zero, with which `add` cannot fail. So it is called first and asked about after, without a branch.
        let zero = T::Native::default();
        let (mut held, mut present) = (vec![zero; rows], vec![false; rows]);
        for step in steps {
            let (held, present) = (&mut held[step.row as usize], &mut present[step.row as usize]);
            let valid = is_valid(step.record as usize);
            let input = select_unpredictable(valid, inputs[step.record as usize], zero);
            if matches!(step.op, Op::Add | Op::Alone | Op::AddOlder) {
                let combined = (self.add)(*held, input)?;
                let both = *present & valid;
                *held = select_unpredictable(both, combined.unwrap_or(zero), select_unpredictable(valid, input, *held));
                *present = select_unpredictable(both, combined.is_some(), *present | valid);
                continue;
            }
            let result = match step.op {
                Op::Retract | Op::RetractOlder if valid => (self.retract)(present.then_some(*held), input)?,
                Op::Retract | Op::RetractOlder => continue,
                Op::Clear => None,
                _ => valid.then_some(input),
            };
            (*held, *present) = (result.unwrap_or(zero), result.is_some());
        }
        let nulls =
            present.contains(&false).then(|| NullBuffer::new(BooleanBuffer::collect_bool(rows, |row| present[row])));
        Ok(Arc::new(PrimitiveArray::<T>::new(held.into(), nulls)))
    }
}
