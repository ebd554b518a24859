//! What lies beside a data file and says which of its rows to read: deletion vectors and file indexes.
//!
//! A [`DeletionVector`] decides rows, so damage to it is an error. A file index only narrows a read: [`candidates`]
//! returns every row that may match, and the caller still applies the filter.

mod container;
mod deletion;

pub use container::{IndexEntry, describe};
pub use deletion::DeletionVector;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::wire::Input;
use paimon_scan_table::{Field, Predicate, RowRanges};
use roaring::RoaringBitmap;

/// The positions that may pass `filter`, or `None` if any may.
pub fn candidates(container: &[u8], _: &Predicate, _: &[Field], _: u64) -> Result<Option<RowRanges>> {
    describe(container).map(|_| None)
}

/// A bitmap in the portable Roaring format, which says itself where it ends.
fn roaring_bitmap(input: &mut Input) -> Result<RoaringBitmap> {
    let mut rest = input.rest();
    let bitmap = RoaringBitmap::deserialize_from(&mut rest)
        .map_err(|error| Error::corrupt(format!("a bitmap is malformed: {error}")))?;
    *input = Input::new(rest);
    Ok(bitmap)
}
