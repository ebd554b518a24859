//! Batches to bytes, with one file for each format.

mod binary;
mod cell;
mod count;
mod csv;
mod destination;
mod json;
mod jsonl;
mod table;
mod variant;

use arrow::array::RecordBatch;
pub use binary::{Arrow, ArrowFile, Parquet};
pub use count::Count;
pub use csv::{Csv, Formulas};
pub use destination::{Destination, Stream};
pub use json::Json;
pub use jsonl::Jsonl;
pub use table::TextTable;

use crate::failure::Outcome;

/// A format, in two steps so that threads encode side by side while one writes.
pub trait Encoding: Send + Sync + 'static {
    type Piece: Send;
    type Writer;

    fn start(&self, stream: Stream) -> Outcome<Self::Writer>;
    fn encode(&self, batch: RecordBatch) -> Outcome<Self::Piece>;
    fn write(&self, writer: &mut Self::Writer, piece: Self::Piece) -> Outcome;
    fn finish(&self, writer: Self::Writer) -> Outcome<Stream>;

    /// After a failure, for a format whose readers would take the rows so far for all.
    fn abort(&self, _writer: Self::Writer) {}
}
