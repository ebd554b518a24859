//! Splits to the bytes that Paimon 2.1's `SplitSerializer` writes.

use paimon_scan_error::{Error, Result};

use super::{
    ChainSplit, DATA_MAGIC, DataFile, DataSplit, ENVELOPE_MAGIC, FileMeta, IncrementalSplit, METADATA_MAGIC, Split,
    Stats,
};
use crate::BinaryRow;
use crate::row_writer::RowWriter;

const META_FIELDS: usize = 21;

impl Split {
    /// The bytes that [`Split::decode`] parses. Only the kinds that our planner makes can be written.
    pub fn encode(&self) -> Result<Vec<u8>> {
        if let Split::Metadata(json) = self {
            return Ok([METADATA_MAGIC, json].concat());
        }
        let mut output = Output(Vec::new());
        output.envelope(self)?;
        Ok(output.0)
    }
}

/// What Java's `DataOutputStream` writes.
struct Output(Vec<u8>);

impl Output {
    fn envelope(&mut self, split: &Split) -> Result<()> {
        self.0.extend_from_slice(ENVELOPE_MAGIC);
        self.i32(1);
        match split {
            Split::Data(data) => self.i32(1).data(data),
            Split::Incremental(incremental) => self.i32(2).incremental(incremental),
            Split::Chain(chain) => self.i32(4).chain(chain),
            Split::Fallback { inner, is_fallback } => match &**inner {
                Split::Data(data) => self.i32(6).data(data).map(|()| self.0.push((*is_fallback).into())),
                other => self.i32(7).bool(*is_fallback).envelope(other),
            },
            Split::Authorized { inner, filters, masks } => {
                self.i32(5).envelope(inner)?;
                self.bool(true).texts(filters.len(), filters);
                self.texts(masks.len(), masks.iter().flat_map(|(column, mask)| [column, mask]));
                Ok(())
            }
            _ => Err(Error::unsupported("a split of this kind is read but not written")),
        }
    }

    /// A list or a map that is not NULL, with `count` entries.
    fn texts<'a>(&mut self, count: usize, texts: impl IntoIterator<Item = &'a String>) {
        self.bool(true).count(count);
        for text in texts {
            self.count(text.len()).0.extend_from_slice(text.as_bytes());
        }
    }

    fn data(&mut self, split: &DataSplit) -> Result<()> {
        self.0.extend_from_slice(&DATA_MAGIC);
        self.i32(9).i64(split.snapshot_id).row(&split.partition).i32(split.bucket).utf(&split.bucket_path)?;
        self.bool(split.total_buckets.is_some());
        if let Some(total) = split.total_buckets {
            self.i32(total);
        }
        self.files(&split.before)?.files(&split.files)?.bool(split.is_streaming).bool(split.raw_convertible);
        Ok(())
    }

    fn incremental(&mut self, split: &IncrementalSplit) -> Result<()> {
        self.i32(2).i64(split.snapshot_id).row(&split.partition).i32(split.bucket).i32(split.total_buckets);
        self.files(&split.before)?.files(&split.after)?.bool(split.is_streaming);
        Ok(())
    }

    fn chain(&mut self, split: &ChainSplit) -> Result<()> {
        let files = split.files.iter().map(|part| &part.file);
        self.i32(3).row(&split.partition).metas(files.clone()).count(files.len());
        for part in &split.files {
            self.utf(&part.file.meta.name)?.utf(&part.bucket_path)?;
        }
        self.count(files.len());
        for part in &split.files {
            self.utf(&part.file.meta.name)?.utf(part.branch.name())?;
        }
        self.deletions(files).map(drop)
    }

    fn files(&mut self, files: &[DataFile]) -> Result<&mut Self> {
        self.metas(files.iter()).deletions(files.iter())
    }

    fn metas<'a>(&mut self, files: impl ExactSizeIterator<Item = &'a DataFile>) -> &mut Self {
        self.count(files.len());
        for file in files {
            self.sized(|out| write_meta(out, &file.meta));
        }
        self
    }

    fn deletions<'a>(&mut self, files: impl ExactSizeIterator<Item = &'a DataFile> + Clone) -> Result<&mut Self> {
        if files.clone().all(|file| file.deletion.is_none()) {
            return Ok(self.bool(false));
        }
        self.bool(true).count(files.len());
        for file in files {
            self.bool(file.deletion.is_some());
            if let Some(deletion) = &file.deletion {
                self.utf(&deletion.path)?.i64(deletion.offset as i64).i64(deletion.length as i64);
                self.i64(deletion.cardinality.map_or(-1, |count| count as i64));
            }
        }
        Ok(self)
    }

    fn bool(&mut self, value: bool) -> &mut Self {
        self.0.push(value.into());
        self
    }

    fn i32(&mut self, value: i32) -> &mut Self {
        self.0.extend_from_slice(&value.to_be_bytes());
        self
    }

    fn i64(&mut self, value: i64) -> &mut Self {
        self.0.extend_from_slice(&value.to_be_bytes());
        self
    }

    fn count(&mut self, count: usize) -> &mut Self {
        self.i32(count as i32)
    }

    fn row(&mut self, row: &BinaryRow) -> &mut Self {
        self.sized(|out| row.write_stored(out))
    }

    fn sized(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        let start = self.i32(0).0.len();
        write(&mut self.0);
        let length = (self.0.len() - start) as u32;
        self.0[start - 4..start].copy_from_slice(&length.to_be_bytes());
        self
    }

    fn utf(&mut self, text: &str) -> Result<&mut Self> {
        let mut bytes = Vec::with_capacity(text.len());
        for unit in text.encode_utf16() {
            let tail = |shift: u16| 0x80 | (unit >> shift & 0x3F) as u8;
            match unit {
                0x01..=0x7F => bytes.push(unit as u8),
                0 | 0x80..=0x7FF => bytes.extend([0xC0 | (unit >> 6) as u8, tail(0)]),
                _ => bytes.extend([0xE0 | (unit >> 12) as u8, tail(6), tail(0)]),
            }
        }
        let length = u16::try_from(bytes.len()).map_err(|_| Error::invalid("a path is too long for a split"))?;
        self.0.extend_from_slice(&length.to_be_bytes());
        self.0.append(&mut bytes);
        Ok(self)
    }
}

