//! Sequence groups: columns of a partial update that follow their own ordering columns.

use std::cmp::Ordering;
use std::collections::HashSet;

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::types::find_field;
use paimon_scan_table::{Field, Schema};

use crate::aggregate::{Op, Step};
use crate::inputs::Inputs;
use crate::order::{Ordered, Part, is_valid};
use crate::picks::NONE;
use crate::round::Round;
use crate::rules::ReleaseRules;

/// A group as the options declare it.
pub(crate) struct Declared<'a> {
    ordering: Vec<&'a Field>,
    members: Vec<&'a Field>,
    removes_record: bool,
}

pub(crate) fn declared(schema: &Schema) -> Result<Vec<Declared<'_>>> {
    let columns =
        |names: &[String]| names.iter().map(|name| find_field(&schema.fields, name, true)).collect::<Result<Vec<_>>>();
    let removing = columns(&schema.options.removing_sequence_groups)
        .within(|| "partial-update.remove-record-on-sequence-group")?;
    let (mut groups, mut taken) = (Vec::new(), HashSet::new());
    for group in schema.options.sequence_groups() {
        let ordering = columns(&group.ordering).within(|| &group.key)?;
        let mut members = columns(&group.members).within(|| &group.key)?;
        members.retain(|member| !ordering.contains(member));
        // Java's result for a shared column follows the order of a hash table of the options.
        if let Some(shared) = ordering.iter().chain(&members).find(|field| !taken.insert(field.id)) {
            return Err(Error::unsupported(format!("the column {} is in more than one sequence group", shared.name)));
        }
        groups.push(Declared {
            removes_record: ordering.iter().any(|field| removing.contains(field)),
            ordering,
            members,
        });
    }
    Ok(groups)
}

impl Declared<'_> {
    /// `None` if the group has no bearing on the `wanted` columns.
    pub fn plan(&self, wanted: &[Field], inputs: &mut Inputs) -> Result<Option<SequenceGroup>> {
        let is_wanted = |field: &&Field| wanted.iter().any(|wanted| wanted.id == field.id);
        if !self.removes_record && !self.ordering.iter().chain(&self.members).any(is_wanted) {
            return Ok(None);
        }
        Ok(Some(SequenceGroup {
            inputs: self.ordering.iter().map(|field| inputs.add_ordering(field)).collect::<Result<_>>()?,
            ordering: self.ordering.iter().copied().cloned().collect(),
            member_ids: self.members.iter().map(|field| field.id).collect(),
            removes_record: self.removes_record,
        }))
    }
}

pub(crate) struct SequenceGroup {
    pub ordering: Vec<Field>,
    inputs: Vec<usize>,
    pub member_ids: Vec<i32>,
    pub removes_record: bool,
}

/// The ordering columns of one group, for the records of a round.
pub(crate) struct Versions {
    columns: Vec<VersionColumn>,
    /// By record, whether any ordering column is not NULL. A record without does not touch the group.
    present: Vec<bool>,
}

struct VersionColumn {
    values: Ordered,
    survives_restart: bool,
}

/// Where a row's ordering columns came from.
#[derive(Clone, Copy)]
pub(crate) struct Held {
    record: u32,
    by_restart: bool,
}

impl Held {
    pub const NOTHING: Self = Self { record: NONE, by_restart: false };

    pub fn restart(record: u32) -> Self {
        Self { record, by_restart: true }
    }
}

impl VersionColumn {
    fn is_valid(&self, record: usize) -> bool {
        match self.values.parts.first() {
            Some(Part::Valid(nulls)) => is_valid(nulls.as_ref(), record),
            _ => true,
        }
    }
}

impl Versions {
    pub fn read(round: &mut Round, group: &SequenceGroup, rules: ReleaseRules) -> Result<Self> {
        let mut columns = Vec::new();
        for (array, field) in round.columns_to_compare(&group.inputs)?.into_iter().zip(&group.ordering) {
            let survives_restart = rules.restart_keeps_nullable || !field.data_type.nullable;
            columns.push(VersionColumn { values: Ordered::of(&[array], rules.zeros_are_equal)?, survives_restart });
        }
        let present = (0..round.records()).map(|record| columns.iter().any(|column| column.is_valid(record))).collect();
        Ok(Self { columns, present })
    }

    /// Whether `record` is at least as new as what the row holds, which it then replaces. `None` if it has no version.
    #[inline]
    pub fn offer(&self, record: u32, held: &mut Held) -> Option<bool> {
        if !self.present[record as usize] {
            return None;
        }
        let compare = |column: &VersionColumn| match held.by_restart && !column.survives_restart {
            true => column.is_valid(record as usize).cmp(&false),
            false => column.values.compare(record as usize, &column.values, held.record as usize),
        };
        let newer = held.record == NONE
            || self.columns.iter().map(compare).find(|order| order.is_ne()).is_none_or(Ordering::is_gt);
        if newer {
            *held = Held { record, by_restart: false };
        }
        Some(newer)
    }

    /// The steps of whole rows, as this group's columns see them.
    pub fn narrow(&self, steps: &[Step], rows: usize) -> Vec<Step> {
        let mut held = vec![Held::NOTHING; rows];
        let narrow = |step: &Step| {
            let held = &mut held[step.row as usize];
            let op = match step.op {
                Op::Add | Op::Retract => match (self.offer(step.record, held)?, step.op) {
                    (true, op) => op,
                    (false, Op::Add) => Op::AddOlder,
                    (false, _) => Op::RetractOlder,
                },
                op => {
                    *held = Held::restart(step.record);
                    op
                }
            };
            Some(Step { op, ..*step })
        };
        steps.iter().filter_map(narrow).collect()
    }
}
