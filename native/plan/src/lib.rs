//! From a table's folder to splits. A [`Catalog`] may say which schema and snapshot are the newest.
//!
//! [`OpenTable::open`] applies the caller's options and chooses the snapshots, once. [`OpenTable::plan`] then turns a [`Query`]
//! into a [`Plan`], whose splits a reader takes together with [`OpenTable::descriptor`]. The manifests that it
//! reads are held, compressed, on the budget of the `FileIo`; the plan itself is not charged.
//!
//! The metadata system tables are built from the parts below that: a [`OpenBranch`] and a [`SnapshotChoice`] of it give an
//! [`EntryStream`], and never look for the latest snapshot.

mod branch;
mod bucket_filter;
mod catalog;
mod chain;
mod diff;
mod folder;
mod gather;
pub mod manifest;
mod pack;
mod parallel;
mod prune;
mod query;
mod scan;
mod select;
mod snapshot;
mod stream;
mod table;
mod time_format;
mod view;

pub use branch::OpenBranch;
pub use catalog::{Catalog, Latest, Published};
pub use folder::{Folder, if_found};
use paimon_scan_error::{Error, Kind};
pub use query::{Counts, Plan, Query};
pub use select::Selection;
pub use snapshot::{ListKind, Snapshot};
pub use stream::{EntryStream, partitions_of};
pub use table::{OpenTable, Side};
pub use view::{Incremental, Resolved, SnapshotChoice};

/// What would be malformed input from a host is damage in a stored file.
pub fn as_damage(error: Error) -> Error {
    if error.kind() == Kind::Invalid { error.with_kind(Kind::Corrupt) } else { error }
}
