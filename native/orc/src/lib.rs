//! The ORC decoder.
