//! Decompression of a page into a buffer that never outgrows the size that was reserved for it.

use std::cell::RefCell;
use std::io::{self, Cursor, Read};

use paimon_scan_error::{Error, Result};
use zstd::bulk::Decompressor;

thread_local! {
    /// Making a context costs more than decompressing a small page.
    static ZSTD: RefCell<Option<Decompressor<'static>>> = const { RefCell::new(None) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Snappy,
    Gzip,
    /// In Hadoop's framing, or bare as some writers have it.
    Lz4,
    Lz4Raw,
    Zstd,
}

impl Codec {
    /// The codec with this number in Parquet's metadata; `None` for no compression.
    pub fn of(number: i32) -> Result<Option<Self>> {
        let refuse = |name: &str| Err(Error::unsupported(format!("the Parquet codec {name} is not supported")));
        Ok(Some(match number {
            0 => return Ok(None),
            1 => Self::Snappy,
            2 => Self::Gzip,
            3 => return refuse("LZO"),
            4 => return refuse("BROTLI"),
            5 => Self::Lz4,
            6 => Self::Zstd,
            7 => Self::Lz4Raw,
            other => return refuse(&format!("number {other}")),
        }))
    }

    /// Appends to `output`, whose capacity is at least `size`, until it is exactly that long.
    pub fn decompress(self, input: &[u8], output: &mut Vec<u8>, size: usize) -> Result<()> {
        let start = output.len();
        if start == size {
            return Ok(());
        }
        let written = match self {
            Self::Zstd => zstd(input, output),
            Self::Snappy => snap::raw::Decoder::new().decompress(input, zeroed(output, size)).map_err(io::Error::other),
            Self::Gzip => gzip(input, zeroed(output, size)),
            Self::Lz4Raw => lz4(input, zeroed(output, size)),
            Self::Lz4 => {
                let target = zeroed(output, size);
                hadoop_lz4(input, target).map_or_else(|| lz4(input, target), Ok)
            }
        };
        match written {
            Ok(written) if start + written == size => Ok(()),
            Ok(_) => Err(Error::corrupt(format!("a Parquet page does not decompress to its {size} bytes"))),
            Err(cause) => Err(Error::corrupt(format!("a Parquet page is not valid {self:?} data: {cause}"))),
        }
    }
}

fn zeroed(output: &mut Vec<u8>, size: usize) -> &mut [u8] {
    let start = output.len();
    output.resize(size, 0);
    &mut output[start..]
}

fn zstd(input: &[u8], output: &mut Vec<u8>) -> io::Result<usize> {
    ZSTD.with_borrow_mut(|context| {
        let context = match context {
            Some(context) => context,
            None => context.insert(Decompressor::new()?),
        };
        let mut end = Cursor::new(output);
        end.set_position(end.get_ref().len() as u64);
        context.decompress_to_buffer(input, &mut end)
    })
}

fn gzip(input: &[u8], output: &mut [u8]) -> io::Result<usize> {
    let mut decoder = flate2::bufread::MultiGzDecoder::new(input);
    decoder.read_exact(output)?;
    // Reading on checks the checksum, and finds data that goes beyond the page.
    Ok(output.len() + decoder.read(&mut [0])?)
}

fn lz4(input: &[u8], output: &mut [u8]) -> io::Result<usize> {
    lz4_flex::block::decompress_into(input, output).map_err(io::Error::other)
}

/// Each frame is its decompressed length, then as many blocks as it takes, each after its compressed length.
fn hadoop_lz4(mut input: &[u8], output: &mut [u8]) -> Option<usize> {
    fn length(input: &mut &[u8]) -> Option<usize> {
        Some(u32::from_be_bytes(input.split_off(..4)?.try_into().ok()?) as usize)
    }
    let mut written = 0;
    while !input.is_empty() {
        let frame_end = written + length(&mut input)?;
        while written < frame_end {
            let block_length = length(&mut input)?;
            written += lz4(input.split_off(..block_length)?, output.get_mut(written..frame_end)?).ok()?;
        }
    }
    (written == output.len()).then_some(written)
}
