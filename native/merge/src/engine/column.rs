//! An output column of a merge, and where its values come from.

use arrow::datatypes::DataType as ArrowType;

use crate::aggregate::{Aggregate, Function};

pub(crate) struct Column {
    pub input: usize,
    pub layout: ArrowType,
    pub nullable: bool,
    pub role: Role,
}

impl Column {
    /// Whether a function builds its values from inputs that may have any size.
    pub fn folds_large_values(&self) -> bool {
        self.role.looks_inside() && matches!(self.layout, ArrowType::BinaryView | ArrowType::List(_))
    }
}

/// How an output column follows from a key's records.
pub(crate) enum Role {
    Kind,
    SequenceNumber,
    /// The value of the record that stands for the key.
    Copied,
    Folded {
        aggregate: Aggregate,
        /// Its place among the engine's sequence groups.
        group: Option<usize>,
    },
}

impl Role {
    pub fn looks_inside(&self) -> bool {
        matches!(self, Self::Folded { aggregate: Aggregate { function: Function::Computed(_), .. }, .. })
    }
}
