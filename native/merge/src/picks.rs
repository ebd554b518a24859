//! Output columns whose every value is some record's own.

use std::ops::Range;

use arrow::array::ArrayRef;
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::DataType as ArrowType;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::layout::own_bytes;
use paimon_scan_table::types::{blank, is_blank};

use crate::gather::{Place, gather};
use crate::round::Round;
use crate::run::Stretch;

/// In place of a record number: no record, so NULL.
pub(crate) const NONE: u32 = u32::MAX;

/// Which record each output row comes from.
pub(crate) enum Picks {
    Slice {
        run: usize,
        rows: Range<usize>,
    },
    Scattered {
        /// A stretch and a row of its window. One stretch past the last stands for NULL.
        places: Vec<Place>,
        /// By stretch, whether any place names it.
        used: Vec<bool>,
    },
}

impl Picks {
    /// `records` are in key order.
    pub fn new(round: &mut Round, records: &[u32]) -> Result<Self> {
        let stretches = &round.stretches;
        round.memory.grow(records.len() * size_of::<Place>(), "the rows that a merge picks")?;
        let mut owners = Vec::with_capacity(round.records() + 1);
        for (index, stretch) in stretches.iter().enumerate() {
            owners.resize(stretch.records().end, index as u32);
        }
        owners.push(stretches.len() as u32);
        let null = round.records();
        let shifts = stretches.iter().map(|stretch| stretch.rows.start.wrapping_sub(stretch.first));
        let shifts: Vec<usize> = shifts.chain([null.wrapping_neg()]).collect();
        let mut used = vec![false; shifts.len()];
        let place = |record: &u32| {
            let record = null.min(*record as usize);
            let owner = owners[record] as usize;
            used[owner] = true;
            (owner as u32, record.wrapping_add(shifts[owner]) as u32)
        };
        let places: Vec<Place> = records.iter().map(place).collect();
        if let (Some(&(owner, start)), Some(&(_, last))) = (places.first(), places.last())
            && let Some(stretch) = stretches.get(owner as usize)
            && last as usize + 1 == start as usize + places.len()
            && used.iter().filter(|used| **used).count() == 1
        {
            return Ok(Self::Slice { run: stretch.run, rows: start as usize..last as usize + 1 });
        }
        Ok(Self::Scattered { places, used })
    }

    /// Some of these, of which none is NULL.
    pub fn among(&self, round: &mut Round, kept: &BooleanBuffer) -> Result<Self> {
        let record = |stretch: &Stretch, row: usize| (stretch.first + row - stretch.rows.start) as u32;
        let records: Vec<u32> = match self {
            Self::Slice { run, rows } => {
                let stretch = round.stretches.iter().find(|stretch| stretch.run == *run);
                let stretch = stretch.ok_or_else(|| Error::internal("a picked run is not in the round"))?;
                kept.set_indices().map(|row| record(stretch, rows.start + row)).collect()
            }
            Self::Scattered { places, .. } => {
                let places = kept.set_indices().map(|row| places[row]);
                places.map(|(stretch, row)| record(&round.stretches[stretch as usize], row as usize)).collect()
            }
        };
        Self::new(round, &records)
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Slice { rows, .. } => rows.len(),
            Self::Scattered { places, .. } => places.len(),
        }
    }

    /// Only the runs that a row comes from are asked for the column. Strings share their runs' data.
    pub fn gather(&self, round: &mut Round, input: usize, layout: &ArrowType) -> Result<ArrayRef> {
        let (places, used) = match self {
            Self::Slice { run, rows } => return Ok(round.runs[*run].column(input)?.slice(rows.start, rows.len())),
            Self::Scattered { places, used } => (places, used),
        };
        let column = |(index, used): (usize, &bool)| match round.stretches.get(index) {
            _ if !used => Ok(None),
            Some(stretch) => round.runs[stretch.run].column(input).map(Some),
            None => Ok(Some(blank(layout, 1))),
        };
        let columns: Vec<Option<ArrayRef>> = used.iter().enumerate().map(column).collect::<Result<_>>()?;
        let Some(filler) = columns.iter().flatten().find(|column| !is_blank(column)) else {
            return Ok(blank(layout, places.len()));
        };
        let estimate = own_bytes(filler).div_ceil(filler.len()) * places.len();
        let before = round.memory.bytes();
        round.memory.grow(estimate, "a merged column")?;
        let gathered = gather(&columns, places, layout)?;
        round.memory.resize(before + own_bytes(&gathered), "a merged column")?;
        Ok(gathered)
    }
}
