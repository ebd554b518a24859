//! Several sorted runs as one, with every record kept: a stage of a merge that has too many runs to open at once.

use std::ops::Range;

use arrow::array::ArrayRef;
use arrow::datatypes::DataType as ArrowType;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::layout::row_bytes;
use paimon_scan_table::{Source, WindowCaps};

use crate::picks::Picks;
use crate::records::BYTES_PER_RECORD;
use crate::round::Round;
use crate::run::Stretch;
use crate::windows::value_bytes;

/// A key's records lie in one window, in the order of their runs, which is what decides between exact ties.
pub(crate) struct Interleaved {
    round: Round,
    layouts: Vec<ArrowType>,
    caps: WindowCaps,
    /// The round's records in key order, and where in that order each key's end.
    order: Vec<u32>,
    key_ends: Vec<u32>,
    window: Range<usize>,
    window_rows: usize,
    picks: Option<Picks>,
}

impl Interleaved {
    pub fn new(round: Round, layouts: Vec<ArrowType>, caps: WindowCaps) -> Self {
        let (order, key_ends) = (Vec::new(), Vec::new());
        Self { round, layouts, caps, order, key_ends, window: 0..0, window_rows: 0, picks: None }
    }

    fn sort_round(&mut self) -> Result<()> {
        let round = &mut self.round;
        let _tables = round.resources.reserve(round.records() * BYTES_PER_RECORD, "interleaving sorted runs")?;
        let (keys, key_count) = round.number_keys()?;
        self.key_ends = vec![0; key_count];
        keys.iter().for_each(|key| self.key_ends[*key as usize] += 1);
        self.key_ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.order = vec![0; keys.len()];
        for (record, key) in (0..).zip(keys) {
            let end = &mut self.key_ends[key as usize];
            self.order[*end as usize] = record;
            *end += 1;
        }
        let mut bytes = 0;
        for (input, layout) in self.layouts.iter().enumerate() {
            if round.is_blank(input)? {
                continue;
            }
            for Stretch { run, rows, .. } in &round.stretches {
                // Blank rows take room once they are gathered with others.
                let column = round.runs[*run].column(input)?.slice(rows.start, rows.len());
                bytes += value_bytes(&column).max(rows.len() * row_bytes(layout));
            }
        }
        let windows = bytes.div_ceil(self.caps.bytes.max(1)).max(self.order.len().div_ceil(self.caps.rows.max(1)));
        (self.window, self.window_rows) = (0..0, self.order.len().div_ceil(windows));
        Ok(())
    }
}

impl Source for Interleaved {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.picks = None;
        if self.window.end == self.order.len() {
            if !self.round.advance()? {
                return Ok(None);
            }
            self.sort_round()?;
        }
        self.round.memory.resize(2 * size_of_val(self.order.as_slice()), "interleaving sorted runs")?;
        let start = self.window.end;
        let last_key = self.key_ends.partition_point(|end| (*end as usize) < start + self.window_rows);
        self.window = start..self.key_ends.get(last_key).map_or(self.order.len(), |end| *end as usize);
        self.picks = Some(Picks::new(&mut self.round, &self.order[self.window.clone()])?);
        Ok(Some(self.window.len()))
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        match (&self.picks, self.layouts.get(index)) {
            (Some(picks), Some(layout)) => picks.gather(&mut self.round, index, layout),
            _ => Err(Error::internal(format!("the stage has no window, or no column {index}"))),
        }
    }
}
