//! One JSON array, with an object for each row. That of a failed read has no end.

use std::io::Write;

use arrow::array::RecordBatch;
use paimon_scan_table::Field;

use super::{Encoding, Stream, cell};
use crate::failure::Outcome;

pub struct Json(pub Vec<Field>);

pub struct Array {
    stream: Stream,
    has_rows: bool,
}

impl Encoding for Json {
    type Piece = String;
    type Writer = Array;

    fn start(&self, mut stream: Stream) -> Outcome<Array> {
        stream.write_all(b"[")?;
        Ok(Array { stream, has_rows: false })
    }

    fn encode(&self, batch: RecordBatch) -> Outcome<String> {
        let mut objects = String::new();
        for row in 0..batch.num_rows() {
            objects.push_str(if row == 0 { "\n" } else { ",\n" });
            cell::object(&mut objects, batch.columns(), row, &self.0);
        }
        Ok(objects)
    }

    fn write(&self, array: &mut Array, objects: String) -> Outcome {
        let comma = if std::mem::replace(&mut array.has_rows, true) { "," } else { "" };
        Ok(write!(array.stream, "{comma}{objects}")?)
    }

    fn finish(&self, mut array: Array) -> Outcome<Stream> {
        array.stream.write_all(b"\n]\n")?;
        Ok(array.stream)
    }
}
