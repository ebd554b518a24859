//! The index at the end of a blob file, which gives the length of each row's entry.

use std::ops::Range;

use paimon_scan_error::{Error, Result};
use paimon_scan_io::File;
use paimon_scan_resources::{Reservation, Resources};
use paimon_scan_table::RowRanges;

use crate::cursor::{Cursor, deltas, ends_early};

const FOOTER_BYTES: u64 = 5;
const VERSION: u8 = 1;
pub const NULL_LENGTH: i64 = -1;
const DEFERRED_LENGTH: i64 = -2;
/// An entry is a magic number, the payload, and then its own length and CRC.
pub const ENTRY_HEAD: u64 = 4;
pub const ENTRY_TAIL: u64 = 12;

pub struct Index {
    /// Where each row's entry starts, and where the last ends. A row without a value has an empty entry.
    offsets: Vec<u64>,
    pub deferred: RowRanges,
    _memory: Reservation,
}

impl Index {
    pub fn read(file: &File, resources: &Resources) -> Result<Self> {
        let end = file.size().checked_sub(FOOTER_BYTES).ok_or_else(|| ends_early(FOOTER_BYTES, file.size()))?;
        let footer = file.read(end..file.size())?;
        let mut footer = Cursor(&footer);
        let (size, version) = (u64::from(footer.u32()?), footer.u8()?);
        if version != VERSION {
            return Err(Error::corrupt(format!("the blob file is damaged, or of the unknown version {version}")));
        }
        let start = end.checked_sub(size).ok_or_else(|| ends_early(size, end))?;
        let _lengths = resources.reserve(size as usize * size_of::<Range<u64>>(), "the index of a blob file")?;
        let lengths = deltas(&file.read(start..end)?)?;
        let memory = resources.reserve(lengths.len() * size_of::<u64>(), "the index of a blob file")?;
        let (mut offsets, mut offset) = (Vec::with_capacity(lengths.len() + 1), 0_u64);
        offsets.push(offset);
        for &length in &lengths {
            if length >= (ENTRY_HEAD + ENTRY_TAIL) as i64 {
                offset = offset.saturating_add(length as u64);
            } else if length != NULL_LENGTH && length != DEFERRED_LENGTH {
                return Err(Error::corrupt(format!("the blob index holds the length {length}")));
            }
            offsets.push(offset);
        }
        if offset != start {
            return Err(Error::corrupt(format!("the blob index covers {offset} bytes, but the entries take {start}")));
        }
        let deferred = lengths.iter().zip(0..).filter(|(length, _)| **length == DEFERRED_LENGTH);
        Ok(Self { offsets, deferred: deferred.map(|(_, row)| row..row + 1).collect(), _memory: memory })
    }

    pub fn rows(&self) -> u64 {
        self.offsets.len() as u64 - 1
    }

    /// The bytes of these rows' entries.
    pub fn bytes(&self, rows: Range<u64>) -> Range<u64> {
        self.offsets[rows.start as usize]..self.offsets[rows.end as usize]
    }
}
