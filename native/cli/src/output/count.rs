//! Only the number of rows.

use std::io::Write;

use arrow::array::RecordBatch;

use super::{Encoding, Stream};
use crate::failure::Outcome;

pub struct Count;

impl Encoding for Count {
    type Piece = u64;
    type Writer = (Stream, u64);

    fn start(&self, stream: Stream) -> Outcome<Self::Writer> {
        Ok((stream, 0))
    }

    fn encode(&self, batch: RecordBatch) -> Outcome<u64> {
        Ok(batch.num_rows() as u64)
    }

    fn write(&self, (_, total): &mut Self::Writer, rows: u64) -> Outcome {
        *total += rows;
        Ok(())
    }

    fn finish(&self, (mut stream, total): Self::Writer) -> Outcome<Stream> {
        writeln!(stream, "{total}")?;
        Ok(stream)
    }
}
