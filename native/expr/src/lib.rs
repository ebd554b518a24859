//! Everything that computes on values by Paimon Java's rules, with no I/O.
//!
//! [`Conversion`] casts columns across schema changes, [`Evaluator`] filters windows of rows, [`may_match`] and
//! [`file_may_match`] prune by statistics, [`AccessRules`] applies a catalog's row filters and column masks, and
//! [`text`] prints values.

mod access;
mod bounds;
pub mod calendar;
mod cast;
mod filter;
mod partition;
mod stored;
pub mod text;

pub use access::AccessRules;
pub use bounds::{Bounds, may_match};
pub use cast::scalar::{Cast, resolve as scalar_cast};
pub use cast::{Conversion, PartMap, needed_type};
pub use filter::Evaluator;
pub use filter::cost::{affordable, for_pruning};
pub use filter::row::matches_row;
use paimon_scan_table::{Release, Zone};
pub use partition::partition_path;
pub use stored::{file_may_match, for_stored};

/// What the host's JVM would bring to a read.
#[derive(Clone, Debug, Default)]
pub struct HostRules {
    pub zone: Zone,
    pub release: Release,
    pub map_order: text::MapOrder,
}
