//! The merge engines. Each decides, for one round, which keys have a row and where its values come from.

mod aggregation;
mod column;
mod folded;
mod partial_update;
mod sequence_group;
mod winner;

use arrow::array::ArrayRef;
use arrow::buffer::BooleanBuffer;
use paimon_scan_error::Result;
use paimon_scan_table::options::MergeEngine;
use paimon_scan_table::{Field, Schema};

use self::aggregation::Aggregation;
pub(crate) use self::column::{Column, Role};
use self::folded::Folded;
use self::partial_update::PartialUpdate;
use self::winner::Winner;
use crate::inputs::{EngineSettings, Inputs};
use crate::picks::Picks;
use crate::records::{self, RoundRecords, is_retraction};
use crate::round::Round;
use crate::rules::ReleaseRules;

pub(crate) enum Engine {
    Winner(Winner),
    Aggregation(Aggregation),
    PartialUpdate(PartialUpdate),
}

impl Engine {
    /// Adds the columns that it needs to decide on the `wanted` ones to `inputs`.
    pub fn new(schema: &Schema, wanted: &[Field], inputs: &mut Inputs) -> Result<Self> {
        let ignore_delete = schema.options.ignore_delete.get()?;
        Ok(match schema.options.merge_engine.get()? {
            MergeEngine::Deduplicate => Self::Winner(Winner { newest: true, ignore_delete }),
            MergeEngine::FirstRow => Self::Winner(Winner { newest: false, ignore_delete }),
            MergeEngine::Aggregation => Self::Aggregation(Aggregation::new(&schema.options)?),
            MergeEngine::PartialUpdate => {
                Self::PartialUpdate(PartialUpdate::new(schema, wanted, ignore_delete, inputs)?)
            }
        })
    }

    pub fn is_first_row(&self) -> bool {
        matches!(self, Self::Winner(Winner { newest: false, .. }))
    }

    pub fn role(&self, schema: &Schema, field: &Field, rules: ReleaseRules) -> Result<Role> {
        let is_key = schema.primary_keys.contains(&field.name);
        match self {
            Self::Aggregation(_) if !is_key => Aggregation::role(schema, field, rules),
            Self::PartialUpdate(engine) if !is_key => engine.role(schema, field, rules),
            _ => Ok(Role::Copied),
        }
    }

    pub fn decide(&self, round: &mut Round, settings: &EngineSettings) -> Result<Outcome> {
        if round.has_only_lone_keys() {
            return lone_records(round, settings).map(Outcome::Picked);
        }
        let records = RoundRecords::read(round, settings)?;
        Ok(match self {
            Self::Winner(engine) => Outcome::Picked(Picks::new(round, &engine.winners(records, settings)?)?),
            Self::Aggregation(engine) => Outcome::Folded(engine.fold(records, settings)),
            Self::PartialUpdate(engine) => Outcome::Folded(engine.fold(round, records, settings)?),
        })
    }
}

/// A key's only record never reaches the engine.
fn lone_records(round: &mut Round, settings: &EngineSettings) -> Result<Picks> {
    let kinds = records::kinds(round, settings.kind)?;
    if settings.keep_deletes || !records::any_retraction(&kinds) {
        return Ok(Picks::Slice { run: round.stretches[0].run, rows: round.stretches[0].rows.clone() });
    }
    let adds: Vec<u32> = (0..).zip(kinds).filter(|(_, kind)| !is_retraction(*kind)).map(|(record, _)| record).collect();
    Picks::new(round, &adds)
}

/// The rows that a round gives.
pub(crate) enum Outcome {
    /// Each is one record, whole.
    Picked(Picks),
    Folded(Folded),
}

impl Outcome {
    pub fn rows(&self) -> usize {
        match self {
            Self::Picked(picks) => picks.rows(),
            Self::Folded(folded) => folded.rows(),
        }
    }

    pub fn keep(&mut self, round: &mut Round, rows: &BooleanBuffer) -> Result<()> {
        match self {
            Self::Picked(picks) => *picks = picks.among(round, rows)?,
            Self::Folded(folded) => folded.keep(rows),
        }
        Ok(())
    }

    pub fn column(&mut self, round: &mut Round, column: &Column) -> Result<ArrayRef> {
        match self {
            Self::Picked(picks) => picks.gather(round, column.input, &column.layout),
            Self::Folded(folded) => folded.column(round, column),
        }
    }
}
