//! A text file's bytes, decompressed by the Hadoop codec that its suffix names.

use std::io::{self, Read};

use bytes::Bytes;
use paimon_scan_error::{Error, Result};
use paimon_scan_io::{File, RangeReader};
use paimon_scan_resources::{Reservation, Resources};

use crate::buffer::{Buffer, not_decompressed};
use crate::cursor::Cursor;

/// The buffers and tables of a streaming decompressor, beside its window.
const STATE_BYTES: usize = 512 << 10;
const WHAT: &str = "decompressing a text file";

pub fn open(file: &File, resources: &Resources) -> Result<(Box<dyn Read + Send>, Reservation)> {
    let mut input = Plain(file.reader(0..file.size()));
    let mut memory = resources.empty_reservation();
    let blocks =
        |input: Plain, codec| Box::new(Blocks { input: input.0, codec, output: Buffer::new(resources), at: 0 });
    let stream: Box<dyn Read + Send> = match file.path().rsplit('.').next() {
        Some("gz") => {
            memory.grow(STATE_BYTES / 4, WHAT)?;
            Box::new(flate2::read::MultiGzDecoder::new(input))
        }
        Some("deflate") => {
            memory.grow(STATE_BYTES / 4, WHAT)?;
            Box::new(flate2::read::ZlibDecoder::new(input))
        }
        Some("zst") => {
            let window_log = zstd_window_log(input.0.peek(6)?);
            memory.grow(STATE_BYTES + (1 << window_log), WHAT)?;
            let mut decoder = zstd::Decoder::new(input).map_err(not_decompressed)?;
            decoder.window_log_max(window_log).map_err(not_decompressed)?;
            Box::new(decoder)
        }
        Some("snappy") => {
            blocks(input, |from, to| snap::raw::Decoder::new().decompress(from, to).map_err(not_decompressed))
        }
        Some("lz4") => blocks(input, |from, to| lz4_flex::block::decompress_into(from, to).map_err(not_decompressed)),
        Some("bz2") => return Err(Error::unsupported("text files compressed with bzip2 are not read")),
        _ => Box::new(input),
    };
    Ok((stream, memory))
}

/// The power of two that holds the window of a frame with this start, or a usual one if the frame states none.
fn zstd_window_log(frame: &[u8]) -> u32 {
    const SINGLE_SEGMENT: u8 = 0x20;
    match frame {
        [_, _, _, _, flags, window, ..] if flags & SINGLE_SEGMENT == 0 => {
            (10 + u32::from(window >> 3) + u32::from(window & 7 != 0)).min(30)
        }
        _ => 22,
    }
}

struct Plain(RangeReader);

impl Read for Plain {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.peek(1).map_err(io::Error::other)?.read(out)?;
        self.0.skip(count as u64);
        Ok(count)
    }
}

/// Hadoop's framing of Snappy and LZ4: a block's plain size, then sized pieces until they add up to it.
struct Blocks {
    input: RangeReader,
    codec: fn(&[u8], &mut [u8]) -> Result<usize>,
    output: Buffer,
    at: usize,
}

impl Blocks {
    fn size(&mut self) -> Result<usize> {
        let bytes: Bytes = self.input.take(size_of::<u32>())?;
        Ok(u32::from_be_bytes(Cursor(&bytes).array()?) as usize)
    }

    fn next_block(&mut self) -> Result<()> {
        let size = self.size()?;
        self.output.bytes.clear();
        self.output.reserve(size)?;
        self.output.bytes.resize(size, 0);
        self.at = 0;
        let mut filled = 0;
        while filled < size {
            let piece = self.size().and_then(|size| self.input.take(size))?;
            filled += (self.codec)(&piece, &mut self.output.bytes[filled..])?;
        }
        Ok(())
    }
}

impl Read for Blocks {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.at == self.output.bytes.len() && self.input.remaining() > 0 {
            self.next_block().map_err(io::Error::other)?;
        }
        let count = (&self.output.bytes[self.at..]).read(out)?;
        self.at += count;
        Ok(count)
    }
}
