//! The `aggregation` engine: every column has a function.

use std::hint::select_unpredictable;

use paimon_scan_error::Result;
use paimon_scan_table::{Field, Options, Schema, special};

use super::column::Role;
use super::folded::Folded;
use crate::aggregate::{self, Aggregate, Op, Step};
use crate::inputs::EngineSettings;
use crate::records::{RoundRecords, is_retraction};
use crate::rules::ReleaseRules;

pub(crate) struct Aggregation {
    remove_on_delete: bool,
}

impl Aggregation {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self { remove_on_delete: options.aggregation_removes_on_delete.get()? })
    }

    pub fn role(schema: &Schema, field: &Field, rules: ReleaseRules) -> Result<Role> {
        let options = &schema.options;
        let name = match options.sequence_fields.contains(&field.name) {
            true => "last_value",
            false => aggregate::configured_name(options, field).unwrap_or("last_non_null_value"),
        };
        Ok(Role::Folded { aggregate: Aggregate::new(name, field, options, rules)?, group: None })
    }

    pub fn fold(&self, mut records: RoundRecords, settings: &EngineSettings) -> Folded {
        records.sort_by_age();
        let lone = records.lone_keys();
        let mut results = vec![special::INSERT; records.key_count];
        let step = |&record: &u32| {
            let (key, kind) = (records.keys[record as usize], records.kinds[record as usize]);
            let (op, result) = match kind {
                special::DELETE if self.remove_on_delete => (Op::Restart, special::DELETE),
                _ if is_retraction(kind) => (Op::Retract, special::INSERT),
                _ => (Op::Add, special::INSERT),
            };
            results[key as usize] = select_unpredictable(lone[key as usize], kind, result);
            Step { record, row: key, op: select_unpredictable(lone[key as usize], Op::Alone, op) }
        };
        let steps = records.live.iter().map(step).collect();
        Folded::new(steps, results, Vec::new(), settings)
    }
}
