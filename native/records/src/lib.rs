//! Decoders of the formats that store a record at a time: Avro, CSV, JSON, `row` and `.blob`.
//!
//! Each `open_` function is an [`Open`](paimon_scan_decode::Open). None looks at the request's filter.
//!
//! # Blobs under data evolution
//!
//! - A row of a blob file may defer to an older file. [`deferred_blob_rows`] lists those positions, and the decoders
//!   give NULL for them. Pass the positions that a file wins as the request's `rows`: no others are fetched.
//! - [`open_blob`] gives the bytes. [`open_blob_descriptors`] is for `blob-as-descriptor`. Neither reads that option.
//! - A BLOB column inside an ordinary file holds descriptors. [`resolve_blob_descriptors`] turns them into bytes.

mod avro;
mod blob;
mod chunks;
mod cursor;
mod maps;
mod row;
mod rows;
#[cfg(test)]
mod testing;
mod text;

pub use avro::{Block as AvroBlock, Container as AvroContainer, open_avro};
pub use blob::{deferred_blob_rows, open_blob, open_blob_descriptors, resolve_blob_descriptors};
pub use row::open_row;
pub use text::{open_csv, open_json};
