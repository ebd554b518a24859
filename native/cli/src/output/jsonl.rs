//! One JSON object a line.

use std::io::Write;

use arrow::array::RecordBatch;
use paimon_scan_table::Field;

use super::{Encoding, Stream, cell};
use crate::failure::Outcome;

pub struct Jsonl(pub Vec<Field>);

impl Encoding for Jsonl {
    type Piece = String;
    type Writer = Stream;

    fn start(&self, stream: Stream) -> Outcome<Stream> {
        Ok(stream)
    }

    fn encode(&self, batch: RecordBatch) -> Outcome<String> {
        let mut lines = String::new();
        for row in 0..batch.num_rows() {
            cell::object(&mut lines, batch.columns(), row, &self.0);
            lines.push('\n');
        }
        Ok(lines)
    }

    fn write(&self, stream: &mut Stream, lines: String) -> Outcome {
        Ok(stream.write_all(lines.as_bytes())?)
    }

    fn finish(&self, stream: Stream) -> Outcome<Stream> {
        Ok(stream)
    }
}
