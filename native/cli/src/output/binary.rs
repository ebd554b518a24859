//! An Arrow IPC stream, and a Parquet file.

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use arrow::ipc::writer::StreamWriter;
use paimon_scan_error::Error;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

use super::{Encoding, Stream};
use crate::failure::Outcome;

pub struct Arrow(pub SchemaRef);

impl Encoding for Arrow {
    type Piece = RecordBatch;
    type Writer = StreamWriter<Stream>;

    fn start(&self, stream: Stream) -> Outcome<Self::Writer> {
        Ok(StreamWriter::try_new(stream, &self.0)?)
    }

    fn encode(&self, batch: RecordBatch) -> Outcome<RecordBatch> {
        Ok(batch)
    }

    fn write(&self, writer: &mut Self::Writer, batch: RecordBatch) -> Outcome {
        Ok(writer.write(&batch)?)
    }

    fn finish(&self, writer: Self::Writer) -> Outcome<Stream> {
        Ok(writer.into_inner()?)
    }
}

pub struct Parquet {
    pub schema: SchemaRef,
    /// A row group is held in memory until it has this size.
    pub row_group_bytes: usize,
}

impl Encoding for Parquet {
    type Piece = RecordBatch;
    type Writer = ArrowWriter<Stream>;

    fn start(&self, stream: Stream) -> Outcome<Self::Writer> {
        if self.schema.fields().is_empty() {
            return Err(Error::invalid("a Parquet file needs at least one column").into());
        }
        let properties = WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
        Ok(ArrowWriter::try_new(stream, self.schema.clone(), Some(properties.build()))?)
    }

    fn encode(&self, batch: RecordBatch) -> Outcome<RecordBatch> {
        Ok(batch)
    }

    fn write(&self, writer: &mut Self::Writer, batch: RecordBatch) -> Outcome {
        writer.write(&batch)?;
        if writer.in_progress_size() >= self.row_group_bytes {
            writer.flush()?;
        }
        Ok(())
    }

    fn finish(&self, writer: Self::Writer) -> Outcome<Stream> {
        Ok(writer.into_inner()?)
    }
}
