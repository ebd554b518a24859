//! The shared library that hosts load: thin entry points over `paimon-scan-scan`.
//!
//! `handles` owns every object that a host can name, and knows nothing of Java. `c` holds the C ABI over those handles,
//! and `jvm` the JNI entry points. Each of the latter runs inside `guard::guard`, which turns errors and panics into
//! typed exceptions. Values cross as Java's own types: `values` and `settings` read them, and `host` and `memory` call
//! back into Java. No thread of ours calls Java, and no JNI reference outlives the call that brought it.

#![allow(unsafe_code, reason = "exported symbols, and writes to the host's addresses")]

#[cfg(target_os = "linux")]
mod allocator;
mod c;
mod export;
mod guard;
mod handles;
mod host;
mod jvm;
mod log;
mod memory;
mod rows;
mod settings;
mod trim;
mod values;
