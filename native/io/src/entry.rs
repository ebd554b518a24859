//! What a store says of a file.

use paimon_scan_error::{Error, Result};

/// A direct child of a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub is_folder: bool,
    pub size: u64,
    /// Zero for a folder in an object store.
    pub modified_millis: i64,
}

/// A file whose size is not the recorded one has lost rows, or is another file.
pub(crate) fn check_size(found: u64, recorded: u64) -> Result<()> {
    if found == recorded {
        return Ok(());
    }
    let fault = if found < recorded { "truncated" } else { "too long" };
    Err(Error::corrupt(format!("it is {fault}: it has {found} bytes, but {recorded} were written")))
}
