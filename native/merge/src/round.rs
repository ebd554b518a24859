//! Cuts sorted runs into rounds. A round is all the records of a range of keys, and lies within one window of each run.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, NullBufferBuilder};
use arrow::buffer::NullBuffer;
use arrow::compute::concat;
use arrow::datatypes::ArrowPrimitiveType;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::{Reservation, Resources};
use paimon_scan_table::types::is_blank;
use paimon_scan_table::types::layout::own_bytes;
use paimon_scan_table::{Hints, Source, WindowCaps};

use crate::grouping::{self, Keys, unsorted};
use crate::order::Ordered;
use crate::pace::Pace;
use crate::run::{KeyColumns, Run, Stretch};
use crate::skipping::Skipper;

/// A round aims at this many windows' worth of records, within [`MOST_RECORDS`], so that its tables stay in cache.
const WINDOWS_PER_ROUND: usize = 4;
const MOST_RECORDS: usize = 1 << 16;

/// The current round of some runs.
pub(crate) struct Round {
    pub runs: Vec<Run>,
    pub stretches: Vec<Stretch>,
    pub resources: Resources,
    /// What has been built for this round.
    pub memory: Reservation,
    /// Whether the runs are interleaved ones, which may hold a key several times within a window.
    pub keys_repeat: bool,
    pub pace: Pace,
    pub skipper: Option<Skipper>,
    key_columns: KeyColumns,
    window_rows: usize,
    last_key: Option<(Arc<Ordered>, usize)>,
}

impl Round {
    pub fn new(
        sources: Vec<Box<dyn Source>>,
        key_columns: KeyColumns,
        caps: WindowCaps,
        resources: &Resources,
    ) -> Self {
        let runs = sources.into_iter().enumerate();
        Self {
            runs: runs.map(|(number, source)| Run::new(source, number, resources.empty_reservation())).collect(),
            stretches: Vec::new(),
            resources: resources.clone(),
            memory: resources.empty_reservation(),
            keys_repeat: false,
            pace: Pace::new(caps),
            skipper: None,
            key_columns,
            window_rows: caps.rows.max(1),
            last_key: None,
        }
    }

    pub fn records(&self) -> usize {
        self.stretches.last().map_or(0, |stretch| stretch.records().end)
    }

    /// Whether it is known, with no look at the keys, that each has one record.
    pub fn has_only_lone_keys(&self) -> bool {
        self.stretches.len() == 1 && !self.keys_repeat
    }

