//! Splits to a stream of Arrow batches.
