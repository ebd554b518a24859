//! What lies beside a data file and says which of its rows to read: deletion vectors and file indexes.
//!
//! A [`DeletionVector`] decides rows, so damage to it is an error. A file index only narrows a read: [`candidates`]
//! returns every row that may match, and the caller still applies the filter.

mod deletion;
mod file_index;

pub use deletion::DeletionVector;
pub use file_index::{IndexEntry, candidates, describe};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::wire::Input;
use roaring::RoaringBitmap;

/// A bitmap in the portable Roaring format, which says itself where it ends.
fn roaring_bitmap(input: &mut Input) -> Result<RoaringBitmap> {
    let mut rest = input.rest();
    let bitmap = RoaringBitmap::deserialize_from(&mut rest)
        .map_err(|error| Error::corrupt(format!("a bitmap is malformed: {error}")))?;
    *input = Input::new(rest);
    Ok(bitmap)
}
