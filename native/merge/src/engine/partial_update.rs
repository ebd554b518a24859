//! The `partial-update` engine: each record sets some of the columns.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::{Field, Schema, special};

use super::column::Role;
use super::folded::Folded;
use super::sequence_group::{self, Held, SequenceGroup, Versions};
use crate::aggregate::{self, Aggregate, Choice, Op, Step};
use crate::inputs::{EngineSettings, Inputs};
use crate::records::{RoundRecords, is_retraction};
use crate::round::Round;
use crate::rules::ReleaseRules;

pub(crate) struct PartialUpdate {
    on_retraction: OnRetraction,
    /// Only those that bear on the wanted columns.
    groups: Vec<SequenceGroup>,
}

#[derive(Clone, Copy, PartialEq)]
enum OnRetraction {
    Ignore,
    RetractGroups,
    RemoveOnDelete,
    Fail,
}

#[derive(Clone, Copy, Default)]
struct RowState {
    started: bool,
    added: bool,
    deleted: bool,
}

impl PartialUpdate {
    pub fn new(schema: &Schema, wanted: &[Field], ignore_delete: bool, inputs: &mut Inputs) -> Result<Self> {
        let declared = sequence_group::declared(schema)?;
        let on_retraction =
            match (schema.options.partial_update_removes_on_delete.get()?, ignore_delete, declared.is_empty()) {
                (true, false, true) => OnRetraction::RemoveOnDelete,
                (true, ..) => {
                    return Err(Error::invalid(
                        "partial-update.remove-record-on-delete conflicts with ignore-delete and sequence groups",
                    ));
                }
                (false, true, _) => OnRetraction::Ignore,
                (false, false, false) => OnRetraction::RetractGroups,
                (false, false, true) => OnRetraction::Fail,
            };
        let groups = declared.iter().filter_map(|group| group.plan(wanted, inputs).transpose());
        Ok(Self { on_retraction, groups: groups.collect::<Result<_>>()? })
    }

    pub fn role(&self, schema: &Schema, field: &Field, rules: ReleaseRules) -> Result<Role> {
        if let group @ Some(_) = self.groups.iter().position(|group| group.ordering.contains(field)) {
            return Ok(Role::Folded { aggregate: Choice::Ordering.into(), group });
        }
        let group = self.groups.iter().position(|group| group.member_ids.contains(&field.id));
        let aggregate = match (aggregate::configured_name(&schema.options, field), group) {
            (Some(name), Some(_)) => Aggregate::new(name, field, &schema.options, rules)?,
            (None, Some(_)) => Choice::Member.into(),
            (None | Some("last_non_null_value"), None) => {
                Aggregate { ignores_retractions: true, ..Choice::LastNonNull.into() }
            }
            (Some(name), None) => return Err(Error::invalid(format!("the function {name} needs a sequence group"))),
        };
        Ok(Role::Folded { aggregate, group })
    }

    pub fn fold(&self, round: &mut Round, mut records: RoundRecords, settings: &EngineSettings) -> Result<Folded> {
        records.sort_by_age();
        let lone = records.lone_keys();
        let versions = self.groups.iter().map(|group| Versions::read(round, group, settings.rules));
        let versions: Vec<Versions> = versions.collect::<Result<_>>()?;
        let removing: Vec<&Versions> =
            versions.iter().zip(&self.groups).filter(|(_, g)| g.removes_record).map(|(v, _)| v).collect();
        round.memory.grow(records.key_count * removing.len() * size_of::<Held>(), "sequence groups")?;
        let mut held = vec![Held::NOTHING; records.key_count * removing.len()];
        let mut states = vec![RowState::default(); records.key_count];
        let mut results = vec![special::INSERT; records.key_count];
        let mut steps = Vec::with_capacity(records.live.len());

        for &record in &records.live {
            let (row, kind) = (records.keys[record as usize], records.kinds[record as usize]);
            let (key, mut push) = (row as usize, |op| steps.push(Step { record, row, op }));
            if lone[key] {
                push(Op::Alone);
                results[key] = kind;
                continue;
            }
            let (state, held) = (&mut states[key], &mut held[key * removing.len()..][..removing.len()]);
            let offer = |held: &mut [Held]| {
                removing
                    .iter()
                    .zip(held)
                    .fold(false, |any, (group, held)| any | (group.offer(record, held) == Some(true)))
            };
            state.deleted &= !settings.rules.any_record_revives;
            if !is_retraction(kind) {
                // Under sequence groups, only an add that is new enough in a removing group brings a row back.
                state.deleted &= !(offer(held) || removing.is_empty());
                state.added = true;
                push(Op::Add);
            } else {
                if !state.started {
                    held.fill(Held::restart(record));
                    push(Op::Seed);
                }
                let removes = match self.on_retraction {
                    OnRetraction::Ignore => None,
                    OnRetraction::RetractGroups => Some(offer(held) && kind == special::DELETE),
                    OnRetraction::RemoveOnDelete => Some(kind == special::DELETE),
                    OnRetraction::Fail => return Err(unexpected_retraction()),
                };
                match removes {
                    Some(true) => {
                        state.deleted = true;
                        held.fill(Held::restart(record));
                        push(Op::Restart);
                    }
                    Some(false) => push(Op::Retract),
                    None => {}
                }
            }
            state.started = true;
            results[key] = if state.deleted || !state.added { special::DELETE } else { special::INSERT };
        }
        Ok(Folded::new(steps, results, versions, settings))
    }
}

fn unexpected_retraction() -> Error {
    Error::data(
        "a partial-update table holds a retraction, which needs ignore-delete, \
         partial-update.remove-record-on-delete or a sequence group",
    )
}
