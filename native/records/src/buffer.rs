//! Bytes that are reserved before they grow, and decompression into them.

use std::io::Read;

use paimon_scan_error::{Error, Result};
use paimon_scan_resources::{Reservation, Resources};
use zstd::zstd_safe::{DCtx, get_error_name};

const WHAT: &str = "a block of records";
const ZSTD_CONTEXT_BYTES: usize = 160 << 10;

pub struct Buffer {
    pub bytes: Vec<u8>,
    memory: Reservation,
}

impl Buffer {
    pub fn new(resources: &Resources) -> Self {
        Self { bytes: Vec::new(), memory: resources.empty_reservation() }
    }

    /// Makes room for `more` bytes after those held.
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let (held, capacity) = (self.bytes.len(), self.bytes.capacity());
        if more > capacity - held {
            let wanted = held.saturating_add(more).max(capacity + capacity / 2);
            self.memory.resize(wanted, WHAT)?;
            self.bytes.try_reserve_exact(wanted - held).map_err(Error::corrupt)?;
        }
        Ok(())
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.reserve(bytes.len())?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// Appends a step of what `source` gives, and returns whether there was any.
    pub fn read_step(&mut self, source: &mut dyn Read) -> Result<bool> {
        const STEP: usize = 32 << 10;
        self.reserve(STEP)?;
        let start = self.bytes.len();
        self.bytes.resize(start + STEP, 0);
        let read = source.read(&mut self.bytes[start..]);
        self.bytes.truncate(start + read.as_ref().map_or(0, |count| *count));
        // A failure of the store passes through the decompressor as it is.
        let count = read.map_err(|error| error.downcast::<Error>().unwrap_or_else(not_decompressed))?;
        Ok(count > 0)
    }
}

pub fn not_decompressed(cause: impl std::fmt::Display) -> Error {
    Error::corrupt(format!("the data does not decompress: {cause}"))
}

/// A Zstandard context and its output, both reused from block to block.
pub struct Zstd {
    context: DCtx<'static>,
    output: Buffer,
    _memory: Reservation,
}

impl Zstd {
    pub fn new(resources: &Resources) -> Result<Self> {
        let memory = resources.reserve(ZSTD_CONTEXT_BYTES, "a Zstandard context")?;
        let context = DCtx::try_create().ok_or_else(|| Error::internal("a Zstandard context cannot be made"))?;
        Ok(Self { context, output: Buffer::new(resources), _memory: memory })
    }

    /// What the last call to [`Self::decompress`] gave.
    pub fn output(&self) -> &[u8] {
        &self.output.bytes
    }

    /// Frames need not state their size, so this starts with room for `guess` bytes and doubles it until they fit.
    pub fn decompress(&mut self, frames: &[u8], mut guess: usize) -> Result<&[u8]> {
        loop {
            self.output.bytes.clear();
            self.output.reserve(guess.max(1))?;
            match self.context.decompress(&mut self.output.bytes, frames).map_err(get_error_name) {
                Ok(_) => return Ok(&self.output.bytes),
                // No block of Zstandard gives more than 128 KiB, and none is shorter than 4 bytes.
                Err("Destination buffer is too small") if guess >> 15 <= frames.len() => {
                    guess = self.output.bytes.capacity().saturating_mul(2);
                }
                Err(cause) => return Err(not_decompressed(cause)),
            }
        }
    }
}
