//! Avro's object container: a header, then blocks that each end in the header's marker.

use bytes::Bytes;
use paimon_scan_error::{Error, Result};
use paimon_scan_io::{File, RangeReader};
use paimon_scan_resources::Resources;

use crate::buffer::{Buffer, Zstd, not_decompressed};
use crate::cursor::{Cursor, VARINT_BYTES, ends_early, push_zigzag};

const MAGIC: &[u8] = b"Obj\x01";
pub const MARKER_BYTES: usize = 16;
/// A little more than the size at which Avro's writer ends a block.
const USUAL_BLOCK_BYTES: usize = 72 << 10;
/// What decoding the largest block size takes.
const BZIP2_TABLE_BYTES: usize = 3700 << 10;

enum Codec {
    None,
    Deflate,
    Snappy,
    /// With a context while blocks are being unpacked.
    Zstd(Option<Zstd>),
    Bzip2,
}

pub struct Container {
    input: RangeReader,
    marker: Vec<u8>,
    codec: Codec,
}

pub struct Block {
    pub rows: u64,
    data: Bytes,
}

impl Container {
    /// Also returns the text of the file's schema.
    pub fn open(file: &File) -> Result<(Self, Bytes)> {
        let mut input = file.reader(0..file.size());
        if take(&mut input, MAGIC.len() as u64)? != MAGIC {
            return Err(Error::corrupt("it does not start as an Avro file does"));
        }
        let (mut schema, mut codec) = (None, Bytes::from_static(b"null"));
        loop {
            let entries = long(&mut input)?;
            if entries == 0 {
                break;
            } else if entries < 0 {
                let _size = long(&mut input)?;
            }
            for _ in 0..entries.unsigned_abs() {
                let (key, value) = (sized(&mut input)?, sized(&mut input)?);
                match &key[..] {
                    b"avro.schema" => schema = Some(value),
                    b"avro.codec" => codec = value,
                    _ => {}
                }
            }
        }
        let codec = match &codec[..] {
            b"null" => Codec::None,
            b"deflate" => Codec::Deflate,
            b"snappy" => Codec::Snappy,
            b"zstandard" => Codec::Zstd(None),
            b"bzip2" => Codec::Bzip2,
            other => return Err(Error::unsupported(format!("the Avro codec {} is not read", other.escape_ascii()))),
        };
        let marker = take(&mut input, MARKER_BYTES as u64)?.to_vec();
        let schema = schema.ok_or_else(|| Error::corrupt("the Avro header has no schema"))?;
        Ok((Self { input, marker, codec }, schema))
    }

    pub fn next_block(&mut self) -> Result<Option<Block>> {
        if self.input.remaining() == 0 {
            return Ok(None);
        }
        let rows = long(&mut self.input)?;
        let rows = u32::try_from(rows).map_err(|_| Error::corrupt(format!("an Avro block claims {rows} rows")))?;
        let data = sized(&mut self.input)?;
        if take(&mut self.input, MARKER_BYTES as u64)? != self.marker {
            return Err(Error::corrupt("an Avro block does not end in the file's marker"));
        }
        Ok(Some(Block { rows: rows.into(), data }))
    }

    /// Frees what unpacking needed. A merge keeps many files open, and decodes one at a time.
    pub fn rest(&mut self) {
        if let Codec::Zstd(kept) = &mut self.codec {
            *kept = None;
        }
    }

    /// Appends a block's records to `out`.
    pub fn unpack(&mut self, block: &Block, out: &mut Buffer, resources: &Resources) -> Result<()> {
        let data = &block.data[..];
        match &mut self.codec {
            Codec::None => out.append(data),
            Codec::Bzip2 => {
                let _tables = resources.reserve(BZIP2_TABLE_BYTES, "a bzip2 decoder")?;
                let mut source = bzip2::bufread::MultiBzDecoder::new(data);
                while out.read_step(&mut source)? {}
                Ok(())
            }
            Codec::Zstd(kept) => {
                let zstd = kept.take().map_or_else(|| Zstd::new(resources), Ok)?;
                out.append(kept.insert(zstd).decompress(data, USUAL_BLOCK_BYTES.min(data.len() * 64))?)
            }
            Codec::Deflate => {
                let mut source = flate2::bufread::DeflateDecoder::new(data);
                while out.read_step(&mut source)? {}
                Ok(())
            }
            Codec::Snappy => {
                let (data, checksum) = data.split_last_chunk().ok_or_else(|| ends_early(4, data.len() as u64))?;
                let (start, size) = (out.bytes.len(), snap::raw::decompress_len(data).map_err(not_decompressed)?);
                out.reserve(size)?;
                out.bytes.resize(start + size, 0);
                snap::raw::Decoder::new().decompress(data, &mut out.bytes[start..]).map_err(not_decompressed)?;
                if crc32fast::hash(&out.bytes[start..]) != u32::from_be_bytes(*checksum) {
                    return Err(Error::corrupt("the checksum of an Avro block does not match"));
                }
                Ok(())
            }
        }
    }
}

/// The header of a container whose marker is zeros.
pub fn header(schema: &str, codec: &str) -> Vec<u8> {
    let mut out = MAGIC.to_vec();
    push_zigzag(&mut out, 2);
    for text in ["avro.schema", schema, "avro.codec", codec] {
        push_zigzag(&mut out, text.len() as i64);
        out.extend_from_slice(text.as_bytes());
    }
    out.extend([0; 1 + MARKER_BYTES]);
    out
}

fn long(input: &mut RangeReader) -> Result<i64> {
    let ahead = input.peek(VARINT_BYTES)?;
    let mut cursor = Cursor(ahead);
    let value = cursor.zigzag()?;
    let used = ahead.len() - cursor.0.len();
    input.skip(used as u64);
    Ok(value)
}

fn take(input: &mut RangeReader, size: u64) -> Result<Bytes> {
    if size > input.remaining() {
        return Err(ends_early(size, input.remaining()));
    }
    input.take(size as usize)
}

fn sized(input: &mut RangeReader) -> Result<Bytes> {
    let size = long(input)?;
    take(input, size as u64)
}
