//! Parquet's mix of repeated and bit-packed runs, which holds definition levels and dictionary indexes.

use arrow::array::BooleanBufferBuilder;
use bytes::Bytes;

use crate::thrift::Thrift;

/// Every method returns `None` if the data is damaged.
#[derive(Default)]
pub struct Hybrid {
    data: Bytes,
    width: usize,
    /// Where the next run's header is.
    next_run: usize,
    run: Run,
    /// The values left in the run.
    left: usize,
}

#[derive(Clone, Copy)]
enum Run {
    Repeated(u32),
    /// With the bit at which the next value starts.
    Packed(usize),
}

impl Default for Run {
    fn default() -> Self {
        Self::Repeated(0)
    }
}

impl Hybrid {
    pub fn new(data: Bytes, width: usize) -> Option<Self> {
        (width <= u32::BITS as usize).then(|| Self { data, width, ..Self::default() })
    }

    /// Up to `most` values that lie in one run.
    #[inline]
    fn take(&mut self, most: usize) -> Option<(Run, usize)> {
        while self.left == 0 {
            let (header, start) = match *self.data.get(self.next_run)? {
                short @ ..0x80 => (usize::from(short), self.next_run + 1),
                _ => self.long_header()?,
            };
            let count = header >> 1;
            if header & 1 == 1 {
                (self.run, self.left, self.next_run) = (Run::Packed(start * 8), count * 8, start + count * self.width);
            } else {
                self.next_run = start + self.width.div_ceil(8);
                let value = self.data.get(start..self.next_run)?.iter().rev().fold(0, |v, &b| v << 8 | u32::from(b));
                (self.run, self.left) = (Run::Repeated(value), count);
            }
        }
        let (run, count) = (self.run, most.min(self.left));
        self.left -= count;
        if let Run::Packed(bit) = &mut self.run {
            *bit += count * self.width;
            (*bit <= self.data.len() * 8).then_some(())?;
        }
        Some((run, count))
    }

    /// The next run's header, and where it ends.
    #[inline(never)]
    fn long_header(&self) -> Option<(usize, usize)> {
        let mut input = Thrift::new(self.data.get(self.next_run..)?);
        Some((u32::try_from(input.varint().ok()?).ok()? as usize, self.next_run + input.position()))
    }

    /// Appends levels of one bit.
    pub fn read_bits(&mut self, mut count: usize, out: &mut BooleanBufferBuilder) -> Option<()> {
        while count > 0 {
            let (run, taken) = self.take(count)?;
            match run {
                Run::Repeated(level @ 0..=1) => out.append_n(taken, level == 1),
                Run::Repeated(_) => return None,
                Run::Packed(bit) => out.append_packed_range(bit..bit + taken, &self.data),
            }
            count -= taken;
        }
        Some(())
    }

    /// Appends the dictionary's entry for each of the next `count` indexes.
    pub fn look_up<T: Copy>(&mut self, mut count: usize, dictionary: &[T], out: &mut Vec<T>) -> Option<()> {
        while count > 0 {
            let (run, taken) = self.take(count)?;
            match run {
                Run::Repeated(index) => out.extend(std::iter::repeat_n(*dictionary.get(index as usize)?, taken)),
                Run::Packed(bit) => self.look_up_packed(bit, taken, dictionary, out)?,
            }
            count -= taken;
        }
        Some(())
    }

    fn look_up_packed<T: Copy>(&self, mut bit: usize, count: usize, dictionary: &[T], out: &mut Vec<T>) -> Option<()> {
        let end = out.len() + count;
        while out.len() < end {
            if bit.is_multiple_of(8) {
                let (bytes, groups) = (&self.data[bit / 8..], (end - out.len()) / 8);
                macro_rules! by_width {
                    ($($width:literal)*) => {
                        match self.width {
                            $($width => look_up_groups::<T, $width>(bytes, groups, dictionary, out)?,)*
                            _ => 0,
                        }
                    };
                }
                bit += by_width!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18) * 8 * self.width;
                if out.len() == end {
                    break;
                }
            }
            let word = self.data[bit / 8..].iter().take(5).rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
            out.push(*dictionary.get((word >> (bit % 8) & ((1 << self.width) - 1)) as usize)?);
            bit += self.width;
        }
        Some(())
    }
}

/// Decodes up to `groups` of eight indexes and returns how many. It stops short of the last bytes, since it loads
/// whole words. A constant width makes each index a load, a shift and a mask.
fn look_up_groups<T: Copy, const WIDTH: usize>(
    bytes: &[u8],
    groups: usize,
    dictionary: &[T],
    out: &mut Vec<T>,
) -> Option<usize> {
    const LOADED: usize = 24;
    let groups = groups.min(bytes.len().saturating_sub(LOADED) / WIDTH);
    let (last, mut highest) = (dictionary.len().checked_sub(1)?, 0);
    // With no way out of the loop, the output's room is checked once and its entries are written in place.
    out.extend((0..groups).flat_map(|group| {
        let packed = &bytes[group * WIDTH..][..LOADED];
        // Written out, since the compiler leaves `array::map` as a call for each index.
        macro_rules! entries {
            ($($i:literal)*) => {[$({
                let index = index_at::<WIDTH>(packed, $i);
                highest = highest.max(index);
                dictionary[index.min(last)]
            }),*]};
        }
        entries!(0 1 2 3 4 5 6 7)
    }));
    (highest <= last).then_some(groups)
}

#[inline(always)]
fn index_at<const WIDTH: usize>(packed: &[u8], position: usize) -> usize {
    let (byte, bit) = (position * WIDTH / 8, position * WIDTH % 8);
    let word = u32::from_le_bytes([packed[byte], packed[byte + 1], packed[byte + 2], packed[byte + 3]]);
    (word >> bit & ((1 << WIDTH) - 1)) as usize
}

#[cfg(test)]
mod tests {
    use parquet::encodings::rle::RleEncoder;

    use super::*;

    #[test]
    fn indexes_of_every_width_decode_in_steps_of_any_size() {
        let mut random = fastrand::Rng::with_seed(5);
        for width in 0..=20 {
            let dictionary: Vec<u32> = (0..1 << width).collect();
            let run = |_| std::iter::repeat_n(random.u32(..1 << width), if random.u8(..50) == 0 { 20 } else { 1 });
            let indexes: Vec<u32> = (0..2000).flat_map(run).collect();
            let mut encoder = RleEncoder::new(width, 1 << 16);
            indexes.iter().for_each(|&index| encoder.put(index.into()));
            let data = Bytes::from(encoder.consume());
            let (mut hybrid, mut out) = (Hybrid::new(data.clone(), width.into()).unwrap(), Vec::new());
            while out.len() < indexes.len() {
                hybrid.look_up(random.usize(..100).min(indexes.len() - out.len()), &dictionary, &mut out).unwrap();
            }
            assert_eq!(out, indexes, "width {width}");

            let mut whole = |data, entries| Hybrid::new(data, width.into())?.look_up(indexes.len(), entries, &mut out);
            assert_eq!(whole(data.slice(..data.len() / 2), &dictionary), None, "a cut, at width {width}");
            assert_eq!(whole(data.clone(), &dictionary[..dictionary.len() / 2]), None, "an index, at width {width}");
        }
    }
}
