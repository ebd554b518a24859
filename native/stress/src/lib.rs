//! Checks that take a process of their own, because they measure it: fuzzing, damaged files, and merges far beyond the
//! budget. `docs/robustness.md` and `docs/memory.md` give the commands; the tests run each briefly.

pub mod damage;
pub mod fuzz;
pub mod overlap;
mod process;
mod tables;
mod targets;
mod trial;

/// A check that failed, or could not be set up.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
