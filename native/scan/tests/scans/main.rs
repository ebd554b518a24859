//! Scans of small tables that the tests write themselves. `tests/jvm` and `java/` read tables that Paimon wrote.
#![cfg(test)]

mod added_columns;
mod bucket;
mod descriptors;
mod filters;
mod hidden;
mod hosts;
mod limits;
mod pieces;
mod places;
mod reads;
mod skipping;
mod storage;
mod table;
