//! Builds a column from the values and levels of its leaves.

use arrow::array::{ArrayRef, new_null_array};
use arrow::buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Resources;
use paimon_scan_table::types::layout::{list_array, struct_array};

use crate::leaf::LeafReader;
use crate::shape::{Levels, Shape};

/// One window of a column's leaves.
pub struct Assembly<'a> {
    pub readers: &'a [LeafReader],
    pub values: &'a [ArrayRef],
    pub resources: &'a Resources,
}

fn disagreement() -> Error {
    Error::corrupt("the levels of a nested Parquet column do not agree")
}

impl Assembly<'_> {
    /// The array of a part that has this many `slots`.
    pub fn build(&self, shape: &Shape, slots: usize) -> Result<ArrayRef> {
        let array = match shape {
            Shape::Null(layout) => new_null_array(layout, slots),
            Shape::Scalar { leaf, scalar } => scalar.convert(self.values[*leaf].clone(), self.resources)?,
            Shape::Struct { levels, children } => {
                let children = children.iter().map(|child| self.build(child, slots)).collect::<Result<_>>()?;
                struct_array(children, self.nulls(levels, slots)?, slots)?
            }
            Shape::List { levels, element } => {
                let offsets = self.offsets(levels, slots)?;
                let elements = self.build(element, offsets[slots] as usize)?;
                list_array(offsets, elements, self.nulls(levels, slots)?)?
            }
            Shape::ShreddedVariant(stored, plan) => plan.rebuild(&self.build(stored, slots)?, self.resources)?,
            Shape::ShreddedMap(stored, map) => map.assemble(&self.build(stored, slots)?)?,
        };
        if array.len() == slots { Ok(array) } else { Err(disagreement()) }
    }

    fn nulls(&self, levels: &Levels, slots: usize) -> Result<Option<NullBuffer>> {
        let Levels { leaf, repeats, floor, defined } = *levels;
        let (repetitions, definitions) = self.readers[leaf].levels();
        // A fold, unlike `any`, vectorizes.
        if defined == floor || !definitions.iter().fold(false, |found, d| found | (floor..defined).contains(d)) {
            return Ok(None);
        }
        let valid = if repetitions.is_empty() {
            BooleanBuffer::collect_bool(definitions.len(), |i| definitions[i] >= defined)
        } else {
            let starts = repetitions.iter().zip(definitions).filter(|(r, d)| **r <= repeats && **d >= floor);
            starts.map(|(_, definition)| *definition >= defined).collect()
        };
        if valid.len() == slots { Ok(Some(valid.into())) } else { Err(disagreement()) }
    }

    fn offsets(&self, levels: &Levels, slots: usize) -> Result<OffsetBuffer<i32>> {
        let Levels { leaf, repeats, floor, defined } = *levels;
        let (repetitions, definitions) = self.readers[leaf].levels();
        if i32::try_from(repetitions.len()).is_err() {
            return Err(Error::unsupported("a window of a nested Parquet column has more than 2^31 elements"));
        }
        // Lengths vary at random, so every level writes to the next free place and only a slot's start keeps it.
        let mut offsets = vec![0; slots + 1];
        let (mut started, mut elements) = (0, 0);
        for (repetition, definition) in repetitions.iter().zip(definitions) {
            *offsets.get_mut(started).ok_or_else(disagreement)? = elements;
            started += usize::from((*repetition <= repeats) & (*definition >= floor));
            elements += i32::from((*repetition <= repeats + 1) & (*definition > defined));
        }
        offsets[slots] = elements;
        if started == slots && offsets[0] == 0 { Ok(OffsetBuffer::new(offsets.into())) } else { Err(disagreement()) }
    }
}
