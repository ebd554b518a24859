//! Keeps a merge inside the memory budget, however many runs it has and however large their pages are.
//!
//! Start at [`Spill::merge`]. A merge that fits touches no disk. One that does not is relieved in two ways, and neither
//! folds a record, so the rows are those of a merge in one pass:
//!
//! - An open file holds a page and a dictionary for each column. When memory runs short, the rest of the costliest runs
//!   is rewritten in small blocks, of which a run holds only one (`evict`).
//! - When there are more runs than can each hold a block, groups of them are first interleaved into one (`stages`).
//!
//! `file` writes and reads the blocks, whose columns `encode` and `decode` lay out.

mod decode;
mod encode;
mod evict;
mod file;
mod stages;

pub use stages::Spill;

type Run = Box<dyn paimon_scan_table::Source>;