    /// Moves to the next round, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.pace.end_round(self.records());
        self.memory.clear();
        if let Some(skipper) = &mut self.skipper {
            skipper.skip(&mut self.runs, &self.stretches, &self.key_columns, &self.resources)?;
        }
        self.stretches.clear();
        for run in &mut self.runs {
            self.resources.check_cancelled()?;
            run.refill()?;
        }
        self.runs.retain(|run| run.remaining() > 0);
        if self.runs.len() > 1 || self.keys_repeat {
            self.runs.iter_mut().try_for_each(|run| run.load_keys(&self.key_columns))?;
        }
        let counts = match self.runs.as_slice() {
            [] => return Ok(false),
            [only] => vec![only.remaining()],
            _ => self.choose()?,
        };
        let mut first = 0;
        for (index, (run, count)) in self.runs.iter_mut().zip(counts).enumerate().filter(|(_, (_, count))| *count > 0) {
            self.stretches.push(Stretch { run: index, rows: run.position..run.position + count, first });
            run.position += count;
            first += count;
        }
        Ok(true)
    }

    pub fn hint(&mut self, hints: &Hints) {
        if let Some(skipper) = &mut self.skipper {
            skipper.hint(hints, &mut self.runs, &self.key_columns);
        }
    }

    /// Says that no row of this round is wanted.
    pub fn note_barren(&mut self) {
        if let Some(skipper) = &mut self.skipper {
            skipper.was_barren = true;
        }
    }

    /// How many rows each of several runs gives.
    fn choose(&mut self) -> Result<Vec<usize>> {
        let runs = &self.runs;
        let lowest_by = |row: fn(&Run) -> usize, except: Option<usize>| {
            let compare = |a: &usize, b: &usize| runs[*a].keys.compare(row(&runs[*a]), &runs[*b].keys, row(&runs[*b]));
            (0..runs.len()).filter(|index| Some(*index) != except).min_by(compare).unwrap_or(0)
        };
        let leader = lowest_by(|run| run.position, None);
        let (lead, second) = (&runs[leader], &runs[lowest_by(|run| run.position, Some(leader))]);
        if self.last_key.as_ref().is_some_and(|(keys, row)| keys.compare(*row, &lead.keys, lead.position).is_ge()) {
            return Err(unsorted());
        }
        let alone =
            lead.count_while(lead.remaining(), |row| lead.keys.compare(row, &second.keys, second.position).is_lt());
        let mut counts = vec![0; runs.len()];
        let mut last = leader;
        if alone == lead.remaining() || alone > self.window_rows / 4 {
            counts[leader] = alone;
        } else {
            counts.iter_mut().zip(runs).for_each(|(count, run)| *count = run.remaining());
            last = lowest_by(|run| run.rows - 1, None);
            let target = self.window_rows.saturating_mul(WINDOWS_PER_ROUND).min(MOST_RECORDS);
            let target = target.min(self.pace.records(runs.len()));
            loop {
                let (bound, bound_row) = (&runs[last].keys, runs[last].position + counts[last] - 1);
                for (index, run) in runs.iter().enumerate().filter(|(index, _)| *index != last) {
                    counts[index] =
                        run.count_while(counts[index], |row| run.keys.compare(row, bound, bound_row).is_le());
                }
                let total: usize = counts.iter().sum();
                let largest = (0..runs.len()).max_by_key(|index| counts[*index]).unwrap_or(0);
                if total <= target + target / 2 || counts[largest] == 1 {
                    break;
                }
                last = largest;
                counts[last] = counts[last].div_ceil(total.div_ceil(target));
            }
            if self.keys_repeat {
                // A cut may have fallen among the records of the last key.
                let (bound, bound_row) = (&runs[last].keys, runs[last].position + counts[last] - 1);
                for (count, run) in counts.iter_mut().zip(runs) {
                    *count = run.count_while(run.remaining(), |row| run.keys.compare(row, bound, bound_row).is_le());
                }
            }
        }
        self.last_key = Some((runs[last].keys.clone(), runs[last].position + counts[last] - 1));
        Ok(counts)
    }

    /// The key number of each record, and the count of keys.
    pub fn number_keys(&self) -> Result<(Vec<u32>, usize)> {
        if self.has_only_lone_keys() {
            return Ok(((0..self.records() as u32).collect(), self.records()));
        }
        let keys = |s: &Stretch| Keys { keys: &self.runs[s.run].keys, rows: s.rows.clone(), first: s.first };
        grouping::number_keys(&self.stretches.iter().map(keys).collect::<Vec<_>>(), self.keys_repeat)
    }

    /// One column of every record. The caller charges it if it keeps it.
    pub fn column(&mut self, input: usize) -> Result<ArrayRef> {
        let slice = |s: &Stretch| Ok(self.runs[s.run].column(input)?.slice(s.rows.start, s.rows.len()));
        let slices: Vec<ArrayRef> = self.stretches.iter().map(slice).collect::<Result<_>>()?;
        if let [only] = slices.as_slice() {
            return Ok(only.clone());
        }
        let _copy = self.resources.reserve(slices.iter().map(|slice| own_bytes(slice)).sum(), "a column to merge")?;
        concat(&slices.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>()).map_err(Error::internal)
    }

    /// Whether a column is blank in every stretch.
    pub fn is_blank(&mut self, input: usize) -> Result<bool> {
        for stretch in &self.stretches {
            if !is_blank(&self.runs[stretch.run].column(input)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The NULLs of one column of every record and, if no stretch mixes NULLs with values, which stretches are NULL.
    pub fn nulls(&mut self, input: usize) -> Result<(Option<NullBuffer>, Option<Vec<bool>>)> {
        let (mut nulls, mut pattern) = (NullBufferBuilder::new(self.records()), Vec::new());
        for stretch in &self.stretches {
            let rows = stretch.rows.len();
            let own = self.runs[stretch.run].column(input)?.nulls().map(|nulls| nulls.slice(stretch.rows.start, rows));
            let count = own.as_ref().map_or(0, NullBuffer::null_count);
            pattern.push((count == 0 || count == rows).then_some(count == rows));
            match own {
                Some(own) => nulls.append_buffer(&own),
                None => nulls.append_n_non_nulls(rows),
            }
        }
        Ok((nulls.finish(), pattern.into_iter().collect()))
    }

    /// Columns of every record that are kept until the engine has decided, and compared meanwhile.
    pub fn columns_to_compare(&mut self, inputs: &[usize]) -> Result<Vec<ArrayRef>> {
        self.memory.grow(2 * Ordered::BYTES_PER_VALUE * inputs.len() * self.records(), "sequence fields")?;
        inputs.iter().map(|input| self.column(*input)).collect()
    }

    /// One of Paimon's own columns, which hold no NULL, for every record.
    pub fn numbers<T: ArrowPrimitiveType>(&mut self, input: usize) -> Result<Vec<T::Native>> {
        let mut numbers = Vec::with_capacity(self.records() + 1);
        for stretch in &self.stretches {
            let column = self.runs[stretch.run].column(input)?;
            let column = column.as_primitive_opt::<T>().filter(|column| column.null_count() == 0);
            let column = column.ok_or_else(|| Error::corrupt("a record lacks its sequence number, kind or level"))?;
            numbers.extend_from_slice(&column.values()[stretch.rows.clone()]);
        }
        Ok(numbers)
    }
}
