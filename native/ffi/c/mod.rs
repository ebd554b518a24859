//! The C ABI. `packaging/header` generates `paimon_scan.h` from these files, so their doc comments are written for C.
//!
//! Each entry point that can fail runs inside `status::guard`, and reads the caller's pointers through `pointers`.

#![allow(clippy::missing_safety_doc, reason = "the header's opening states the rules for all pointers")]

mod host;
mod options;
mod pointers;
mod process;
mod scans;
mod status;
mod stream;

// The header lists functions in this order, and grows at its end.
mod plans;
