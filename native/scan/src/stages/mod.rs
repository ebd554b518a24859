//! Sources that wrap other sources. None does any work before it is first advanced.

mod concat;
mod cursor;
mod filter;
mod finish;
mod kept;
mod project;
mod redacted;
mod sift;
mod tighten;

pub(crate) use concat::{concat, deferred};
pub(crate) use cursor::Cursor;
pub(crate) use filter::{Sieve, filter};
pub(crate) use finish::finish;
pub(crate) use project::{Pick, Projection};
pub(crate) use redacted::redacted;
pub(crate) use sift::{MOST_COMPARISONS_TO_SIFT, Testable, sift};
pub(crate) use tighten::{Push, tighten};

pub(crate) type Rows = Box<dyn paimon_scan_table::Source>;

pub(crate) fn no_window() -> paimon_scan_error::Error {
    paimon_scan_error::Error::internal("a column was asked for outside a window")
}
