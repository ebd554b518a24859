//! The files that a scan will open, in the order that it will need them. The first few are fetched ahead.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use paimon_scan_error::Result;

use crate::{File, lock};

/// What a decoder reads first of a file that is too large to fetch whole.
#[derive(Clone, Copy, Debug)]
pub struct Opening {
    /// The bytes at the end that hold the footer. Zero for a format that is read from its start.
    pub tail_bytes: u64,
    /// Whether most of the file will be read, so that a file of a few megabytes is best fetched whole.
    pub reads_most: bool,
}

/// The stage, the place in a run, and a serial number: the first files of all runs of a merge come before any second.
type Turn = (u64, usize, u64);

#[derive(Default)]
pub(crate) struct Upcoming {
    stage: u64,
    count: u64,
    /// With an opening until its fetch has started.
    files: BTreeMap<Turn, (File, Option<Opening>)>,
}

impl Upcoming {
    pub(crate) fn next_stage(&mut self) {
        self.stage += 1;
    }

    /// How many files wait, or `None` if no file was ever expected.
    pub(crate) fn waiting(&self) -> Option<usize> {
        (self.count > 0).then_some(self.files.len())
    }
}

/// A remote file that will be opened. Dropping it frees what was fetched of it.
pub struct ExpectedFile {
    upcoming: Arc<Mutex<Upcoming>>,
    turn: Turn,
    depth: usize,
}

impl ExpectedFile {
    pub(crate) fn new(shared: &Arc<Mutex<Upcoming>>, file: File, opening: Opening, place: usize, depth: usize) -> Self {
        let mut upcoming = lock(shared);
        upcoming.count += 1;
        let turn = (upcoming.stage, place, upcoming.count);
        upcoming.files.insert(turn, (file, Some(opening)));
        Self { upcoming: shared.clone(), turn, depth }
    }

    /// Returns the file, and starts to fetch those that come next, as far as the budget has room to spare.
    pub fn open(self) -> Result<File> {
        let mut upcoming = lock(&self.upcoming);
        let lost = || paimon_scan_error::Error::internal("an expected file is not listed");
        let (file, opening) = upcoming.files.remove(&self.turn).ok_or_else(lost)?;
        if opening.is_none_or(|opening| file.fetch_opening(opening)) {
            for (next, opening) in upcoming.files.values_mut().take(self.depth) {
                if opening.is_some_and(|opening| !next.fetch_opening(opening)) {
                    break;
                }
                *opening = None;
            }
        }
        Ok(file)
    }
}

impl Drop for ExpectedFile {
    fn drop(&mut self) {
        lock(&self.upcoming).files.remove(&self.turn);
    }
}
