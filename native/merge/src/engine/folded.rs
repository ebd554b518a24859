//! The outcome of an engine that combines records: the steps that build each row, run on one column at a time.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int8Array, Int64Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::Int64Type;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::blank;
use paimon_scan_table::types::layout::own_bytes;

use super::column::{Column, Role};
use super::sequence_group::Versions;
use crate::aggregate::{Aggregate, Choice, Function, Op, Step};
use crate::inputs::EngineSettings;
use crate::picks::{NONE, Picks};
use crate::records::{any_retraction, is_retraction};
use crate::round::Round;
use crate::rules::ReleaseRules;
use crate::windows::value_bytes;

pub(crate) struct Folded {
    /// What happens to whole rows. The steps of one row are in order.
    steps: Vec<Step>,
    kinds: Int8Array,
    groups: Vec<Versions>,
    rules: ReleaseRules,
    scripts: HashMap<ScriptKey, Script>,
    /// The record that stands for each row.
    latest: Option<Picks>,
}

/// Columns with the same key see the same steps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ScriptKey {
    group: Option<usize>,
    ignores_retractions: bool,
    cleared_by_restart: bool,
}

struct Script {
    steps: Vec<Step>,
    retracts: bool,
    restarts: bool,
    /// What a choice picked, by which stretches were all NULL. Columns that are written together share it.
    picked: HashMap<(Choice, Vec<bool>), Picks>,
}

impl Folded {
    /// `steps` and `kinds` cover every key. Rows that end as retractions are dropped here.
    pub fn new(mut steps: Vec<Step>, mut kinds: Vec<i8>, groups: Vec<Versions>, settings: &EngineSettings) -> Self {
        if !settings.keep_deletes && any_retraction(&kinds) {
            keep_rows(&mut steps, kinds.iter().map(|kind| !is_retraction(*kind)));
            kinds.retain(|kind| !is_retraction(*kind));
        }
        Self { steps, kinds: kinds.into(), groups, rules: settings.rules, scripts: HashMap::new(), latest: None }
    }

    pub fn rows(&self) -> usize {
        self.kinds.len()
    }

    pub fn keep(&mut self, rows: &BooleanBuffer) {
        keep_rows(&mut self.steps, rows.iter());
        self.kinds = Int8Array::from_iter_values(rows.set_indices().map(|row| self.kinds.value(row)));
        self.scripts.clear();
        self.latest = None;
    }

    pub fn column(&mut self, round: &mut Round, column: &Column) -> Result<ArrayRef> {
        match &column.role {
            Role::Kind => Ok(Arc::new(self.kinds.clone())),
            Role::Copied => {
                let picks = match self.latest.take() {
                    Some(picks) => picks,
                    None => Picks::new(round, &self.last_records(|_| true))?,
                };
                self.latest.insert(picks).gather(round, column.input, &column.layout)
            }
            Role::SequenceNumber => {
                // An ignored retraction leaves no sequence number, so a row that has nothing else gets 0.
                let picks = Picks::new(round, &self.last_records(|op| op != Op::Seed))?;
                let numbers = picks.gather(round, column.input, &column.layout)?;
                let numbers = numbers.as_primitive::<Int64Type>().iter().map(Option::unwrap_or_default);
                Ok(Arc::new(Int64Array::from_iter_values(numbers)))
            }
            Role::Folded { aggregate, group } => self.fold(round, column, aggregate, *group),
        }
    }

    fn last_records(&self, counts: impl Fn(Op) -> bool) -> Vec<u32> {
        let mut records = vec![NONE; self.rows()];
        self.steps.iter().filter(|step| counts(step.op)).for_each(|step| records[step.row as usize] = step.record);
        records
    }

