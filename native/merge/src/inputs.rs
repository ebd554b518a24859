//! The columns that a merge reads from each run, and which of them order its records.

use std::collections::HashMap;

use paimon_scan_error::{Error, Result};
use paimon_scan_table::{Field, TypeKind};

use crate::rules::ReleaseRules;

/// What every engine needs. Columns are named by their place among the inputs, which begin with the key.
pub(crate) struct EngineSettings {
    pub keys: usize,
    pub sequence_number: usize,
    pub kind: usize,
    /// Present if the lookup rule holds.
    pub level: Option<usize>,
    pub sequence_fields: Vec<usize>,
    pub descending: bool,
    pub keep_deletes: bool,
    pub rules: ReleaseRules,
}

/// The input columns, as they are collected, and their places by id.
#[derive(Default)]
pub(crate) struct Inputs {
    pub fields: Vec<Field>,
    places: HashMap<i32, usize>,
}

impl Inputs {
    /// The place of a column. One that is already there stays as it is, so whole columns must be added first.
    pub fn add(&mut self, field: &Field) -> usize {
        *self.places.entry(field.id).or_insert_with(|| {
            self.fields.push(field.clone());
            self.fields.len() - 1
        })
    }

    /// Adds a column whose values order records.
    pub fn add_ordering(&mut self, field: &Field) -> Result<usize> {
        use TypeKind as K;
        if field.data_type.contains(&|kind| matches!(kind, K::Map(..) | K::Multiset(_) | K::Variant | K::Blob)) {
            let (name, data_type) = (&field.name, &field.data_type);
            return Err(Error::unsupported(format!("the column {name} orders records, but {data_type} has no order")));
        }
        Ok(self.add(field))
    }
}
