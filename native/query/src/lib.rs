//! From a table's name and a query to a descriptor and splits, for the command line, the C ABI and Python.
//!
//! [`Table::open`] finds a table by its folder or through a catalog, and fixes its snapshot. [`Table::plan`] makes a
//! [`Plan`] of a [`Query`]. The plan's [`Read`] holds the descriptor, and opens any of the splits as [`Rows`].

mod catalog;
mod changes;
mod columns;
mod location;
mod path;
mod pruning;
mod read;
mod read_options;
mod remainder;
mod request;
mod size;
mod sql;
mod storage;
mod table;
pub mod warnings;
mod zone;

pub use columns::split_list;
pub use location::{file_error, in_home, local_path};
pub use read::{Read, Rows};
pub use remainder::Remainder;
pub use request::{Query, TableRequest};
pub use size::parse_size;
pub use storage::{Storage, is_of_storage};
pub use table::{Plan, QueryTable};