    fn fold(
        &mut self,
        round: &mut Round,
        column: &Column,
        aggregate: &Aggregate,
        group: Option<usize>,
    ) -> Result<ArrayRef> {
        let rows = self.rows();
        let key = ScriptKey {
            group,
            ignores_retractions: aggregate.ignores_retractions,
            cleared_by_restart: column.nullable && !self.rules.restart_keeps_nullable,
        };
        let script = match self.scripts.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                round.memory.grow(size_of_val(self.steps.as_slice()), "merging sorted runs")?;
                let steps =
                    group.map_or_else(|| self.steps.clone(), |group| self.groups[group].narrow(&self.steps, rows));
                slot.insert(Script::new(steps, key))
            }
        };
        if script.retracts {
            aggregate.check_retracts()?;
        }
        if script.restarts
            && !column.nullable
            && let Some(nulls) = round.nulls(column.input)?.0
            && script.steps.iter().any(|step| step.op == Op::Restart && nulls.is_null(step.record as usize))
        {
            return Err(Error::data("a retraction restarts a row with NULL in this NOT NULL column"));
        }
        match &aggregate.function {
            Function::Chosen(choice) => script.choose(round, column, *choice, rows),
            Function::Computed(function) => {
                let values = round.column(column.input)?;
                if column.folds_large_values() {
                    round.pace.note_folded(value_bytes(&values));
                }
                let working =
                    round.resources.reserve(own_bytes(&values) + function.working_bytes(&values), "an aggregate")?;
                let folded = function.fold(&script.steps, rows, &values, &round.resources)?;
                drop(working);
                round.memory.grow(function.result_bytes(&folded), "an aggregated column")?;
                Ok(folded)
            }
        }
    }
}

/// Drops the steps of the rows that are not `kept`, and numbers the others anew.
fn keep_rows(steps: &mut Vec<Step>, kept: impl Iterator<Item = bool>) {
    let mut next = 0..;
    let rows: Vec<u32> = kept.map(|is_kept| if is_kept { next.next().unwrap_or(NONE) } else { NONE }).collect();
    steps.retain_mut(|step| {
        step.row = rows[step.row as usize];
        step.row != NONE
    });
}

impl Script {
    fn new(mut steps: Vec<Step>, key: ScriptKey) -> Self {
        let seen = steps.iter().fold(0u8, |seen, step| seen | 1 << step.op as u8);
        let has = |ops: [Op; 2]| ops.iter().any(|op| seen & 1 << *op as u8 != 0);
        let (retracts, restarts) = (has([Op::Retract, Op::RetractOlder]), has([Op::Seed, Op::Restart]));
        if retracts && key.ignores_retractions {
            steps.retain(|step| !matches!(step.op, Op::Retract | Op::RetractOlder));
        }
        if restarts {
            let restart = if key.cleared_by_restart { Op::Clear } else { Op::Restart };
            steps
                .iter_mut()
                .filter(|step| matches!(step.op, Op::Seed | Op::Restart))
                .for_each(|step| step.op = restart);
        }
        Self { steps, retracts: retracts && !key.ignores_retractions, restarts, picked: HashMap::new() }
    }

    fn choose(&mut self, round: &mut Round, column: &Column, choice: Choice, rows: usize) -> Result<ArrayRef> {
        if choice.depends_on_nulls() && round.is_blank(column.input)? {
            return Ok(blank(&column.layout, rows));
        }
        let (nulls, pattern): (Option<NullBuffer>, _) =
            if choice.depends_on_nulls() { round.nulls(column.input)? } else { (None, Some(Vec::new())) };
        let pick = |round: &mut Round| Picks::new(round, &choice.pick(&self.steps, rows, nulls.as_ref()));
        let Some(pattern) = pattern else {
            let before = round.memory.bytes();
            let gathered = pick(round)?.gather(round, column.input, &column.layout)?;
            round.memory.resize(before + own_bytes(&gathered), "a merged column")?;
            return Ok(gathered);
        };
        let picks = match self.picked.entry((choice, pattern)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(pick(round)?),
        };
        picks.gather(round, column.input, &column.layout)
    }
}
