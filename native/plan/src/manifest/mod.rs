//! Manifest lists, manifests and index manifests of every release, in Avro or ORC.
//!
//! They are decoded like data files, by column name, so a field that an older release lacks is NULL.

mod entries;
mod index;
mod list;
mod live;
mod records;

pub use entries::{Detail, Entries, EntryReader};
pub use index::{DeletionRange, GlobalIndex, IndexFile, read_index_manifest};
pub use list::{Manifest, read_lists};
pub use live::Deleted;
