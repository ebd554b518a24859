//! The Parquet decoder.