fn write_meta(out: &mut Vec<u8>, meta: &FileMeta) {
    let mut row = RowWriter::row(out, META_FIELDS);
    row.bytes(meta.name.as_bytes());
    row.word(meta.size);
    row.word(meta.row_count);
    row.variable(|out| meta.min_key.write_stored(out));
    row.variable(|out| meta.max_key.write_stored(out));
    row.variable(|out| write_stats(out, meta.stats.keys()));
    row.variable(|out| write_stats(out, meta.stats.values()));
    row.long(meta.min_sequence_number);
    row.long(meta.max_sequence_number);
    row.long(meta.schema_id);
    row.word((meta.level as u32).into());
    write_names(&mut row, &meta.extra_files);
    row.optional(meta.creation_time, RowWriter::long);
    row.optional(meta.delete_row_count, RowWriter::long);
    row.optional(meta.embedded_index.as_deref(), RowWriter::bytes);
    row.optional(meta.file_source, |row, source| row.word((source as u8).into()));
    row.optional(meta.value_stats_columns.as_deref(), write_names);
    row.optional(meta.external_path.as_deref().map(str::as_bytes), RowWriter::bytes);
    row.optional(meta.first_row_id, RowWriter::long);
    row.optional(meta.write_columns.as_deref(), write_names);
    row.optional(meta.write_column_sequences.as_deref(), |row, list| write_longs(row, list.iter().copied().map(Some)));
}

fn write_stats(out: &mut Vec<u8>, stats: &Stats) {
    let mut row = RowWriter::row(out, 3);
    row.variable(|out| stats.min.write_stored(out));
    row.variable(|out| stats.max.write_stored(out));
    write_longs(&mut row, stats.null_counts.iter().copied());
}

fn write_names(row: &mut RowWriter, names: &[String]) {
    row.variable(|out| {
        let mut array = RowWriter::array(out, names.len());
        names.iter().for_each(|name| array.bytes(name.as_bytes()));
    });
}

fn write_longs(row: &mut RowWriter, values: impl ExactSizeIterator<Item = Option<i64>>) {
    row.variable(|out| {
        let mut array = RowWriter::array(out, values.len());
        values.for_each(|value| array.optional(value, RowWriter::long));
    });
}
