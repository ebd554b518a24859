//! `deduplicate` and `first-row`: one record of each key wins.

use paimon_scan_error::{Error, Result};

use crate::inputs::EngineSettings;
use crate::picks::NONE;
use crate::records::{RoundRecords, any_retraction, is_retraction};

pub(crate) struct Winner {
    pub newest: bool,
    pub ignore_delete: bool,
}

impl Winner {
    /// The winning records, in key order.
    pub fn winners(&self, mut records: RoundRecords, settings: &EngineSettings) -> Result<Vec<u32>> {
        let has_retractions = any_retraction(&records.kinds);
        if has_retractions && (self.ignore_delete || !self.newest) {
            let (lone, before) = (records.lone_keys(), records.live.len());
            let RoundRecords { live, kinds, keys, .. } = &mut records;
            live.retain(|&record| !is_retraction(kinds[record as usize]) || lone[keys[record as usize] as usize]);
            if live.len() < before && !self.ignore_delete {
                return Err(Error::data("a first-row table holds a retraction; set ignore-delete to pass over them"));
            }
        }
        let mut winners = records.extremes(self.newest);
        if has_retractions {
            winners
                .retain(|&won| won != NONE && (settings.keep_deletes || !is_retraction(records.kinds[won as usize])));
        }
        Ok(winners)
    }
}
