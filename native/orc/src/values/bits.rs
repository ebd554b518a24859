//! Run-length encoded bytes, and the booleans packed into them.

use arrow::array::BooleanBufferBuilder;
use arrow::buffer::BooleanBuffer;
use paimon_scan_error::Result;

use crate::stream::{Positions, Stream};

/// How many values are decoded at once in order to be thrown away.
pub const SKIP_STEP: u64 = 8192;

pub struct ByteRuns {
    stream: Stream,
    /// What is left of the current run, and its byte if it repeats one.
    left: usize,
    repeated: Option<u8>,
}

impl ByteRuns {
    pub fn new(stream: Stream) -> Self {
        Self { stream, left: 0, repeated: None }
    }

    /// Takes up to `most` values from the current run, or from the next if that is spent.
    fn step(&mut self, most: usize) -> Result<usize> {
        if self.left == 0 {
            let header = usize::from(self.stream.byte()?);
            (self.left, self.repeated) =
                if header < 128 { (header + 3, Some(self.stream.byte()?)) } else { (256 - header, None) };
        }
        let step = most.min(self.left);
        self.left -= step;
        Ok(step)
    }

    pub fn read(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut out = Vec::with_capacity(count);
        while out.len() < count {
            let step = self.step(count - out.len())?;
            match self.repeated {
                Some(byte) => out.resize(out.len() + step, byte),
                None => out.extend_from_slice(self.stream.bytes(step)?),
            }
        }
        Ok(out)
    }

    pub fn skip(&mut self, mut count: u64) -> Result<()> {
        while count > 0 {
            let step = self.step(count.min(SKIP_STEP) as usize)? as u64;
            if self.repeated.is_none() {
                self.stream.skip(step)?;
            }
            count -= step;
        }
        Ok(())
    }

    pub fn seek(&mut self, positions: &mut Positions) -> Result<()> {
        self.stream.seek(positions)?;
        self.left = 0;
        self.skip(positions.take()?)
    }
}

pub struct Bits {
    bytes: ByteRuns,
    /// The last byte read, in Arrow's bit order; its `spare` highest bits are still to be returned.
    last: u8,
    spare: usize,
}

impl Bits {
    pub fn new(stream: Stream) -> Self {
        Self { bytes: ByteRuns::new(stream), last: 0, spare: 0 }
    }

    pub fn read(&mut self, count: usize) -> Result<BooleanBuffer> {
        let mut out = BooleanBufferBuilder::new(count);
        let carried = self.spare.min(count);
        out.append_packed_range(8 - self.spare..8 - self.spare + carried, &[self.last]);
        self.spare -= carried;
        let fresh = count - carried;
        let mut bytes = self.bytes.read(fresh.div_ceil(8))?;
        bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        if let Some(last) = bytes.last() {
            (self.last, self.spare) = (*last, bytes.len() * 8 - fresh);
            out.append_packed_range(0..fresh, &bytes);
        }
        Ok(out.finish())
    }

    /// Returns how many of the skipped bits are set.
    pub fn skip(&mut self, mut count: u64) -> Result<u64> {
        let mut set = 0;
        while count > 0 {
            let step = count.min(8 * SKIP_STEP);
            set += self.read(step as usize)?.count_set_bits() as u64;
            count -= step;
        }
        Ok(set)
    }

    pub fn seek(&mut self, positions: &mut Positions) -> Result<()> {
        self.bytes.seek(positions)?;
        self.spare = 0;
        self.skip(positions.take()?).map(drop)
    }
}
