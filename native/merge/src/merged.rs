//! The merge of one section, a round at a time.

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::array::BooleanArray;
use arrow::buffer::BooleanBuffer;
use arrow::compute::filter;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::types::is_blank;
use paimon_scan_table::{Field, Hints, Source};

use crate::engine::{Column, Engine, Outcome};
use crate::inputs::EngineSettings;
use crate::round::Round;

/// What the merges of all sections share.
pub(crate) struct Plan {
    pub inputs: Vec<Field>,
    pub outputs: Vec<Field>,
    /// One per output.
    pub columns: Vec<Column>,
    pub engine: Engine,
    pub settings: EngineSettings,
}

/// Each window is one round's result, of any size. A column is built when it is first asked for.
pub(crate) struct Merged {
    plan: Arc<Plan>,
    round: Round,
    outcome: Option<Outcome>,
    columns: Vec<Option<ArrayRef>>,
}

impl Merged {
    pub fn new(plan: Arc<Plan>, round: Round) -> Self {
        Self { columns: vec![None; plan.outputs.len()], plan, round, outcome: None }
    }
}

impl Source for Merged {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.columns.fill(None);
        self.outcome = None;
        while self.round.advance()? {
            let outcome = self.plan.engine.decide(&mut self.round, &self.plan.settings)?;
            if outcome.rows() > 0 {
                return Ok(Some(self.outcome.insert(outcome).rows()));
            }
            self.round.note_barren();
        }
        Ok(None)
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let (Some(outcome), Some(slot)) = (&mut self.outcome, self.columns.get_mut(index)) else {
            return Err(Error::internal(format!("the merge has no window, or no column {index}")));
        };
        if let Some(column) = slot {
            return Ok(column.clone());
        }
        self.round.resources.check_cancelled()?;
        let column = outcome.column(&mut self.round, &self.plan.columns[index]);
        Ok(slot.insert(column.within(|| format!("column {}", self.plan.outputs[index].name))?).clone())
    }

    /// A run from which no row is left is then not asked for its other columns.
    fn keep(&mut self, rows: &BooleanBuffer) -> Result<bool> {
        let Some(outcome) = self.outcome.as_mut().filter(|_| rows.count_set_bits() > 0) else {
            self.round.note_barren();
            return Ok(false);
        };
        outcome.keep(&mut self.round, rows)?;
        let rows = BooleanArray::new(rows.clone(), None);
        for slot in &mut self.columns {
            let made = slot.take().filter(|column| !is_blank(column));
            *slot = made.map(|column| filter(&column, &rows)).transpose().map_err(Error::internal)?;
        }
        Ok(true)
    }

    fn hint(&mut self, hints: &Hints) {
        self.round.hint(hints);
    }
}
