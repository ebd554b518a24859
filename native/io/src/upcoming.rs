//! The files that a scan will open, in the order that it will need them. The first few are fetched ahead.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use paimon_scan_error::Result;
use paimon_scan_resources::Counter;

use crate::{File, Opening, Part, lock};

/// The stage, the place in a run, and a serial number: the first files of all runs of a merge come before any second.
type Turn = (u64, usize, u64);

#[derive(Default)]
pub(crate) struct Upcoming {
    stage: u64,
    count: u64,
    files: BTreeMap<Turn, Waiting>,
}

struct Waiting {
    file: File,
    /// Until its fetch has started.
    opening: Option<Opening>,
    companion: Option<Part>,
}

impl Waiting {
    /// Returns false if the budget has no room to spare.
    fn fetch(&mut self) -> bool {
        let Some(opening) = self.opening else { return true };
        if !self.file.fetch_opening(opening) {
            return false;
        }
        self.opening = None;
        self.companion.take().inspect(Part::fetch_ahead);
        true
    }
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
        upcoming.files.insert(turn, Waiting { file, opening: Some(opening), companion: None });
        Self { upcoming: shared.clone(), turn, depth }
    }

    /// Has `part` fetched ahead together with the file.
    pub fn accompany(&self, part: &Part) {
        lock(&self.upcoming).files.entry(self.turn).and_modify(|waiting| waiting.companion = Some(part.clone()));
    }

    /// Returns the file, and starts to fetch those that come next, as far as the budget has room to spare.
    pub fn open(self) -> Result<File> {
        let mut upcoming = lock(&self.upcoming);
        let lost = || paimon_scan_error::Error::internal("an expected file is not listed");
        let mut own = upcoming.files.remove(&self.turn).ok_or_else(lost)?;
        // Under a limit only the first files of a merge's runs are sure to be read. The rest grows with those that were.
        let resources = own.file.resources();
        let likely = if resources.row_limit().is_some() { resources.count(Counter::FilesOpened) } else { u64::MAX };
        if own.fetch() {
            for ((&(stage, place, _), next), index) in upcoming.files.iter_mut().take(self.depth).zip(0..) {
                if !((index < likely || (stage, place) == (self.turn.0, 0)) && next.fetch()) {
                    break;
                }
            }
        }
        Ok(own.file)
    }
}

impl Drop for ExpectedFile {
    fn drop(&mut self) {
        lock(&self.upcoming).files.remove(&self.turn);
    }
}
