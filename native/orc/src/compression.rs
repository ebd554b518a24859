//! Decompresses one chunk of a stream.

use std::cell::RefCell;
use std::fmt::Display;

use bytes::Bytes;
use paimon_scan_error::{Error, Result};
use paimon_scan_io::charged;
use paimon_scan_resources::Resources;

use crate::proto::PostScript;

const DEFAULT_BLOCK: u64 = 256 << 10;
const WHAT: &str = "a decompressed ORC chunk";

thread_local! {
    /// Making a context costs more than decompressing a small chunk.
    static ZSTD: RefCell<zstd::zstd_safe::DCtx<'static>> = RefCell::default();
}

#[derive(Clone, Copy, Debug)]
enum Codec {
    Zlib,
    Snappy,
    Lzo,
    Lz4,
    Zstd,
}

#[derive(Clone, Copy, Debug)]
pub struct Compression {
    codec: Codec,
    /// The most that a chunk may expand to.
    block: usize,
}

impl Compression {
    /// `None` for a file whose streams are stored as they are, with no chunks.
    pub fn of(postscript: &PostScript) -> Result<Option<Self>> {
        let codec = match postscript.compression {
            0 => return Ok(None),
            1 => Codec::Zlib,
            2 => Codec::Snappy,
            3 => Codec::Lzo,
            4 => Codec::Lz4,
            5 => Codec::Zstd,
            other => return Err(Error::unsupported(format!("the ORC compression kind {other} is not supported"))),
        };
        let block = postscript.compression_block_size.unwrap_or(DEFAULT_BLOCK);
        let block = i32::try_from(block).map_err(|_| Error::corrupt(format!("an ORC block of {block} bytes")))?;
        Ok(Some(Self { codec, block: block as usize }))
    }

    pub fn decompress(self, input: &[u8], resources: &Resources) -> Result<Bytes> {
        let stated = match self.codec {
            Codec::Snappy => Some(snap::raw::decompress_len(input).map_err(|error| self.damaged(error))? as u64),
            Codec::Zstd => zstd::zstd_safe::get_frame_content_size(input).ok().flatten(),
            _ => None,
        };
        // No codec but zstd expands more than deflate's 1032 times, which spares small chunks a whole block.
        let capacity = match (stated, self.codec) {
            (Some(size), _) if size > self.block as u64 => return Err(self.too_long()),
            (Some(size), _) => size as usize,
            (None, Codec::Zstd) => self.block,
            (None, _) => self.block.min(input.len().saturating_mul(1032)),
        };
        let mut reservation = resources.reserve(capacity, WHAT)?;
        let mut output = self.expand(input, capacity)?;
        output.shrink_to_fit();
        reservation.resize(output.len(), WHAT)?;
        Ok(charged(output, reservation))
    }

    fn expand(self, input: &[u8], capacity: usize) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        match self.codec {
            Codec::Zstd => {
                output.reserve_exact(capacity);
                ZSTD.with_borrow_mut(|context| context.decompress(&mut output, input))
                    .map_err(|code| self.damaged(zstd::zstd_safe::get_error_name(code)))?;
            }
            Codec::Zlib => {
                output.reserve_exact(capacity);
                let status = flate2::Decompress::new(false)
                    .decompress_vec(input, &mut output, flate2::FlushDecompress::Finish)
                    .map_err(|error| self.damaged(error))?;
                if status != flate2::Status::StreamEnd {
                    return Err(self.damaged("it does not end within a block"));
                }
            }
            Codec::Snappy => {
                output = vec![0; capacity];
                snap::raw::Decoder::new().decompress(input, &mut output).map_err(|error| self.damaged(error))?;
            }
            Codec::Lz4 => {
                output = vec![0; capacity];
                let length = lz4_flex::block::decompress_into(input, &mut output).map_err(|e| self.damaged(e))?;
                output.truncate(length);
            }
            Codec::Lzo => {
                output = crate::lzo::decompress(input, capacity).ok_or_else(|| self.damaged("it is not valid"))?;
            }
        }
        Ok(output)
    }

    fn too_long(self) -> Error {
        self.damaged(format_args!("it claims more than a block of {} bytes", self.block))
    }

    fn damaged(self, cause: impl Display) -> Error {
        Error::corrupt(format!("an ORC chunk compressed with {:?} is damaged: {cause}", self.codec))
    }
}
