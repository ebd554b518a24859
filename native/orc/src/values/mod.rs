//! The encodings of values that are not NULL, one to a file.

pub mod bits;
pub mod decimals;
pub mod integers;
pub mod strings;
pub mod timestamps;
