//! What a host may set for one scan.

use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::WindowCaps;
use paimon_scan_table::descriptor::{Filter, FilterMode, Object, parse_limited};
use serde_json::Value as Json;

const MOST_BATCH_ROWS: usize = 1 << 20;
/// Half of what Arrow's offsets address, so that joining two batches cannot overflow them.
const MOST_BATCH_BYTES: usize = 1 << 30;

#[derive(Clone, Debug)]
pub struct ScanOptions {
    /// Applied as well as the descriptor's.
    pub filter: Option<(Json, FilterMode)>,
    pub memory_bytes: usize,
    pub batch_rows: usize,
    /// Only a batch of one row can be larger.
    pub batch_bytes: usize,
}

impl Default for ScanOptions {
    fn default() -> Self {
        let caps = WindowCaps::default();
        Self { filter: None, memory_bytes: 1 << 30, batch_rows: caps.rows, batch_bytes: caps.bytes }
    }
}

impl ScanOptions {
    /// Parses a JSON object with any of `filter`, `filterMode`, `memoryBytes`, `batchRows` and `batchBytes`.
    pub fn parse(json: &[u8]) -> Result<Self> {
        parse_limited(json).and_then(|json| Self::from_json(&json)).within(|| "scan options")
    }

    fn from_json(json: &Json) -> Result<Self> {
        let (mut object, default) = (Object::new(json)?, Self::default());
        let filter = Filter::json_from_object(&mut object)?;
        let mut size = |key, default| Ok(object.count(key)?.map_or(default, |n| n.try_into().unwrap_or(usize::MAX)));
        let options = Self {
            filter,
            memory_bytes: size("memoryBytes", default.memory_bytes)?,
            batch_rows: size("batchRows", default.batch_rows)?,
            batch_bytes: size("batchBytes", default.batch_bytes)?,
        };
        object.finish().map(|()| options)
    }

    /// The caps on a batch. The host's are upper bounds, so ours or the budget may lower them.
    pub(crate) fn caps(&self) -> Result<WindowCaps> {
        if self.batch_rows == 0 || self.batch_bytes == 0 || self.memory_bytes == 0 {
            return Err(Error::invalid("scan options: memoryBytes, batchRows and batchBytes must be above 0"));
        }
        let bytes = self.batch_bytes.min(MOST_BATCH_BYTES).min(self.memory_bytes.div_ceil(16));
        Ok(WindowCaps { rows: self.batch_rows.min(MOST_BATCH_ROWS), bytes })
    }
}
