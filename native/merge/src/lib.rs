//! Sorted runs to merged rows: Paimon's merge engines and aggregate functions, over Arrow columns and with no I/O.
//!
//! Start at [`MergePlan`], which says what to read from each file and merges the runs of one section.
//!
//! A merge goes in *rounds*, each holding all the records of a range of keys (`round`). The keys of a round are
//! numbered (`grouping`), and an `engine` decides the result rows from those numbers, sequence numbers and row kinds.
//! Only then, and only when a column is asked for, are values read: they are gathered (`picks`) or folded
//! (`aggregate`) a column at a time. A stretch of keys that one run holds alone is passed on as a slice.
//!
//! Under a filter on values, `skipping` keeps records out of the rounds where that cannot change a row that passes.

mod aggregate;
mod diff;
mod engine;
mod gather;
mod grouping;
mod inputs;
mod interleaved;
mod merged;
mod order;
mod pace;
mod picks;
mod plan;
mod records;
mod round;
mod rules;
mod run;
mod scouts;
mod skipping;
mod windows;
mod witness;

pub use diff::diff;
pub use grouping::is_unsorted;
pub use plan::MergePlan;
pub use scouts::Scouts;
pub use skipping::Skipping;
